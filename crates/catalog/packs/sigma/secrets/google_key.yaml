title: Google key
id: sigma.secrets.google_key
status: test
level: high
description: |-
  A Google API key, OAuth client secret or access token.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A web app's Firebase or Maps key, which is public
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\b(?P<picket_value>AIza[\w-]{35})(?:$|[^\w-])'
      - '\bGOCSPX-[\w-]{28}'
      - '\bya29\.(?:[a-z]\.)?[\w-]{50,}'
  condition: secret
action: redact
replace: '[REDACTED:google_key]'
