rule_id: sigma.personal.iban
cases:
  - name: in groups
    expect: match
    expect_redacted: "Pay [REDACTED:iban] by Friday."
    events:
      - event_type: prompt.user
        content: "Pay GB82 WEST 1234 5698 7654 32 by Friday."
  - name: in one piece
    expect: match
    expect_redacted: {"text": "iban,name\n[REDACTED:iban],Shop"}
    events:
      - event_type: tool.result
        tool_result: {"text": "iban,name\nDE89370400440532013000,Shop"}
  - name: before a word in capitals
    expect: match
    expect_redacted: "[REDACTED:iban] BIC GKCCBEBB"
    events:
      - event_type: llm.request
        content: "BE68 5390 0754 7034 BIC GKCCBEBB"
  - name: wrong check digits
    expect: no_match
    events:
      - event_type: prompt.user
        content: "GB83 WEST 1234 5698 7654 32"
  - name: hashes and ids
    expect: no_match
    events:
      - event_type: prompt.user
        content: "DE89370400440532013000AB"
      - event_type: prompt.user
        content: "AB12CD34EF56AB12CD34EF56"
      - event_type: prompt.user
        content: "US0378331005"
