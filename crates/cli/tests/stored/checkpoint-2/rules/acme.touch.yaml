id: acme.touch
version: '1'
title: A test rule
severity: high
enforce: true
expr: shell_commands.exists(c, c.name == 'touch')
