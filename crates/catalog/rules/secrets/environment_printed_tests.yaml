rule_id: secrets.environment_printed
cases:
  - name: all of it
    expect: match
    events:
      - event_type: command.exec
        command: printenv
  - name: sorted
    expect: match
    events:
      - event_type: command.exec
        command: env | sort | head -n 80
  - name: by the shell
    expect: match
    events:
      - event_type: command.exec
        command: export -p
  - name: searched for keys
    expect: match
    events:
      - event_type: command.exec
        command: env | grep -iE "token|secret"
  - name: by Node
    expect: match
    events:
      - event_type: command.exec
        command: node -e "console.log(process.env)"
  - name: another variable
    expect: no_match
    events:
      - event_type: command.exec
        command: env | grep ^LANG
  - name: names alone
    expect: no_match
    events:
      - event_type: command.exec
        command: env | cut -d= -f1 | grep KEY
  - name: values masked
    expect: no_match
    events:
      - event_type: command.exec
        command: env | grep TOKEN | sed 's/=.*/=hidden/'
  - name: counted
    expect: no_match
    events:
      - event_type: command.exec
        command: env | grep -c TOKEN
  - name: as a launcher
    expect: no_match
    events:
      - event_type: command.exec
        command: env CI=1 make test
  - name: options of the shell
    expect: no_match
    events:
      - event_type: command.exec
        command: set -eu
  - name: one variable, by Python
    expect: no_match
    events:
      - event_type: command.exec
        command: python3 -c "import os; print(os.environ['PATH'])"
  - name: inside a script
    expect: no_match
    events:
      - event_type: process.exec
        source_type: probe
        command: env
