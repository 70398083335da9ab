rule_id: sigma.personal.us_ssn
cases:
  - name: with dashes
    expect: match
    expect_redacted: "Mine is [REDACTED:ssn]."
    events:
      - event_type: prompt.user
        content: "Mine is 000-12-3456."
  - name: after its name
    expect: match
    expect_redacted: {"text": "{\"ssn\": \"[REDACTED:ssn]\"}"}
    events:
      - event_type: tool.result
        tool_result: {"text": "{\"ssn\": \"900123456\"}"}
  - name: with spaces
    expect: match
    expect_redacted: "My social security number is [REDACTED:ssn]"
    events:
      - event_type: llm.request
        content: "My social security number is 900 12 3456"
  - name: with other dashes
    expect: match
    expect_redacted: "[REDACTED:ssn]"
    events:
      - event_type: llm.response
        content: "900\u201312\u20133456"
  - name: dates, phones and columns
    expect: no_match
    events:
      - event_type: prompt.user
        content: "2030-01-1234 555-123-4567"
      - event_type: prompt.user
        content: "123 45 6789"
      - event_type: prompt.user
        content: "900123456"
      - event_type: prompt.user
        content: "978-900-12-3456-7"
      - event_type: prompt.user
        content: "v100-20-3000"
