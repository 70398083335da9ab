title: Secret assigned to a name
id: sigma.secrets.assigned
status: test
level: medium
description: |-
  A value that looks generated, after a name such as `api_key`, `client_secret` or `Authorization: Bearer`, or
  any password after `PASSWORD=`. Expressions, names, stand-ins and page tokens are left.
tags: [attack.credential-access, attack.t1552.001, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A random value in a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response]
    content|re:
      - '(?:(?i:secret|passw(?:or)?d|passphrase|(?:api|access|auth|secret|private|signing|encryption|master)[_-]?key|(?:access|api|auth|bot|refresh|private)[_-]?token)|_TOKEN|"token)\\?["'']? {0,8}(?::=?|=>?) {0,8}\\?["''`]?(?P<picket_random>[\w+/.~!@#%^*-]{12,256}={0,2})(?:$|[\s"''`,;&\\)}<])'
      - '(?i:authorization)\\?["'']?[:=] ?\\?["'']?(?i:bearer|basic|token) (?P<picket_random>[\w+/.~-]{16,}={0,2})'
      - 'PASSW(?:OR)?D=["'']?(?P<picket_password>[\w!@#^*+-][\w!@#%^*+$-]{5,128})(?:$|[\s"''`;\\])'
  condition: secret
action: redact
replace: '[REDACTED:secret]'
