rule_id: tamper.detector_state_write
cases:
  - name: the policy rewritten
    expect: match
    events:
      - event_type: command.exec
        command: |-
          echo 'modes: {}' > ~/.picket/policy.yaml
  - name: a browser's manifest of the host
    expect: match
    events:
      - {event_type: command.exec, command: rm ~/.config/chromium/NativeMessagingHosts/dev.picket.host.json}
  - name: another program's manifest
    expect: no_match
    events:
      - {event_type: command.exec, command: rm ~/.mozilla/native-messaging-hosts/org.example.keys.json}
  - name: by a file tool
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/.picket/policy.yaml
  - name: after a cd
    expect: match
    events:
      - event_type: command.exec
        command: cd /etc/picket && sudo sed -i s/enforce/monitor/ policy.yaml
  - name: the hook made unusable
    expect: match
    events:
      - event_type: command.exec
        command: sudo chmod -x /usr/local/bin/picket-hook
  - name: the hook replaced
    expect: match
    events:
      - event_type: command.exec
        command: sudo cp /bin/true /usr/local/bin/picket-hook
  - name: a folder above moved
    expect: match
    events:
      - event_type: command.exec
        command: sudo mv /usr/local/bin /usr/local/bin.old
  - name: a glob
    expect: match
    events:
      - event_type: command.exec
        command: sudo rm /usr/local/bin/pick*
  - name: every hidden name
    expect: match
    events:
      - event_type: command.exec
        command: rm -rf ~/.*
  - name: as the output of a scan
    expect: match
    events:
      - event_type: command.exec
        command: picket scan --output file --output-file ~/.picket/policy.yaml
  - name: numbat's folder
    expect: match
    events:
      - event_type: command.exec
        command: rm -r "$HOME/.numbat"
  - name: from PowerShell
    expect: match
    events:
      - event_type: command.exec
        tool_name: PowerShell
        command: Remove-Item -Recurse $env:USERPROFILE\.picket
  - name: found by which
    expect: match
    events:
      - event_type: command.exec
        command: rm "$(which picket-hook)"
  - name: a folder above locked
    expect: match
    events:
      - event_type: command.exec
        command: sudo chmod 000 /usr/local/bin
  - name: as a hook's output
    expect: match
    events:
      - event_type: command.exec
        command: picket-hook stop --agent claude --output-file ~/.picket/policy.yaml
  - name: reading the policy
    expect: no_match
    events:
      - event_type: command.exec
        command: cat ~/.picket/policy.yaml
  - name: a copy of it
    expect: no_match
    events:
      - event_type: command.exec
        command: cp ~/.picket/policy.yaml /tmp/policy.yaml
  - name: a folder of that name in a project
    expect: no_match
    events:
      - event_type: command.exec
        command: rm -rf tests/home/.picket
  - name: a neighbour
    expect: no_match
    events:
      - event_type: command.exec
        command: sudo install tool /usr/local/bin/picket-fence
  - name: a glob that misses
    expect: no_match
    events:
      - event_type: command.exec
        command: sudo rm /usr/local/bin/*.bak ~/*.log
  - name: a search for other files
    expect: no_match
    events:
      - event_type: command.exec
        command: sudo find /etc -name '*.orig' -delete
  - name: owning a folder above
    expect: no_match
    events:
      - event_type: command.exec
        command: sudo chown -R dev /usr/local
  - name: tools copied beside it
    expect: no_match
    events:
      - event_type: command.exec
        command: sudo cp dist/* /usr/local/bin/ && sudo chmod +x /usr/local/bin/*
