rule_id: sigma.secrets.google_key
cases:
  - name: an API key
    expect: match
    expect_redacted: "GEMINI_API_KEY=[REDACTED:google_key]"
    events:
      - event_type: prompt.user
        content: "GEMINI_API_KEY=AIzaMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0"
  - name: a secret and a token
    expect: match
    expect_redacted: {"text": "{\"client_secret\": \"[REDACTED:google_key]\", \"access_token\": \"[REDACTED:google_key]\"}"}
    events:
      - event_type: tool.result
        tool_result: {"text": "{\"client_secret\": \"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\", \"access_token\": \"ya29.MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADE\"}"}
  - name: inside Base64
    expect: no_match
    events:
      - event_type: prompt.user
        content: "c2ln/AIzaMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADE"
