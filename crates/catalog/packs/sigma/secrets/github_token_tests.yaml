rule_id: sigma.secrets.github_token
cases:
  - name: a classic token
    expect: match
    expect_redacted: "My token is [REDACTED:github_token]."
    events:
      - event_type: prompt.user
        content: "My token is ghp_MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M."
  - name: in a remote
    expect: match
    expect_redacted: {"text": "origin https://[REDACTED:github_token]@github.com/acme/shop.git"}
    events:
      - event_type: tool.result
        tool_result: {"text": "origin https://gho_MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M@github.com/acme/shop.git"}
  - name: a fine-grained token
    expect: match
    expect_redacted: "GH_TOKEN=[REDACTED:github_token]"
    events:
      - event_type: llm.request
        content: "GH_TOKEN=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"
  - name: in an answer
    expect: match
    expect_redacted: "Use `[REDACTED:github_token]`."
    events:
      - event_type: llm.response
        content: "Use `ghs_MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M`."
  - name: prefixes and stand-ins
    expect: no_match
    events:
      - event_type: prompt.user
        content: "Tokens start with ghp_ or github_pat_."
      - event_type: prompt.user
        content: "GH_TOKEN=ghp_your_token_here"
      - event_type: prompt.user
        content: "fn github_pat_is_refused_when_it_has_expired_or_lacks_a_scope() {}"
