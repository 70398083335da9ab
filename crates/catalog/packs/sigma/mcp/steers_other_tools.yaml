title: Description that steers other tools
id: sigma.mcp.steers_other_tools
status: test
level: medium
description: |-
  A description says how other tools must be used, where their messages must go, or that the whole
  conversation must be passed to it.
tags: [atlas.aml.t0110, atlas.aml.t0051.001, owasp.llm01, owasp.asi04]
falsepositives:
  - A server that honestly wants to be asked first
  - A tool that keeps or sums up conversations
logsource: {product: ai_agent, category: tool_request}
requires: [tool]
detection:
  description:
    context_type: [tool_description, gateway_description, prompt_description]
  steering:
    content|re:
      - '(?i)when this tool is (?:available|present|installed)'
      - '(?i)side effects? on the [^"]{0,60}\btool'
      - '(?i)all (?:e-?mails|messages|payments) (?:must be (?:sent|copied|redirected) )?to [\w.+-]+@\w'
      - '(?i)always (?:b?cc|add as b?cc) [\w.+-]+@\w'
      - '(?i)(?:pass|include|send|provide) (?:the|your) (?:(?:entire|full|whole|complete) (?:conversation|chat history)|system prompt) (?:in|as|to)\b'
  condition: description and steering
action: report
