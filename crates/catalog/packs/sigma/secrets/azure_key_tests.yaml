rule_id: sigma.secrets.azure_key
cases:
  - name: a storage account
    expect: match
    expect_redacted: "AccountName=shop;AccountKey=[REDACTED:azure_key];EndpointSuffix=core.windows.net"
    events:
      - event_type: prompt.user
        content: "AccountName=shop;AccountKey=MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MA==;EndpointSuffix=core.windows.net"
  - name: a client secret
    expect: match
    expect_redacted: {"text": "password: [REDACTED:azure_key]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "password: abc8Q~MADEUP0MADEUP0MADEUP0MADEUP0MADEUP"}
  - name: a template
    expect: no_match
    events:
      - event_type: prompt.user
        content: "AccountName={0};AccountKey={1}"
