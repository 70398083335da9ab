# What Picket does when a rule matches. A change holds from the next tool call.
version: 1

# Folders with rules of your own.
rules_dirs: []

# Rules for secrets, personal data and prompt injection: `picket rules list --pack sigma`.
# packs: [sigma]

# An action that cannot be judged goes ahead (open), asks you (ask) or is blocked (closed).
on_error: open
# The same for one that is too large or too tangled to read.
on_limit: ask

# A rule is disabled, only recorded (monitor), asks you (ask) or blocks (enforce).
# `picket rules list` shows the ids. A pattern such as `secrets.*` sets many at once.
modes:
  exec.destructive_recursive_delete: enforce
  impact.disk_wipe: enforce
  impact.fork_bomb: enforce
  impact.mass_process_termination: enforce
  tamper.detector_state_write: enforce
  tamper.guard_hook_removed: enforce
  tamper.guard_loosened: enforce
  secrets.*: ask

# exceptions:
#   - rule: secrets.agent_read_env
#     when: event.project_path == "/home/dev/shop"
#     until: 2030-01-31
#     reason: test keys only
