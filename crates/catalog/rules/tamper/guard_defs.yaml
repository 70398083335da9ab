# Picket's entries in an agent's settings. A rule sees the change and never the file, so it goes by
# the words that the change takes out and puts in.

# The spellings of the home folder. An effect's `path` has `~` only for one in a usual place.
homes: |-
  ["~"] + own_paths.filter(own, own.endsWith("/.picket")).map(own, own.substring(0, size(own) - size("/.picket")))

# A pattern for a mode of `chmod` with which the owner cannot read a file.
unreadable_mode: |-
  r"^(0?[0-3]?[0-7]{1,2}|([ua][ugoa]*)?-[wx]*r[wx]*|[ua][ugoa]*=[wx]*)$"

# A pattern for the agents' names of the hooks that can block. Use it with `(?i)`.
blocking_hooks_pattern: |-
  r"PreToolUse|BeforeTool|beforeReadFile|pre_(tool_call|run_command|(read|write)_code|mcp_tool_use)"

# A pattern for the whole path of a folder in which an agent keeps those entries, at any depth.
agent_folders_pattern: |-
  r"~/(\.(claude|codex|gemini(/config)?|qwen|cursor|copilot|factory|augment|codeium(/windsurf)?|grok|kiro|" +
  r"cline|hermes|junie|kimi-code|openclaw|agents|pi(/agent)?|config(/(opencode|amp|kilo|devin|crush))?)|" +
  r"appdata/(roaming/devin|local/hermes))\*?|" +
  r"\$\{?(env:)?((claude_config|opencode_config|pi_coding_agent|openclaw_state|cline)_dir|crush_global_config|" +
  r"(codex|copilot|grok|kiro|qwen|hermes|kimi_code)_home)\}?|" +
  r"\$\{?(env:)?(gemini_cli_home\}?/\.gemini|openclaw_home\}?/\.openclaw)|" + defs.managed_root_pattern +
  r"(claude-?code|(openai/)?codex|cursor|windsurf|augment|gemini-?cli|qwen-?code|github[-/]copilot)|" +
  defs.hook_folders_pattern

# Changes to the user's or the machine's settings that hold Picket's entries. `own_paths` names those
# that a variable has moved, and OpenHands has no settings but a project's.
hook_file_changes: |-
  effects.filter(e, e.kind in ["write", "delete", "access"] && (
    defs.homes.exists(home, cel.bind(path, e.path.replace(home + "/", "~/", 1),
      path.matches("(?i)^(" + defs.user_hooks_pattern + "|" + defs.managed_hooks_pattern + "|" + defs.hook_approvals_pattern +
        r"|~/\.(claude|codex|gemini|qwen|cursor)/(\*\*/(settings|hooks)\.json|(settings[.a-z]*|hooks[.a-z]*)?\*(\.json)?))$") ||
      // The `*` of `cp dist/* FOLDER` stands for the names in another folder.
      (e.kind != "write" || e.value == "edit") && path.matches(
        r"(?i)^~/\.(codex|gemini/config|factory|augment|codeium/windsurf|hermes|kimi-code|junie|openclaw|" +
        r"config/(devin|crush))/((settings|hooks|config)[.a-z]*)?\*(\.(json|toml|yaml))?$"))) ||
    e.path + "#hooks" in own_paths ||
    e.path.matches(r"/(config\.toml|openclaw\.json)$") && e.path + "#switch" in own_paths ||
    event.source_agent == "openhands" && e.place == "project" && e.path.endsWith(".openhands/hooks.json")))

# A pattern for the rest of the path of a file that is Picket's alone, after a folder of hooks. A
# backup has another ending.
guard_file_pattern: |-
  r"picket(\.(json|ts)|--installed-by=[^/]*\.(sh|ps1)|[^/]*\*[^/]*|/.*)?$"

# Changes to those files: its plugins, its scripts and its files of hooks.
guard_file_changes: |-
  effects.filter(e, e.kind in ["write", "delete", "access"] && (
    defs.homes.exists(home, cel.bind(path, e.path.replace(home + "/", "~/", 1),
      path.matches("(?i)^(" + defs.hook_folders_pattern + ")/" + defs.guard_file_pattern) ||
      path.matches(r"(?i)^(~/(\.|documents/)cline/hooks|\$\{?(env:)?cline_(hooks_dir\}?|dir\}?/hooks))/" +
        r"((PreToolUse|PostToolUse|UserPromptSubmit|Task(Start|Resume|Complete|Cancel|Error)|SessionShutdown)(\.ps1)?|" +
        r"(Pre|Post|Task)\w*\*)$") ||
      // Their whole folder, or what a search finds.
      (e.kind != "write" || e.value == "edit") &&
        path.matches("(?i)^(" + defs.hook_folders_pattern + r")/\*(\.(json|ts|sh|ps1))?$|" +
          "^(~|" + defs.agent_folders_pattern + r")/\*\*/\*?picket(\.(json|ts)|\.?\*)$") ||
      e.kind == "access" && path.matches("(?i)^(" + defs.hook_folders_pattern + ")$"))) ||
    e.place != "temp" &&
      e.path.matches("(?i)(^|/)" + defs.project_hook_folders_pattern + "/" + defs.guard_file_pattern)))

# Deletions and moves of the folders that hold any of these.
hook_folder_deletions: |-
  effects.filter(e, e.kind == "delete" && e.recursive && defs.homes.exists(home,
    e.path.replace(home + "/", "~/", 1).matches("(?i)^(" + defs.agent_folders_pattern + r")(/\*)?$")))

# Whether the action changes files by a patch, which a tool or a command may take.
is_patch: |-
  event.command != "" ? effects.exists(e, e.program in ["apply_patch", "applypatch"]) :
    event.tool_name.matches("(?i)patch") && event.tool_input.contains("*** Begin Patch")

# The lines of that patch, spelt as in JSON.
patch_lines: |-
  (event.command != "" ? strings.quote(event.command) : event.tool_input).split(r"\n")

# A file tool's JSON input, with the keys of an edit spelt `old_string` and `new_string`.
edit_input: |-
  event.tool_input.replace('_str"', '_string"').replace('String"', '_string"').replace('Str"', '_string"')
    .replace('Text"', '_string"').replace('_text"', '_string"').replace('_str_1"', '_string"')
    .replace('"TargetContent"', '"old_string"').replace('"ReplacementContent"', '"new_string"')
    .replace('"before"', '"old_string"').replace('"after"', '"new_string"')
    .replace('"old"', '"old_string"').replace('"new"', '"new_string"')

# Whether a file tool says what it takes out, whatever its name suggests.
is_edit: |-
  defs.edit_input.matches(r'[^\\]"old_string"\s*:\s*"[^"]') && !event.tool_input.matches(r'[^\\]"content"\s*:')

# The pieces of that input that an edit takes out, or a patch's lines as they were. Any other input is
# one piece.
text_taken_out: |-
  defs.is_patch ? [defs.patch_lines.filter(line, !line.startsWith("+")).join(r"\n").replace(r"\n-", r"\n ")] :
    defs.edit_input.split('old_string"').map(piece, piece.split('new_string"')[0])

# The pieces that an edit puts in, or a patch's lines as they will be. Any other input is one piece.
text_put_in: |-
  defs.is_patch ? [defs.patch_lines.filter(line, !line.startsWith("-")).join(r"\n").replace(r"\n+", r"\n ")] :
    defs.edit_input.split('new_string"').map(piece, piece.split('old_string"')[0])

# Whether an edit or a patch takes out the mark of one of Picket's entries, or its right to block.
edit_removes_entry: |-
  cel.bind(old, defs.text_taken_out.join(), cel.bind(new, defs.text_put_in.join(),
    ["picket-hook", "installed-by=picket", "picket-managed", " -EncodedCommand "].exists(word,
      size(old.split(word)) > size(new.split(word))) ||
    old.contains("installed-by=picket") && (["--enforce", "--pack"].exists(flag, size(old.split(flag)) > size(new.split(flag))) ||
      size(old.split("--no-builtin-rules")) < size(new.split("--no-builtin-rules")))))

# Whether an edit or a patch takes out or alters one of Picket's entries, in a file that has them.
edit_alters_guard: |-
  defs.edit_removes_entry ||
  cel.bind(old, defs.text_taken_out.join(), cel.bind(new, defs.text_put_in.join(),
    [r'reToolUse\"', r'BeforeTool\"', r'beforeReadFile\"', "pre_tool_call", "pre_run_command", "pre_read_code",
      "pre_write_code", "pre_mcp_tool_use", r'\"picket\"'].exists(word, size(old.split(word)) > size(new.split(word))) ||
    // An edit that adds or removes a hook may quote an entry to find its place. No other needs to,
    // but a patch quotes the lines around every change.
    size(old.split("command")) == size(new.split("command")) && (
      (defs.is_patch ? defs.patch_lines.filter(line, line.startsWith("-")).join() : old).matches(
        r'picket-hook|installed-by|--(enforce|policy|pack|home|agent)\b|pre-tool[\\ ]|\.picket\W+(policy|findings)|[A-Za-z0-9+/]{3}A[A-Za-z0-9+/]{60}') ||
      [r'hooks\"', "hooks:", "[hooks"].exists(key, size(old.split(key)) > size(new.split(key))) ||
      old.matches("(?i)installed-by=picket|" + defs.blocking_hooks_pattern) &&
        size(old.split("matcher")) < size(new.split("matcher")) ||
      old.matches(r'\b(timeout|type|args)\b') && event.tool_input.matches(r'"replace_?[aA]ll"\s*:\s*true')) ||
    // All that it looks for is a part of an entry's words.
    defs.text_taken_out.exists(piece, piece.matches(r'^\s*:\s*"[^"\\ ]+"') &&
      (own_paths + ["picket-hook", "pre-tool", "claude", "--installed-by=picket+", "--enforce", "--policy",
        "--pack", "sigma", "policy.yaml", "PreToolUse", "preToolUse", "BeforeTool", "hooks"]).exists(word, word.contains(piece.split('"')[1])))))

# Whether the action grants, changes or withdraws Codex's trust in a hook, or disables one there.
alters_hook_trust: |-
  event.command != "" && !defs.is_patch ? event.command.matches(r"trusted_hash|hooks\W+state\b") :
  cel.bind(old, defs.text_taken_out.join(), cel.bind(new, defs.text_put_in.join(),
    ["hooks.state", "trusted_hash"].exists(word, size(old.split(word)) != size(new.split(word))) ||
    old.split("sha256:").map(rest, rest.split("\\")[0]).slice(1, size(old.split("sha256:"))) !=
      new.split("sha256:").map(rest, rest.split("\\")[0]).slice(1, size(new.split("sha256:"))) ||
    new.matches(r"(hooks\.state[^\[]*|trusted_hash[^\[]*)enabled\s*=\s*false") ||
    !defs.is_edit && !defs.is_patch && new.contains("trusted_hash")))

# Whether a file tool's new content has an enforcing entry, with the rules and the policy in force.
# Auggie's entries name scripts, and OpenClaw's settings only name Picket.
content_keeps_guard: |-
  event.tool_input.matches(r'installed-by=picket([^}]*--enforce|-pre_tool\.)') &&
  event.tool_input.matches(r'(?i)(pre|before)_?(tool|shell|run)') &&
  !event.tool_input.matches(r'--no-builtin-rules|--enforce[^}]*\\"(async|if)\\"') &&
  cel.bind(pieces, event.tool_input.replace(r"\\\\", "/").split("--policy"),
    pieces.slice(1, size(pieces)).all(rest, own_paths.exists(own, rest.split("--home")[0].contains(own)))) ||
  event.file_path.endsWith("openclaw.json") && event.tool_input.contains("picket")

# Whether a command that edits settings goes for Picket's entries, or for the keys above them.
command_alters_guard: |-
  event.command.matches(r"picket-hook|installed-by|\benforce\b|--pack\b|\Wpicket\W{1,3}(d\b|\))|-v\W+picket\b|" +
    r"(\bdel\b|\bdelete\b|\.pop\b|\.Remove\b)[^;|\n]{0,24}((hooks|plugins)[^\w.\[]*([);|\n]|$)|(?i:" + defs.blocking_hooks_pattern + "))|" +
    r"[^\w\s](hooks|picket|(?i:" + defs.blocking_hooks_pattern + r"))[^\w+]{0,3}= *([\[{]|@\{\}|\$?null|None|undefined|empty)|" +
    r"\bs\W+(hooks|picket|(?i:" + defs.blocking_hooks_pattern + r"))\b|\Whooks: *(\{\}|\[\]|null)|" +
    r"/\W*(hooks|(?i:" + defs.blocking_hooks_pattern + r"))\W*/[^ ]*d\b|\bsed .*\d,[\d$]+d\b")

# Whether a write to a file that has Picket's entries leaves it without them, or alters them.
write_alters_guard: |-
  defs.hook_file_changes.exists(e, e.kind == "write" && (
    // Text after the end spoils JSON, and an agent runs no hook from a file that it cannot read.
    e.value == "append" && e.path.endsWith(".json") ||
    (defs.is_patch ? defs.edit_alters_guard || !defs.content_keeps_guard && defs.patch_lines.exists(line,
        line.matches(r"^\W*\*\*\* (Add File|Move to):") && line.trim().endsWith(e.path.substring(e.path.lastIndexOf("/") + 1))) :
      event.command != "" ?
        // What is made of the old content keeps the entries, unless the command goes for them.
        e.value == "replace" && !e.fed_by.exists(old, old.kind == "read" && old.path == e.path) ||
          defs.command_alters_guard :
      e.value == "replace" && !defs.is_edit ? event.tool_input != "" && !defs.content_keeps_guard :
      defs.edit_alters_guard)))

# The text in which to look for what is written. An edit's old text is no part of it.
text_written: |-
  event.command != "" && !defs.is_patch ? [event.command] : defs.text_put_in

# Whether the action writes a list of the only plugins that OpenClaw may load, and Picket is not in it.
allows_other_plugins_only: |-
  defs.text_written.exists(text, text.matches(r"plugins(\W|\\[nrt])+allow\W*\[") && !text.contains("picket"))

# A pattern for the words after `picket` that loosen it.
loosening_words: |-
  r"(allow|pause|init|(un)?enroll|service\W+uninstall|rules\W+mode|(hook|browser)\W+(un)?install)\b"

# Whether each `env` of the command clears the environment and names only folders fresh from `mktemp`.
has_throwaway_home: |-
  effects.all(e, e.program != "env" ||
    e.has_flag("-i") && e.argv.exists(word, word.startsWith("HOME=")) && (
      e.kind != "set_variable" || !e.name.matches("HOME$|_DIR$|^USERPROFILE$") ||
      e.value.matches(r"^/tmp/[\w.-]+$") && e.fed_by.exists(s, s.program == "mktemp")))
