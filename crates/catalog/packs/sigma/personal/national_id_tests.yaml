rule_id: sigma.personal.national_id
cases:
  - name: a passport
    expect: match
    expect_redacted: "Passport number: [REDACTED:national_id]"
    events:
      - event_type: prompt.user
        content: "Passport number: X00000001"
  - name: a British number
    expect: match
    expect_redacted: {"text": "{\"nino\": \"[REDACTED:national_id]\"}"}
    events:
      - event_type: tool.result
        tool_result: {"text": "{\"nino\": \"QQ 12 34 56 C\"}"}
  - name: a Canadian number
    expect: match
    expect_redacted: "My SIN is [REDACTED:national_id]."
    events:
      - event_type: llm.request
        content: "My SIN is 046 454 286."
  - name: code
    expect: no_match
    events:
      - event_type: prompt.user
        content: "passport_number = models.CharField(max_length=9)"
      - event_type: prompt.user
        content: "passport.use(strategy)"
      - event_type: prompt.user
        content: "SIN 046 454 287"
