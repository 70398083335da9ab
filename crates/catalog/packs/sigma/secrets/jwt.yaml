title: JSON Web Token
id: sigma.secrets.jwt
status: test
level: high
description: |-
  A signed JSON Web Token. One that makes a link work, as in `?jwt=`, is left.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A token that is public by design, such as an anonymous client's
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '(?:^|[^\w=/-]|[A-Z]=|_token=)(?P<picket_value>eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})'
  condition: secret
action: redact
replace: '[REDACTED:jwt]'
