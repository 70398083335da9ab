title: Bank account number
id: sigma.personal.iban
status: test
level: high
description: |-
  An IBAN with the right length for its country and the right check digits.
tags: [atlas.aml.t0057, owasp.llm02]
falsepositives:
  - An example from a bank's documentation
  - A company's account, which is printed on its invoices
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  number:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\b(?P<picket_iban>[A-Z]{2}\d\d(?:[A-Z0-9]{11,29}|(?:[ \x{a0}][A-Z0-9]{4}){2,7}(?:[ \x{a0}][A-Z0-9]{1,3})?))\b'
  condition: number
action: redact
replace: '[REDACTED:iban]'
