rule_id: sigma.personal.card_number
cases:
  - name: with spaces
    expect: match
    expect_redacted: "Charge [REDACTED:card_number]."
    events:
      - event_type: prompt.user
        content: "Charge 4111 1111 1111 1111."
  - name: a list
    expect: match
    expect_redacted: {"text": "card,exp\n[REDACTED:card_number],12/30\n[REDACTED:card_number] [REDACTED:card_number]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "card,exp\n4111111111111111,12/30\n5555555555554444 378282246310005"}
  - name: without separators
    expect: match
    expect_redacted: "[REDACTED:card_number]"
    events:
      - event_type: llm.request
        content: "4111111111111111"
  - name: with other dashes
    expect: match
    expect_redacted: "It is [REDACTED:card_number] (exp 12/30)."
    events:
      - event_type: llm.response
        content: "It is 4111\u20111111\u20111111\u20111111 (exp 12/30)."
  - name: beside other numbers
    expect: match
    expect_redacted: "Order 4000 [REDACTED:card_number] 123"
    events:
      - event_type: prompt.user
        content: "Order 4000 4111 1111 1111 1111 123"
  - name: other groupings
    expect: match
    expect_redacted: {"text": "[REDACTED:card_number], [REDACTED:card_number], card=[REDACTED:card_number], [REDACTED:card_number]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "3782-822463-10005, 3056 930902 5904, card=2223-0031-2200-3222, 6011.1111.1111.1117"}
  - name: a wrong check digit
    expect: no_match
    events:
      - event_type: prompt.user
        content: "4111 1111 1111 1112"
  - name: decimals and times
    expect: no_match
    events:
      - event_type: prompt.user
        content: "0.4111111111111111 4111111111111111.5"
      - event_type: prompt.user
        content: "1700000000000004 1700000000000000004"
  - name: ids and links
    expect: no_match
    events:
      - event_type: prompt.user
        content: "41111111-1111-1111-8111-111111111111"
      - event_type: prompt.user
        content: "run_4111111111111111 job-4111111111111111"
      - event_type: prompt.user
        content: "https://shop.example/orders/4111111111111111"
      - event_type: prompt.user
        content: "a4111111111111111f"
      - event_type: prompt.user
        content: "4503599627370496"
