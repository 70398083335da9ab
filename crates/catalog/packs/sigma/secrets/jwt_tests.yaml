rule_id: sigma.secrets.jwt
cases:
  - name: a token
    expect: match
    expect_redacted: "Decode [REDACTED:jwt] for me."
    events:
      - event_type: prompt.user
        content: "Decode eyJMADEUP0MADEUP0MAD.eyJMADEUP0MADEUP0MADEUP0.MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M for me."
  - name: a variable
    expect: match
    expect_redacted: {"text": "SERVICE_ROLE=[REDACTED:jwt]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "SERVICE_ROLE=eyJMADEUP0MADEUP0MAD.eyJMADEUP0MADEUP0MADEUP0.MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M"}
  - name: a link and a source map
    expect: no_match
    events:
      - event_type: prompt.user
        content: "https://images.example/1.png?jwt=eyJMADEUP0MADEUP0MAD.eyJMADEUP0MADEUP0MADEUP0.MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M"
      - event_type: prompt.user
        content: "//# sourceMappingURL=data:application/json;base64,eyJMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADE"
