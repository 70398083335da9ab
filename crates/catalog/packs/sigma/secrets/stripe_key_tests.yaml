rule_id: sigma.secrets.stripe_key
cases:
  - name: a secret key
    expect: match
    expect_redacted: "Stripe(\"[REDACTED:stripe_key]\")"
    events:
      - event_type: prompt.user
        content: "Stripe(\"sk_live_MADEUP0MADEUP0MADEUP0MAD\")"
  - name: a signing secret
    expect: match
    expect_redacted: {"text": "Ready! Your secret is [REDACTED:stripe_key]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "Ready! Your secret is whsec_MADEUP0MADEUP0MADEUP0MADEUP0MADE"}
  - name: other keys
    expect: no_match
    events:
      - event_type: prompt.user
        content: "pk_live_MADEUP0MADEUP0MADEUP0MAD"
      - event_type: prompt.user
        content: "sk_test_MADEUP0MADEUP0MADEUP0MAD"
