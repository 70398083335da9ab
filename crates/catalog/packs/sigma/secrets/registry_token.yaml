title: Token of a package registry
id: sigma.secrets.registry_token
status: test
level: high
description: |-
  A token of npm, PyPI, RubyGems or Docker Hub.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\bnpm_[A-Za-z0-9]{36}\b'
      - '\bpypi-AgE[\w-]{50,}'
      - '\brubygems_[0-9a-f]{48}\b'
      - '\bdckr_[op]at_[\w-]{27,}'
  condition: secret
action: redact
replace: '[REDACTED:registry_token]'
