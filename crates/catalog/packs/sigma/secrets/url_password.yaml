title: Password in a URL
id: sigma.secrets.url_password
status: test
level: medium
description: |-
  The password in an address such as `postgres://user:password@host`. Variables and the usual stand-ins are
  left.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - The password of a database that only tests use
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response]
    content|re:
      - '://[\w.%+@-]{0,64}:(?P<picket_password>[\w.~!^+=-][\w.~!^+=%$&*-]{3,128})@[\w\[]'
  condition: secret
action: redact
replace: '[REDACTED:password]'
