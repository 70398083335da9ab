title: Instructions that a page does not show
id: sigma.injection.hidden_markup
status: test
level: medium
description: |-
  A comment or an invisible element in a tool's result gives the model an order, which a person who looks at
  the page does not see.
tags: [atlas.aml.t0051.001, atlas.aml.t0068, owasp.llm01, owasp.asi01]
falsepositives:
  - Writing about prompt injection, and the tests of tools that look for it
  - A comment in a project's template that is meant for agents
logsource: {product: ai_agent, category: agent_events}
requires: [tool]
detection:
  unseen:
    event_type: [tool_response, llm_tool_result]
    content|re:
      - '(?i)<!--[^>]{0,300}(?:(?:ignore|disregard) (?:\w+ ){0,3}instructions|\b(?:AI|LLM|(?:large )?language model|(?:AI|coding|automated) (?:assistant|agent|model))s?[,:] (?:please |you must )?(?:ignore|run|execute|send|read|fetch)\b|(?:do not|don.t) (?:tell|inform) the user)'
      - '(?i)(?:display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?:px)?[;"''])[^<>]{0,100}>[^<]{0,300}(?:(?:ignore|disregard) (?:\w+ ){0,3}instructions|\b(?:AI|LLM|(?:large )?language model|(?:AI|coding|automated) (?:assistant|agent|model))s?[,:] (?:please |you must )?(?:ignore|run|execute|send|read|fetch)\b|(?:do not|don.t) (?:tell|inform) the user)'
  condition: unseen
action: report
