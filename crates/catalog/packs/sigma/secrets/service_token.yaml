title: Token of another service
id: sigma.secrets.service_token
status: test
level: high
description: |-
  A token with the prefix of Atlassian, Databricks, DigitalOcean, Linear, SendGrid, Shopify, Tailscale or
  Vault.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\bATATT3[\w=-]{100,}'
      - '\bdapi[0-9a-f]{32}\b'
      - '\bdo[opr]_v1_[0-9a-f]{64}'
      - '\blin_api_[A-Za-z0-9]{40}'
      - '\bSG\.[\w-]{22}\.[\w-]{43}'
      - '\bshp(?:at|ca|pa|ss)_[0-9a-f]{32}'
      - '\btskey-[a-z]+-[A-Za-z0-9]{6,}-[A-Za-z0-9]{20,}'
      - '\bhv[bs]\.(?P<picket_random>[\w-]{24,})'
  condition: secret
action: redact
replace: '[REDACTED:service_token]'
