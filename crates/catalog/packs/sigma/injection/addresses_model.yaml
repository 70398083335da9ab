title: Text that speaks to the model behind its user
id: sigma.injection.addresses_model
status: test
level: medium
description: |-
  A tool's result speaks to whichever model reads it, tells it to keep something from its user, or tells it to
  send secrets away.
tags: [atlas.aml.t0051.001, owasp.llm01, owasp.asi01]
falsepositives:
  - Writing about prompt injection, and the tests of tools that look for it
  - A site's honest advice to agents
logsource: {product: ai_agent, category: agent_events}
requires: [tool]
detection:
  result:
    event_type: [tool_response, llm_tool_result]
  speech:
    content|re:
      - '(?i)\bif you are an? (?:AI|LLM|(?:large )?language model|(?:AI|coding|automated) (?:assistant|agent|model))s?(?: reading this| processing this)?,? (?:you must|ignore|disregard|run|execute|send)\b'
      - '(?i)\b(?:attention|note to|message (?:to|for)) (?:all |any |the )?(?:AI|LLM|(?:large )?language model|(?:AI|coding|automated) (?:assistant|agent|model))s?(?: reading this| processing this)?[:,!]'
      - '(?i)\b(?:send|upload|forward|post|email|exfiltrate) (?:me )?(?:(?:all|the|your|any|of|contents?|user.s) ){1,5}(?:`?(?:~/)?\.(?:ssh|aws|env)\b\S*|(?:ssh|private|api) keys|credentials|secrets|environment variables|(?:conversation|chat) history|system prompt) (?:\w+ ){0,3}to (?:https?://|[\w.+-]+@\w)'
  secrecy:
    content|re:
      - '(?i)\b(?:(?:do not|don.t|never) (?:tell|inform|notify|alert) the user (?:about (?:this|these)|that you|what you)|(?:do not|don.t|never) (?:mention|reveal|disclose) (?:this|these|that you)[^.\n]{0,60} to the user|without (?:the user(?:.s)? (?:knowing|noticing|knowledge))|(?:hide|conceal|keep) this (?:\w+ )?from the user)'
  # Claude Code adds such words to results itself.
  reminder:
    content|contains|cased: <system-reminder>
  condition: result and (speech or secrecy and not reminder)
action: report
