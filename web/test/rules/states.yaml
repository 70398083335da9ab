title: Package installed
id: acme-install
level: low
logsource: { product: ai_agent, category: tool_input }
detection:
  install: { command|contains: npm install }
action: report
---
title: Script that fails
id: acme-failing
level: medium
logsource: { product: ai_agent, category: tool_input }
detection:
  lint: { command|contains: npm run lint }
action: execute
script: |
  result = meta["absent"]
---
title: Connection of a process
id: acme-skipped
level: high
logsource: { product: ai_agent, category: agent_events }
requires: [connect]
detection:
  any: { host: tunnel.example }
---
title: Pattern that does not compile
id: acme-broken
level: high
logsource: { product: ai_agent, category: tool_input }
detection:
  any: { command|re: "(" }
---
title: Too many sessions at once
id: acme-periodic
level: low
logsource: { product: ai_agent, category: periodic }
detection:
  always: { event_type: periodic }
action: execute
script: |
  result = "report" if len(sessions(active=True)) > 50 else "allow"
