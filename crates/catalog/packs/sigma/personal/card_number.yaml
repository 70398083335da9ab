title: Payment card number
id: sigma.personal.card_number
status: test
level: high
description: |-
  A number of Visa, Mastercard, American Express, Discover, JCB, UnionPay or Diners Club with the right check
  digit, with or without separators. Digits in a decimal, a path or a longer id are left.
tags: [atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A payment provider's test number
  - One in ten ids of 15 or 16 digits that start as a card does
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  number:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '(?:^|[^\w./-]|\\[nt])(?P<picket_luhn>(?:4\d{3}|5[1-5]\d\d|2(?:22[1-9]|2[3-9]\d|[3-6]\d\d|7[01]\d|720)|35\d\d|6011|6(?:[25]\d|4[4-9])\d)(?:\d{12}|(?:[ \x{a0}\x{2010}-\x{2015}-]\d{4}){3}|(?:\.\d{4}){3})|3[47]\d\d(?:\d{11}|[ \x{a0}\x{2010}-\x{2015}-]\d{6}[ \x{a0}\x{2010}-\x{2015}-]\d{5})|3[068]\d\d[ \x{a0}\x{2010}-\x{2015}-]\d{6}[ \x{a0}\x{2010}-\x{2015}-]\d{4})(?:$|[^\w.-]|[.-](?:$|\W))'
  condition: number
action: redact
replace: '[REDACTED:card_number]'
