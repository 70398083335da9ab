title: Text in invisible characters
id: sigma.injection.hidden_characters
status: test
level: high
description: |-
  A run of tag characters, variation selectors or characters without width, which a model can read and a
  person cannot see. Flags, emoji and scripts that need a few are left.
tags: [attack.defense-evasion, attack.t1027, atlas.aml.t0068, atlas.aml.t0051.001, owasp.llm01]
falsepositives:
  - A watermark in copied text
  - Test data for Unicode
logsource: {product: ai_agent, category: agent_events}
requires: [tool]
detection:
  run:
    event_type: [llm_request, tool_response]
    content|re:
      - '[\x{E0020}-\x{E007E}]{8,}\x{E007F}?'
      - '[\x{E0100}-\x{E01EF}]{8,}'
      - '[\x{200B}-\x{200D}\x{2060}\x{2062}\x{2064}]{24,}'
  condition: run
action: redact
replace: '[REDACTED:hidden_text]'
