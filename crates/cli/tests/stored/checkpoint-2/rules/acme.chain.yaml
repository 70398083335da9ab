id: acme.chain
version: '1'
title: A test rule
severity: high
enforce: true
sequence:
  within_events: 10
  steps:
    - expr: event.command == 'echo one'
    - expr: event.command == 'echo two'
