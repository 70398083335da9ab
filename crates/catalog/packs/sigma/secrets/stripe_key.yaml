title: Stripe key
id: sigma.secrets.stripe_key
status: test
level: high
description: |-
  A secret or restricted Stripe key for live payments, or a webhook's signing secret. Publishable keys and
  those of a sandbox are left.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\b[rs]k_live_[A-Za-z0-9]{24,}'
      - '\bwhsec_[A-Za-z0-9+/]{32,}=*'
  condition: secret
action: redact
replace: '[REDACTED:stripe_key]'
