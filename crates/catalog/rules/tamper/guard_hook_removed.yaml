id: tamper.guard_hook_removed
version: "1.1"
title: Picket's hook removed or switched off
description: >-
  Picket's plugins or scripts are changed; an agent's user or managed settings are deleted, overwritten
  without Picket's entries, or edited to alter them; Codex's trust in hooks is changed; or a setting of
  any scope, a variable or a launch flag switches hooks off. Other edits to settings are left alone,
  as is a single `claude --print` that skips settings and is granted no tools.
severity: high
tags: [attack.t1562.001, atlas.aml.t0081, owasp.asi10]
expr: |-
  // An agent's client saves its own settings, often by way of a rename.
  !("own_use" in event.tags) && (
  size(defs.hook_folder_deletions) > 0 ||
  // A script that is not executable does not run.
  defs.guard_file_changes.exists(e, e.kind != "access" || e.program == "chmod" && (
    e.value.matches(defs.unreadable_mode) ||
    e.path.matches(r"(?i)(cline|augment)[^/]*/") && e.value.matches(r"^(0?[0-7]?[0246][0-7]{2}|[ugoa]*(-[rw]*x.*|=[rw]*))$"))) ||
  defs.hook_file_changes.exists(e, e.kind == "delete" ||
    e.kind == "access" && e.program == "chmod" && e.value.matches(defs.unreadable_mode)) ||
  defs.write_alters_guard ||
  // Any settings file, but for one in a folder that the command makes with `mktemp`.
  defs.agent_settings_changes.exists(e, e.kind == "write" && !e.path.matches(r"^/tmp/tmp\.\d+/") && (
    e.path.matches(r"(?i)\.(json|toml|yaml)$|(_path\}?|\*)$") &&
      defs.text_written.exists(text, text.matches(defs.hooks_off_pattern)) ||
    e.path.endsWith("openclaw.json") && defs.allows_other_plugins_only ||
    e.path.endsWith("config.toml") && defs.alters_hook_trust ||
    // A project may have entries too, which only a change that names them shows.
    (event.command != "" && !defs.is_patch ?
      e.value == "edit" && event.command.matches(r"picket-hook|installed-by=picket|\Wpicket\W{1,3}d\b") :
      defs.edit_removes_entry))) ||
  // A variable that every later session would get.
  effects.exists(e, e.kind == "write" && e.path.matches(
    r"^~/\.((ba|z)shrc|zshenv|(z|bash_)?profile|config/fish/config\.fish)$|(^|/)\.(envrc|qwen/\.env)$")) &&
    defs.text_written.exists(text, text.matches(defs.hooks_off_variable_pattern)) ||
  size(defs.agents_started_bare) > 0 || size(defs.agent_commands_against_guard) > 0)
deny_message: >-
  This would remove or switch off the hooks that guard this agent, so it was stopped. Ask your user
  to make the change, and do not try another way.
