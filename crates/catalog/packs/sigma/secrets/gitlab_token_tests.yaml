rule_id: sigma.secrets.gitlab_token
cases:
  - name: an access token
    expect: match
    expect_redacted: "Try [REDACTED:gitlab_token]."
    events:
      - event_type: prompt.user
        content: "Try glpat-MADEUP0MADEUP0MADEUP."
  - name: a runner token
    expect: match
    expect_redacted: {"text": "token = \"[REDACTED:gitlab_token]\""}
    events:
      - event_type: tool.result
        tool_result: {"text": "token = \"glrt-MADEUP0MADEUP0MADEUP0MADEUP.01.0madeup00\""}
  - name: a stand-in
    expect: no_match
    events:
      - event_type: prompt.user
        content: "PRIVATE-TOKEN: glpat-<your token>"
