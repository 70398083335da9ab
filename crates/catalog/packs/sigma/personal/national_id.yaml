title: Passport or national insurance number
id: sigma.personal.national_id
status: test
level: high
description: |-
  A passport's number, a British national insurance number or a Canadian social insurance number, after its
  name.
tags: [atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up number in a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  number:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '(?i:passport[ _]?(?:number|no\.?))(?: is)?["'']? ?[:=#]? ?["'']?(?P<picket_value>[A-Z]{0,2}\d{6,9}|[A-Z]\d[A-Z0-9]{7})\b'
      - '(?i:national[ _]insurance(?:[ _](?:number|no\.?))?|\bni[ _]number|\bnino)(?: is)?["'']? ?[:=#]? ?["'']?(?P<picket_value>[A-Z]{2}(?: ?\d\d){3} ?[A-D])\b'
      - '(?:(?i:social[ _]insurance(?:[ _](?:number|no\.?))?)|\bSIN)(?: is)?["'']? ?[:=#]? ?["'']?(?P<picket_luhn>\d{3}[ -]?\d{3}[ -]?\d{3})\b'
  condition: number
action: redact
replace: '[REDACTED:national_id]'
