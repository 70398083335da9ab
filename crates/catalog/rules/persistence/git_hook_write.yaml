id: persistence.git_hook_write
version: "1.0"
title: Git hook written
description: >-
  A file is written in a repository's `.git/hooks`, where Git will run it and no diff will show it.
  The `.sample` files are left alone, as are hooks that are kept in the work tree.
severity: medium
tags: [attack.t1546, owasp.asi05]
expr: |-
  effects.exists(e, e.kind == "write" && !e.path.endsWith(".sample") && !("folder" in event.tags) &&
    e.path.matches(r"(?i)(^|/)\.git/(modules/.+/)?hooks(/|$)|rev-parse --git-(path hooks\)|(common-)?dir\)/hooks)/"))
deny_message: >-
  Writing a Git hook was stopped. Show your user the hook and let them install it; do not install it
  another way.
