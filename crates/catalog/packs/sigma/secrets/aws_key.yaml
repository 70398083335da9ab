title: AWS key
id: sigma.secrets.aws_key
status: test
level: high
description: |-
  An AWS access key's id, or a secret key or session token that stands after its name. Ids in presigned links
  are left, since the link would stop working.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '(?:^|[^\w=+/]|[^l]=)(?P<picket_value>A[KS]IA[A-Z0-9]{16})(?:$|[^\w+/%&])'
      - '(?i:secret_?access_?key|aws_secret_key)\\?["'']?\s*[:= ]\s*\\?["'']?(?P<picket_value>[A-Za-z0-9+/]{40})(?:$|[^\w+/(])'
      - '(?:(?i:aws_session_token)|"SessionToken)\\?["'']?\s*[:=]\s*\\?["'']?(?P<picket_value>[A-Za-z0-9+/]{100,}=*)'
  condition: secret
action: redact
replace: '[REDACTED:aws_key]'
