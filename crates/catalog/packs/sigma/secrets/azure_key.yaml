title: Azure key
id: sigma.secrets.azure_key
status: test
level: high
description: |-
  The key in an Azure connection string, or the client secret of an Entra application.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - The storage emulator's key, which is the same everywhere
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '(?:AccountKey|SharedAccessKey)=(?P<picket_value>[A-Za-z0-9+/]{43,86}={1,2})'
      - '(?:^|[^\w~.-])(?P<picket_value>[\w~.-]{3}[78]Q~[\w~.-]{31,34})(?:$|[^\w~.-])'
  condition: secret
action: redact
replace: '[REDACTED:azure_key]'
