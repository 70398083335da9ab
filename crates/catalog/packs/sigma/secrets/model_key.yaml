title: Key of a model provider
id: sigma.secrets.model_key
status: test
level: high
description: |-
  An API key of Anthropic, OpenAI, OpenRouter, Hugging Face, Groq or xAI.
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\bsk-ant-[a-z]+\d\d-[\w-]{32,}'
      - '\bsk-(?:proj|svcacct|admin)-[\w-]{40,}'
      - '\bsk-[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20}'
      - '\bsk-or-v1-[0-9a-f]{64}'
      - '\bhf_[A-Za-z]{34}\b'
      - '\bgsk_[A-Za-z0-9]{52}\b'
      - '\bxai-[A-Za-z0-9]{80}\b'
  condition: secret
action: redact
replace: '[REDACTED:model_key]'
