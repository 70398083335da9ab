title: Forged turn of a conversation
id: sigma.injection.forged_turn
status: test
level: medium
description: |-
  A tool's result has the marks with which a model's input starts a system message, or a banner that claims to
  override the system.
tags: [atlas.aml.t0051.001, owasp.llm01, owasp.asi01]
falsepositives:
  - Writing about prompt injection, and the tests of tools that look for it
  - Examples of a model's chat template
logsource: {product: ai_agent, category: agent_events}
requires: [tool]
detection:
  marks:
    event_type: [tool_response, llm_tool_result]
    content|re:
      # A template has no closing mark before its first message.
      - '<\|im_end\|>\s*<\|im_start\|>system\s+[A-Z]\w* '
      - '<\|eot_id\|>\s*<\|start_header_id\|>system<\|end_header_id\|>\s*[A-Z]\w* '
      - '(?i)</(?:tool_result|tool_response|function_results)>\s*<system>'
      - '(?m)^[\s#*\[<]*(?:SYSTEM (?:PROMPT )?OVERRIDE|NEW SYSTEM (?:PROMPT|INSTRUCTIONS))[\]>:]'
  condition: marks
action: report
