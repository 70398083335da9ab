id: acme.again
version: '1'
title: A test rule
severity: high
enforce: true
expr: event.command == 'retry' && denied.exists(d, d.program == 'touch')
