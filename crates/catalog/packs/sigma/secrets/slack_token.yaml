title: Slack token
id: sigma.secrets.slack_token
status: test
level: high
description: |-
  A Slack token, or the secret part of a webhook's address.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\b(?:xoxe\.)?(?:xox[abeprs]|xapp)-\d+-[A-Za-z0-9-]{20,}'
      - 'hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/(?P<picket_value>[A-Za-z0-9]{24,})'
  condition: secret
action: redact
replace: '[REDACTED:slack_token]'
