title: US social security number
id: sigma.personal.us_ssn
status: test
level: high
description: |-
  A social security or taxpayer number that is written with its dashes, or in any way after its name. Ranges
  that are never issued count too, as test data uses them.
tags: [atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A part or order number of three, two and four digits
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  number:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '(?:^|[^\w./-]|\\[nt])(?P<picket_value>\d{3}[\x{2010}-\x{2015}-]\d\d[\x{2010}-\x{2015}-]\d{4})(?:$|[^\w.-]|[.-](?:$|\W))'
      - '(?i:\bssn|social[ _]security(?:[ _](?:number|no\.?))?)(?: is)?["'']? ?[:=#]? ?["'']?(?P<picket_value>\d{3}[ .]?\d\d[ .]?\d{4})\b'
  condition: number
action: redact
replace: '[REDACTED:ssn]'
