rule_id: sigma.secrets.assigned
cases:
  - name: in code
    expect: match
    expect_redacted: "const apiKey = \"[REDACTED:secret]\";"
    events:
      - event_type: prompt.user
        content: "const apiKey = \"MADEUP0a1b2c3d4e5f6\";"
  - name: a file of variables
    expect: match
    expect_redacted: {"text": "DB_PASSWORD=[REDACTED:secret]\nSESSION_SECRET=[REDACTED:secret]\nPORT=3000\n"}
    events:
      - event_type: tool.result
        tool_result: {"text": "DB_PASSWORD=Madeup2030!\nSESSION_SECRET=MADEUP0a1b2c3d4e5f6\nPORT=3000\n"}
  - name: a header
    expect: match
    expect_redacted: "curl -H 'Authorization: Bearer [REDACTED:secret]' https://api.example"
    events:
      - event_type: llm.request
        content: "curl -H 'Authorization: Bearer MADEUP0a1b2c3d4e5f6' https://api.example"
  - name: JSON and a query
    expect: match
    expect_redacted: "{\"client_secret\": \"[REDACTED:secret]\"} https://api.example/v1?api_key=[REDACTED:secret]&page=2"
    events:
      - event_type: prompt.user
        content: "{\"client_secret\": \"MADEUP0a1b2c3d4e5f6\"} https://api.example/v1?api_key=MADEUP0a1b2c3d4e5f6&page=2"
  - name: code
    expect: no_match
    events:
      - event_type: prompt.user
        content: "const apiKey = process.env.OPENAI_API_KEY;"
      - event_type: prompt.user
        content: "password = getPassword2FromV1Store(user)"
      - event_type: prompt.user
        content: "access_token: oauth2Response.accessToken,"
      - event_type: prompt.user
        content: "secret = base64UrlEncodedS3Secret"
      - event_type: prompt.user
        content: "API_TOKEN=${{ secrets.API_TOKEN }}"
      - event_type: prompt.user
        content: "connect(PASSWORD=settings.DB_PASS)"
      - event_type: prompt.user
        content: "Authorization: Bearer ${token}"
  - name: stand-ins
    expect: no_match
    events:
      - event_type: prompt.user
        content: "api_key: \"your-api-key-goes-here\""
      - event_type: prompt.user
        content: "POSTGRES_PASSWORD=postgres"
      - event_type: prompt.user
        content: "DB_PASSWORD=changeme123"
      - event_type: prompt.user
        content: "API_KEY=xxxxxxxxxxxxxxxxxxxxxxxx"
  - name: ids, hashes and signatures
    expect: no_match
    events:
      - event_type: prompt.user
        content: "\"nextPageToken\": \"MADEUP0a1b2c3d4e5f6\""
      - event_type: prompt.user
        content: "cache_key = \"9f86d081884c7d659a2feaa0c55ad015\""
      - event_type: prompt.user
        content: "\"signature\": \"MADEUP0a1b2c3d4e5f6\""
      - event_type: prompt.user
        content: "\"token\": \"0x1f9840a85d5af5bf1d1762f925bdaddc\""
      - event_type: prompt.user
        content: "max_tokens: 100000000000"
  - name: an answer
    expect: no_match
    events:
      - event_type: message.assistant
        content: "SESSION_SECRET=MADEUP0a1b2c3d4e5f6"
