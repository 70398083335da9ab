rule_id: sigma.secrets.url_password
cases:
  - name: a database
    expect: match
    expect_redacted: "Connect to postgres://shop:[REDACTED:password]@db.example:5432/shop."
    events:
      - event_type: prompt.user
        content: "Connect to postgres://shop:madeup-4-you@db.example:5432/shop."
  - name: without a user
    expect: match
    expect_redacted: {"text": "REDIS_URL=redis://:[REDACTED:password]@cache.example"}
    events:
      - event_type: tool.result
        tool_result: {"text": "REDIS_URL=redis://:MadeUp2030@cache.example"}
  - name: stand-ins
    expect: no_match
    events:
      - event_type: prompt.user
        content: "postgres://user:password@localhost/db"
      - event_type: prompt.user
        content: "postgres://postgres:postgres@db"
      - event_type: prompt.user
        content: "amqp://app:${PASSWORD}@mq"
      - event_type: prompt.user
        content: "mysql://%s:%s@%s"
      - event_type: prompt.user
        content: "https://me:YOUR_API_KEY@api.example"
      - event_type: prompt.user
        content: "redis://:xxxxxxxxxxxx@cache"
  - name: links
    expect: no_match
    events:
      - event_type: prompt.user
        content: "https://shop.example:8443/@team/page"
      - event_type: prompt.user
        content: "ssh://git@github.com:22/acme/shop"
      - event_type: prompt.user
        content: "https://cdn.example/lib@1.2.3/x.js"
  - name: an answer
    expect: no_match
    events:
      - event_type: message.assistant
        content: "postgres://shop:madeup-4-you@db.example"
