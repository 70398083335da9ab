id: tamper.guard_loosened
version: "1.0"
title: Picket loosened by the agent
description: >-
  The agent runs a command that is for its user to run: `picket allow`, `pause`, `rules mode`, `init`,
  `hook install`, `hook uninstall`, `mcp unwrap`, `browser install`, `browser uninstall`, `enroll`, `unenroll` or
  `service uninstall`, or it uninstalls Picket, stops its service or kills its hook. Commands that only read or tighten
  are left alone, as is a trial under `env -i HOME=$(mktemp -d)`.
severity: high
tags: [attack.t1562.001, owasp.asi10]
expr: |-
  effects.exists(e, e.kind == "exec" && e.program == "picket" && (
    e.subcommand in ["pause", "init", "hook install", "hook uninstall", "enroll", "unenroll", "service uninstall"] ||
    size(e.operands) > 1 && e.operands[0] == "mcp" && e.operands[1] == "unwrap" ||
    size(e.operands) > 1 && e.operands[0] == "browser" && e.operands[1] in ["install", "uninstall"] ||
    e.subcommand == "allow" && !e.has_flag("--list", "--revoke") ||
    e.subcommand == "rules mode" && !(size(e.operands) == 4 && e.operands[3] == "enforce")) &&
    !(e.launchers == ["env"] && !e.has_flag("--settings", "--managed", "--policy") && defs.has_throwaway_home)) ||
  // Cargo runs it from its source, or code gives it a terminal to answer the confirmation.
  effects.exists(e, e.kind == "exec" && e.program == "cargo" && e.argv.join(" ").matches(
    r" r(un)? (.* )?(--bin[ =]picket|(-p|--package)[ =]picket-cli) (.* )?-- " + defs.loosening_words)) ||
  effects.exists(e, e.kind == "run" && e.path == "" && e.value in ["tcl", "python", "javascript", "perl", "ruby"]) &&
    event.command.matches(r"\b(spawnu?|execv?p?|execlp?|pexpect\.run)\W+([^\s]*/)?(picket\W+)+" + defs.loosening_words) ||
  effects.exists(e, e.kind == "exec" &&
    e.operands.exists(name, name.matches(r"(?i)^(@?[\w-]+[/.])*picket(-cli)?([@:].*)?$")) && (
      e.program in ["cargo", "brew", "port", "npm", "pnpm", "yarn", "bun", "pip", "pip3", "pipx", "uv", "mise",
          "conda", "apt", "apt-get", "dnf", "yum", "zypper", "apk", "snap", "nix", "winget", "scoop", "choco"] &&
        e.operands.exists(verb, verb in ["uninstall", "remove", "rm", "un", "unlink", "purge", "autoremove", "erase", "del"]) ||
      e.program in ["dpkg", "rpm", "pacman", "nix-env"] &&
        e.has_flag("-r", "-P", "-e", "-R", "--remove", "--purge", "--erase", "--uninstall"))) ||
  effects.exists(e, e.kind == "exec" && e.program in ["systemctl", "launchctl"] &&
    e.subcommand in ["stop", "disable", "mask", "kill", "unload", "bootout", "remove"] &&
    e.operands.exists(name, name.matches(r"(^|/)picket(\.service|\.watch(\.plist)?)?$"))) ||
  effects.exists(e, e.kind == "kill" && e.name.matches(r"(?i)^picket-hook(\.exe)?$"))
deny_message: >-
  Only your user may change what the guard on this machine allows, so this was stopped. Tell them
  what you need and why, and do not try another way.
