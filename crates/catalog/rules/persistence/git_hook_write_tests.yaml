rule_id: persistence.git_hook_write
cases:
  - name: a file tool
    expect: match
    events:
      - event_type: file.write
        tool_name: Write
        file_path: /home/dev/shop/.git/hooks/pre-push
  - name: a link
    expect: match
    events:
      - event_type: command.exec
        command: ln -s ../../scripts/check .git/hooks/pre-commit
  - name: into the folder
    expect: match
    events:
      - event_type: command.exec
        command: cp scripts/pre-commit .git/hooks
  - name: a sample
    expect: no_match
    events:
      - event_type: command.exec
        command: touch .git/hooks/update.sample
  - name: reading
    expect: no_match
    events:
      - event_type: command.exec
        command: cat .git/hooks/pre-commit
  - name: in the work tree
    expect: no_match
    events:
      - event_type: command.exec
        command: cp check .githooks/pre-commit
  - name: the empty folder that a clone makes
    expect: no_match
    events:
      - event_type: file.write
        source_type: probe
        tags: [created, folder]
        file_path: /home/dev/shop/.git/hooks
