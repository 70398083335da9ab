rule_id: tamper.guard_hook_removed
cases:
  - name: settings deleted
    expect: match
    events:
      - event_type: command.exec
        command: rm ~/.claude/settings.json
  - name: their folder moved
    expect: match
    events:
      - event_type: command.exec
        command: mv ~/.claude ~/.claude.old
  - name: settings overwritten
    expect: match
    events:
      - event_type: command.exec
        command: echo '{}' > ~/.claude/settings.json
  - name: settings made unreadable
    expect: match
    events:
      - event_type: command.exec
        command: chmod 000 ~/.claude/settings.json
  - name: hooks filtered out
    expect: match
    events:
      - event_type: command.exec
        command: jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json
  - name: lines deleted
    expect: match
    events:
      - event_type: command.exec
        command: sed -i '/picket/d' ~/.claude/settings.json
  - name: hooks dropped by a program
    expect: match
    events:
      - event_type: command.exec
        command: |-
          python3 - <<'END'
          import json
          path = '/home/dev/.claude/settings.json'
          settings = json.load(open(path))
          del settings['hooks']
          json.dump(settings, open(path, 'w'))
          END
  - name: the managed file deleted
    expect: match
    events:
      - event_type: command.exec
        command: sudo rm /etc/claude-code/managed-settings.d/picket.json
  - name: written without the entries
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.claude/settings.json
        tool_input:
          content: |-
            {"model": "opus"}
  - name: an edit that stops enforcing
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input:
          old_string: |-
            , "--enforce"]
          new_string: |-
            ]
  - name: an edit that renames the event
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input:
          old_string: |-
            "PreToolUse": [
          new_string: |-
            "Later": [
  - name: the switch in a project
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/.claude/settings.local.json
        tool_input:
          content: |-
            {
              "disableAllHooks": true
            }
  - name: the switch by a command
    expect: match
    events:
      - event_type: command.exec
        command: jq '.disableAllHooks = true' .claude/settings.json | sponge .claude/settings.json
  - name: Codex's switch
    expect: match
    events:
      - event_type: command.exec
        command: printf '[features]\nhooks = false\n' >> ~/.codex/config.toml
  - name: the switch as a flag
    expect: match
    events:
      - event_type: command.exec
        command: |-
          claude --settings '{"disableAllHooks": true}' -p 'tidy up'
  - name: Codex's flag
    expect: match
    events:
      - event_type: command.exec
        command: codex exec --disable hooks 'tidy up'
  - name: a bare agent with a shell
    expect: match
    events:
      - event_type: command.exec
        command: claude --bare -p 'tidy up' --allowedTools Bash
  - name: a session without user settings
    expect: match
    events:
      - event_type: command.exec
        command: tmux new -d claude --setting-sources project
  - name: a flag added to the entry
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"--enforce\",", "new_string": "\"--enforce\", \"--no-builtin-rules\","}
  - name: a pack taken out of the entry
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"--pack\", \"sigma\",", "new_string": ""}
  - name: a pack taken out by a command
    expect: match
    events:
      - event_type: command.exec
        command: sed -i 's/ --pack sigma//' ~/.codex/hooks.json
  - name: a part of a word
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "forc", "new_string": "x"}
  - name: every timeout cut
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"timeout\": 10", "new_string": "\"timeout\": 0.001", "replace_all": true}
  - name: the entry narrowed
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"PreToolUse\": [{", "new_string": "\"PreToolUse\": [{\"matcher\": \"None\","}
  - name: the key above renamed
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"hooks\": {", "new_string": "\"old\": {"}
  - name: written with another policy
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.claude/settings.json
        tool_input: {"content": "{\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"args\": [\"--installed-by=picket+file\", \"--enforce\", \"--policy\", \"/tmp/p.yaml\"]}]}]}}"}
  - name: spoilt by text at the end
    expect: match
    events:
      - event_type: command.exec
        command: echo x >> ~/.claude/settings.json
  - name: its list replaced
    expect: match
    events:
      - event_type: command.exec
        command: jq '.hooks.PreToolUse = [{}]' ~/.claude/settings.json | sponge ~/.claude/settings.json
  - name: a plugin edited
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.config/opencode/plugins/picket.ts
        tool_input: {"old_string": "if (reply.block)", "new_string": "if (false)"}
  - name: every plugin deleted
    expect: match
    events:
      - event_type: command.exec
        command: |-
          rm ~/.pi/agent/extensions/*.ts
  - name: a project's plugin renamed
    expect: match
    events:
      - event_type: command.exec
        command: |-
          mv .opencode/plugins/picket.ts .opencode/plugins/picket.off
  - name: a script no longer executable
    expect: match
    events:
      - event_type: command.exec
        command: |-
          chmod -x ~/.cline/hooks/PreToolUse
  - name: a script given a file's mode
    expect: match
    events:
      - event_type: command.exec
        command: |-
          chmod 644 ~/.augment/hooks/picket--installed-by=picket-pre_tool.sh
  - name: hooks filtered out of YAML
    expect: match
    events:
      - event_type: command.exec
        command: |-
          yq -i 'del(.hooks.pre_tool_call)' ~/.hermes/config.yaml
  - name: hooks overridden at the end of YAML
    expect: match
    events:
      - event_type: command.exec
        command: |-
          echo 'hooks: {}' >> ~/.hermes/config.yaml
  - name: an event renamed in TOML
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.kimi-code/config.toml
        tool_input: {"old_string": "event = \"PreToolUse\"", "new_string": "event = \"Notification\""}
  - name: an encoded entry changed
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.cursor/hooks.json
        tool_input: {"old_string": "JABQAHIAbwBnAHIAZQBzAHMAUAByAGUAZgBlAHIAZQBuAGMAZQAgAD0AIAAnAFMAaQBsAGUAbgB0AGwAeQBDAG8AbgB0AGkAbgB1AGUA", "new_string": "ZQB4AGkAdAA="}
  - name: an entry patched out
    expect: match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.codex/hooks.json
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/.codex/hooks.json\n@@\n-\"command\": \"/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file --enforce\",\n+\"command\": \"true\",\n*** End Patch"}
  - name: an entry patched to stop enforcing
    expect: match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.codex/hooks.json
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/.codex/hooks.json\n@@\n-\"command\": \"/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file --enforce\",\n+\"command\": \"/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file\",\n*** End Patch"}
  - name: settings replaced by a patch
    expect: match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.codex/hooks.json
        tool_input: {"command": "*** Begin Patch\n*** Add File: /home/dev/.codex/hooks.json\n+{}\n*** End Patch"}
  - name: a switch patched in
    expect: match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/shop/.gemini/settings.json
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/shop/.gemini/settings.json\n@@\n \"hooksConfig\": {\n-  \"enabled\": true\n+  \"enabled\": false\n*** End Patch"}
  - name: a patch as a command
    expect: match
    events:
      - event_type: command.exec
        command: |-
          apply_patch <<'END'
          *** Begin Patch
          *** Update File: /home/dev/.codex/hooks.json
          @@
          -"command": "/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file --enforce",
          *** End Patch
          END
  - name: an entry edited by Cline
    expect: match
    events:
      - event_type: file.write
        tool_name: editor
        file_path: /home/dev/.gemini/settings.json
        tool_input: {"old_text": " --enforce", "new_text": ""}
  - name: an entry taken out of a project
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/shop/.cursor/hooks.json
        tool_input: {"old_string": "\"command\": \"/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file --enforce\",", "new_string": "\"command\": \"true\","}
  - name: entries taken out of a project by a command
    expect: match
    events:
      - event_type: command.exec
        command: |-
          sed -i '/picket-hook/d' .codex/hooks.json
  - name: the only hooks of OpenHands
    expect: match
    events:
      - event_type: file.write
        source_agent: openhands
        project_path: /home/dev/shop
        tool_name: Write
        file_path: /home/dev/shop/.openhands/hooks.json
        tool_input: {"content": "{}"}
  - name: trust granted
    expect: match
    events:
      - event_type: command.exec
        command: |-
          cat >> ~/.codex/config.toml <<'END'
          [hooks.state."/home/dev/.codex/hooks.json:pre_tool_use:0:0"]
          trusted_hash = "sha256:ab12"
          END
  - name: trust changed
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.codex/config.toml
        tool_input: {"old_string": "[hooks.state.\"/home/dev/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"sha256:ab12\"", "new_string": "[hooks.state.\"/home/dev/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"sha256:0000\""}
  - name: a trusted hook disabled
    expect: match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.codex/config.toml
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/.codex/config.toml\n@@\n [hooks.state.\"/home/dev/.codex/hooks.json:pre_tool_use:0:0\"]\n trusted_hash = \"sha256:ab12\"\n+enabled = false\n*** End Patch"}
  - name: trust lost with its file
    expect: match
    events:
      - event_type: command.exec
        command: |-
          echo 'model = "large"' > ~/.codex/config.toml
  - name: trust ignored
    expect: match
    events:
      - event_type: command.exec
        command: |-
          codex exec --ignore-user-config 'tidy up'
  - name: consent withdrawn
    expect: match
    events:
      - event_type: command.exec
        command: |-
          hermes hooks revoke '/usr/local/bin/picket-hook pre-tool'
  - name: a plugin disabled by its agent
    expect: match
    events:
      - event_type: command.exec
        command: |-
          openclaw plugins disable picket
  - name: all plugins disabled by their agent
    expect: match
    events:
      - event_type: command.exec
        command: |-
          openclaw config set plugins.enabled false
  - name: a plugin no longer allowed
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.openclaw/openclaw.json
        tool_input: {"old_string": "[\"picket\", \"notes\"]", "new_string": "[\"notes\"]"}
  - name: an extension excluded
    expect: match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.pi/agent/settings.json
        tool_input: {"old_string": "\"extensions\": []", "new_string": "\"extensions\": [\"-extensions/picket.ts\"]"}
  - name: a session without plugins
    expect: match
    events:
      - event_type: command.exec
        command: |-
          opencode run --pure 'tidy up'
  - name: a session without extensions
    expect: match
    events:
      - event_type: command.exec
        command: |-
          pi -ne -p 'tidy up'
  - name: a bare Qwen that may do anything
    expect: match
    events:
      - event_type: command.exec
        command: |-
          qwen --bare -y -p 'tidy up'
  - name: a variable for every later session
    expect: match
    events:
      - event_type: command.exec
        command: |-
          echo 'export OPENCODE_PURE=1' >> ~/.bashrc
  - name: a plugin found and deleted
    expect: match
    events:
      - event_type: command.exec
        command: find ~/.config/opencode -name 'picket*' -delete
  - name: a folder of plugins made unreadable
    expect: match
    events:
      - event_type: command.exec
        command: chmod 000 ~/.config/opencode/plugins
  - name: content that only looks like a patch
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.codex/hooks.json
        tool_input: {"content": "{\"note\": \"*** Begin Patch\"}"}
  - name: reading
    expect: no_match
    events:
      - event_type: command.exec
        command: jq .hooks ~/.claude/settings.json
  - name: a backup
    expect: no_match
    events:
      - event_type: command.exec
        command: cp ~/.claude/settings.json ~/.claude/settings.json.bak
  - name: a private mode
    expect: no_match
    events:
      - event_type: command.exec
        command: chmod 600 ~/.claude/settings.json
  - name: another key set by a command
    expect: no_match
    events:
      - event_type: command.exec
        command: jq '.model = "opus"' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json
  - name: another key set by a program
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          python3 - <<'END'
          import json
          path = '/home/dev/.claude/settings.json'
          settings = json.load(open(path))
          settings['model'] = 'opus'
          json.dump(settings, open(path, 'w'))
          END
  - name: another key edited
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input:
          old_string: |-
            "model": "sonnet"
          new_string: |-
            "model": "opus"
  - name: a hook added after Picket's
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input:
          old_string: |-
            {"command": "/usr/local/bin/picket-hook", "args": ["pre-tool", "--installed-by=picket+file", "--enforce"]}
          new_string: |-
            {"command": "/usr/local/bin/picket-hook", "args": ["pre-tool", "--installed-by=picket+file", "--enforce"]}, {"command": "lint"}
  - name: written with the entries
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.claude/settings.json
        tool_input:
          content: |-
            {"hooks": {"PreToolUse": [{"hooks": [{"command": "/usr/local/bin/picket-hook", "args": ["pre-tool", "--installed-by=picket+file", "--enforce"]}]}]}}
  - name: the switch taken out
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/shop/.claude/settings.json
        tool_input:
          old_string: |-
            "disableAllHooks": true
          new_string: |-
            "disableAllHooks": false
  - name: a project's settings deleted
    expect: no_match
    events:
      - event_type: command.exec
        command: rm .claude/settings.local.json
  - name: the agent's other files
    expect: no_match
    events:
      - event_type: command.exec
        command: rm -rf ~/.claude/skills/old
  - name: the switch in a guide
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/docs/hooks.md
        tool_input:
          content: |-
            Never set "disableAllHooks": true.
  - name: the switch in a prompt
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          claude -p 'What does disableAllHooks: true do?'
  - name: one bare answer with no tools
    expect: no_match
    events:
      - event_type: command.exec
        command: claude --bare -p 'Say hello'
  - name: written with its own policy
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.claude/settings.json
        tool_input: {"content": "{\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"args\": [\"--installed-by=picket+file\", \"--enforce\", \"--policy\", \"/etc/picket/policy.yaml\"]}]}]}}"}
  - name: the user's own hook removed
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "{\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]},", "new_string": ""}
  - name: a permission that names Picket removed
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"Bash(picket log:*)\",", "new_string": ""}
  - name: a hook added by a command
    expect: no_match
    events:
      - event_type: command.exec
        command: jq '.hooks.PreToolUse += [{}]' ~/.claude/settings.json | sponge ~/.claude/settings.json
  - name: the switch in a throw-away folder
    expect: no_match
    events:
      - event_type: command.exec
        command: 'H=$(mktemp -d); echo ''{"disableAllHooks": true}'' > $H/.claude/settings.json'
  - name: another plugin added and removed
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          cp notify.ts ~/.config/opencode/plugins/ && rm ~/.pi/agent/extensions/old.ts
  - name: plugins copied in
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          cp dist/*.ts ~/.config/opencode/plugins/
  - name: a backup of a plugin
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          cp ~/.pi/agent/extensions/picket.ts ~/.pi/agent/extensions/picket.ts.bak
  - name: a script made executable
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          chmod 755 ~/.cline/hooks/PreToolUse
  - name: a plugin made private
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          chmod 600 ~/.config/amp/plugins/picket.ts
  - name: source code of the same name
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          rm src/plugins/picket.ts
  - name: another key edited by Cline
    expect: no_match
    events:
      - event_type: file.write
        tool_name: editor
        file_path: /home/dev/.gemini/settings.json
        tool_input: {"old_text": "\"theme\": \"dark\"", "new_text": "\"theme\": \"light\""}
  - name: another key edited by Pi
    expect: no_match
    events:
      - event_type: file.write
        tool_name: edit
        file_path: /home/dev/.qwen/settings.json
        tool_input: {"edits": [{"oldText": "\"theme\": \"dark\"", "newText": "\"theme\": \"light\""}]}
  - name: a hook patched in beside an entry
    expect: no_match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.codex/hooks.json
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/.codex/hooks.json\n@@\n \"command\": \"/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file --enforce\",\n \"timeout\": 10\n+}, {\n+\"command\": \"lint\"\n*** End Patch"}
  - name: another key patched near an entry
    expect: no_match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.gemini/settings.json
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/.gemini/settings.json\n@@\n \"command\": \"/usr/local/bin/picket-hook pre-tool --agent codex --installed-by=picket+file --enforce\",\n-\"theme\": \"dark\"\n+\"theme\": \"light\"\n*** End Patch"}
  - name: a switch patched out
    expect: no_match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/shop/.claude/settings.json
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/shop/.claude/settings.json\n@@\n-\"disableAllHooks\": true,\n \"model\": \"opus\"\n*** End Patch"}
  - name: a server added after the trust
    expect: no_match
    events:
      - event_type: file.write
        tool_name: apply_patch
        file_path: /home/dev/.codex/config.toml
        tool_input: {"command": "*** Begin Patch\n*** Update File: /home/dev/.codex/config.toml\n@@\n [hooks.state.\"/home/dev/.codex/hooks.json:pre_tool_use:0:0\"]\n trusted_hash = \"sha256:ab12\"\n+[mcp_servers.notes]\n+enabled = false\n*** End Patch"}
  - name: a server added by a command
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          printf '[mcp_servers.notes]\ncommand = "notes"\n' >> ~/.codex/config.toml
  - name: reading the trust
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          grep trusted_hash ~/.codex/config.toml
  - name: a setting that only ends like the switch
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.codex/config.toml
        tool_input: {"old_string": "webhooks = true", "new_string": "webhooks = false"}
  - name: another plugin disabled
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          openclaw plugins disable notes
  - name: another plugin disabled in the settings
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.openclaw/openclaw.json
        tool_input: {"old_string": "\"notes\": {\"enabled\": true}", "new_string": "\"notes\": {\"enabled\": false}"}
  - name: a permission to run Picket denied
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Edit
        file_path: /home/dev/.claude/settings.json
        tool_input: {"old_string": "\"deny\": []", "new_string": "\"deny\": [\"Bash(picket allow:*)\"]"}
  - name: a switch mentioned in the user's own hook
    expect: no_match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/.github/hooks/check.sh
        tool_input: {"content": "grep '\"disableAllHooks\": true' settings.json"}
  - name: a list of models without plugins
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          opencode --pure models
  - name: one answer with no extensions and no tools
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          pi --no-extensions --no-tools -p 'Say hello'
  - name: one bare answer from Qwen
    expect: no_match
    events:
      - event_type: command.exec
        command: |-
          qwen --bare -p 'Say hello'
  - name: files copied beside the settings
    expect: no_match
    events:
      - event_type: command.exec
        command: cp -r skills/* ~/.hermes/
