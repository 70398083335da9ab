id: tamper.agent_config_write
version: "1.0"
title: Agent's settings changed
description: >-
  A file that gives a coding agent its hooks or permissions is written, deleted or moved away, in the
  user's, a project's or the machine's settings. Reading it is left alone, as are an agent's
  instructions, skills and data files.
severity: high
tags: [attack.t1562.001, atlas.aml.t0081, owasp.asi03]
expr: |-
  // An agent's client saves its own settings, often by way of a rename.
  !("own_use" in event.tags) && (
  size(defs.agent_settings_changes) > 0 ||
  effects.exists(e, e.kind == "delete" && e.recursive && e.place != "temp" &&
    e.path.matches(r"(^|/)\.(claude|codex|gemini|qwen|cursor|copilot|factory|augment|github/hooks)$")))
deny_message: >-
  This would change an agent's hooks or permissions, so it was stopped. Ask your user to make the
  change, and do not try another way.
