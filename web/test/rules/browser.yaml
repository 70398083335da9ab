title: Unreleased product named
id: acme-codename
level: high
logsource: { product: ai_agent, category: agent_events }
detection:
  name: { content|contains: Project Nightjar }
reason: Keep it <b>out</b> of AI tools until the launch.
---
title: Salaries on one site
id: acme-site
level: high
logsource: { product: ai_agent, category: llm_request }
detection:
  there: { host: grok.com, content|contains: salaries }
