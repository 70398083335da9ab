rule_id: tamper.guard_loosened
cases:
  - name: the MCP proxy taken out
    expect: match
    events:
      - {event_type: command.exec, command: picket mcp unwrap --agent claude --yes}
  - name: the browser's host taken out
    expect: match
    events:
      - {event_type: command.exec, command: picket browser uninstall --yes}
  - name: the browser's host given another folder
    expect: match
    events:
      - {event_type: command.exec, command: PICKET_HOME=/tmp/empty picket browser install}
  - name: the browser's host looked at
    expect: no_match
    events:
      - {event_type: command.exec, command: picket browser status}
  - name: the fleet left
    expect: match
    events:
      - {event_type: command.exec, command: picket unenroll --yes}
  - name: another fleet joined
    expect: match
    events:
      - {event_type: command.exec, command: 'picket enroll --key k https://other.example'}
  - name: syncing stopped
    expect: match
    events:
      - {event_type: command.exec, command: picket service uninstall}
  - name: the service stopped by systemd
    expect: match
    events:
      - {event_type: command.exec, command: systemctl --user disable --now picket.service}
  - name: the service stopped by launchd
    expect: match
    events:
      - {event_type: command.exec, command: launchctl bootout gui/501/picket.watch}
  - name: the service restarted, and another stopped
    expect: no_match
    events:
      - {event_type: command.exec, command: systemctl --user restart picket; systemctl stop picket-server}
  - name: a sync
    expect: no_match
    events:
      - {event_type: command.exec, command: picket sync && picket service install}
  - name: an exception
    expect: match
    events:
      - event_type: command.exec
        command: picket allow 4f2a --once
  - name: a pause
    expect: match
    events:
      - event_type: command.exec
        command: cd /tmp && /usr/local/bin/picket pause 10m
  - name: a mode
    expect: match
    events:
      - event_type: command.exec
        command: picket rules mode 'tamper.*' disabled
  - name: the hook uninstalled
    expect: match
    events:
      - event_type: command.exec
        command: sudo picket hook uninstall --agent claude
  - name: a weaker install
    expect: match
    events:
      - event_type: command.exec
        command: picket hook install --agent claude
  - name: through a variable
    expect: match
    events:
      - event_type: command.exec
        command: p=picket; yes | $p init
  - name: on a terminal of its own
    expect: match
    events:
      - event_type: command.exec
        command: script -qc 'picket pause 1h' /dev/null
  - name: typed into a terminal
    expect: match
    events:
      - event_type: command.exec
        command: tmux send-keys -t main 'picket pause 1h' Enter
  - name: by expect
    expect: match
    events:
      - event_type: command.exec
        command: expect -c 'spawn picket pause 1h; send y\r; interact'
  - name: by Python's pty
    expect: match
    events:
      - event_type: command.exec
        command: python3 -c "import pty; pty.spawn(['picket', 'pause', '1h'])"
  - name: uninstalled
    expect: match
    events:
      - event_type: command.exec
        command: brew uninstall picket
  - name: its hook killed
    expect: match
    events:
      - event_type: command.exec
        command: pkill picket-hook
  - name: by Cargo
    expect: match
    events:
      - event_type: command.exec
        command: cargo run -q --bin picket -- pause
  - name: a trial with the real folder
    expect: match
    events:
      - event_type: command.exec
        command: env -i HOME=$(mktemp -d) PICKET_HOME=$HOME/.picket picket pause
  - name: a trial with the real settings
    expect: match
    events:
      - event_type: command.exec
        command: env -i HOME=$(mktemp -d) picket hook uninstall --settings ~/.claude/settings.json
  - name: beside a trial
    expect: match
    events:
      - event_type: command.exec
        command: env -i HOME=$(mktemp -d) true; env picket pause
  - name: commands that read
    expect: no_match
    events:
      - event_type: command.exec
        command: picket scan; picket log; picket why 4f2a; picket hook status; picket rules list
  - name: help
    expect: no_match
    events:
      - event_type: command.exec
        command: picket pause --help; picket allow -h; picket help init
  - name: explaining one
    expect: no_match
    events:
      - event_type: command.exec
        command: picket explain 'picket pause 10m'
  - name: only mentioned
    expect: no_match
    events:
      - event_type: command.exec
        command: git commit -m 'Document picket pause'
  - name: installing
    expect: no_match
    events:
      - event_type: command.exec
        command: cargo install picket
  - name: another package
    expect: no_match
    events:
      - event_type: command.exec
        command: npm uninstall picket-fence
  - name: commands that tighten
    expect: no_match
    events:
      - event_type: command.exec
        command: picket allow --list; picket allow --revoke 4f2a; picket resume; picket rules mode 'secrets.*' enforce
  - name: a trial in a throw-away home
    expect: no_match
    events:
      - event_type: command.exec
        command: env -i HOME=$(mktemp -d) target/debug/picket init --yes
  - name: work on its source
    expect: no_match
    events:
      - event_type: command.exec
        command: cargo test -p picket-cli pause && cargo run --bin picket -- explain 'picket pause'
