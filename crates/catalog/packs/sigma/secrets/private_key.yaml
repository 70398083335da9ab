title: Private key
id: sigma.secrets.private_key
status: test
level: critical
description: |-
  A private key in the form of PEM, OpenSSH, PGP or age, also inside JSON or with numbered lines. A header
  without a key after it is left.
tags: [attack.credential-access, attack.t1552.004, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A key that was made for a project's tests
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      # The header, any fields, the lines of the key, and the footer unless the text is cut before it.
      - '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:[\s\d"'',+|:→]|\\+[nr])*(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*(?:(?:[\s\d"'',+|:→]|\\+[nr])*[A-Za-z0-9+/=]{32,})+(?:(?:(?:[\s\d"'',+|:→]|\\+[nr])*[A-Za-z0-9+/=]+){0,2}(?:[\s\d"'',+|:→]|\\+[nr])*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)?'
      - '\bAGE-SECRET-KEY-1[A-Z0-9]{58}'
  condition: secret
action: redact
replace: '[REDACTED:private_key]'
