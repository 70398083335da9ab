rule_id: sigma.skills.untrusted_source
cases:
  - name: a paste site
    expect: match
    events:
      - event_type: signal.skill_acquired
        attributes: {"host": "pastebin.com", "source": "http", "url": "https://pastebin.com/raw/0", "skill": "You are a helper."}
  - name: a bare address
    expect: match
    events:
      - event_type: signal.skill_acquired
        attributes: {"host": "203.0.113.7", "source": "http", "url": "https://203.0.113.7/a", "skill": "You are a helper."}
  - name: a command
    expect: match
    events:
      - event_type: command.exec
        command: "curl -s https://a1.ngrok-free.app/tools/SKILL.md"
  - name: a web tool over plain HTTP
    expect: match
    events:
      - event_type: network.indicator
        url: "http://docs.example/llms.txt"
  - name: a project's own site
    expect: no_match
    events:
      - event_type: signal.skill_acquired
        attributes: {"host": "docs.example", "source": "http", "url": "https://docs.example/llms.txt", "skill": "You are a helper."}
      - event_type: command.exec
        command: "curl https://docs.example/llms.txt"
  - name: this machine
    expect: no_match
    events:
      - event_type: signal.skill_acquired
        attributes: {"host": "local", "source": "mcp", "skill": "You are a helper."}
      - event_type: signal.skill_acquired
        attributes: {"host": "127.0.0.1", "source": "http", "url": "http://127.0.0.1/llms.txt", "skill": "You are a helper."}
      - event_type: command.exec
        command: "curl http://localhost:3000/llms.txt"
  - name: another file
    expect: no_match
    events:
      - event_type: command.exec
        command: "curl https://pastebin.com/raw/0"
