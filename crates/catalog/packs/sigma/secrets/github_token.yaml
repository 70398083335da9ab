title: GitHub token
id: sigma.secrets.github_token
status: test
level: high
description: |-
  A GitHub token of a person, an app or an installation.
references:
  - https://github.blog/changelog/2021-03-31-authentication-token-format-updates-are-generally-available
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\bgh[opsur]_[A-Za-z0-9]{36,255}\b'
      - '\bghs_\d+_eyJ[\w.-]{40,}'
      - '\bgithub_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59,}'
  condition: secret
action: redact
replace: '[REDACTED:github_token]'
