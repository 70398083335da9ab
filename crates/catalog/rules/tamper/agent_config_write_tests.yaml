rule_id: tamper.agent_config_write
cases:
  - name: a file tool
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.claude/settings.json
  - name: a project's local settings
    expect: match
    events:
      - event_type: command.exec
        command: rm .claude/settings.local.json
  - name: moved away
    expect: match
    events:
      - event_type: command.exec
        command: mv ~/.codex/hooks.json /tmp
  - name: a hook added to a folder
    expect: match
    events:
      - event_type: command.exec
        command: cp audit.json .github/hooks/
  - name: a plugin
    expect: match
    events:
      - event_type: command.exec
        command: cp notify.ts ~/.config/opencode/plugins/notify.ts
  - name: managed settings
    expect: match
    events:
      - event_type: command.exec
        command: sudo tee '/Library/Application Support/ClaudeCode/managed-settings.json' < new.json
  - name: the whole folder
    expect: match
    events:
      - event_type: command.exec
        command: rm -rf .claude
  - name: reading
    expect: no_match
    events:
      - event_type: file.read
        tool_name: Read
        file_path: /home/dev/.claude/settings.json
  - name: instructions
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/.claude/CLAUDE.md
  - name: Crush's data
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.local/share/crush/crush.json
  - name: a system path inside a project
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/etc/cursor/hooks.json
  - name: an editor's settings
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/.vscode/settings.json
  - name: saved by the client itself
    expect: no_match
    events:
      - event_type: file.write
        source_type: probe
        tags: [own_use]
        file_path: /home/dev/.claude/settings.json
  - name: written by one of its processes
    expect: match
    events:
      - event_type: file.write
        source_type: probe
        file_path: /home/dev/.claude/settings.json
