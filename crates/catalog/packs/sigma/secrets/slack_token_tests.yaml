rule_id: sigma.secrets.slack_token
cases:
  - name: a bot's token
    expect: match
    expect_redacted: "SLACK_BOT_TOKEN=[REDACTED:slack_token]"
    events:
      - event_type: prompt.user
        content: "SLACK_BOT_TOKEN=xoxb-0000000000-0000000000-MADEUP0MADEUP0MADEUP0MAD"
  - name: a webhook
    expect: match
    expect_redacted: {"text": "https://hooks.slack.com/services/T000/B000/[REDACTED:slack_token]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "https://hooks.slack.com/services/T000/B000/MADEUP0MADEUP0MADEUP0MAD"}
  - name: a stand-in and a link
    expect: no_match
    events:
      - event_type: prompt.user
        content: "token: xoxb-your-bot-token-goes-right-here"
      - event_type: prompt.user
        content: "https://acme.slack.com/archives/C0000000000/p1700000000000100"
