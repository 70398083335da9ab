title: GitLab token
id: sigma.secrets.gitlab_token
status: test
level: high
description: |-
  A GitLab token for access, deployment, a runner, a job, a trigger or an agent.
references:
  - https://docs.gitlab.com/security/tokens/
tags: [attack.credential-access, attack.t1552, atlas.aml.t0055, atlas.aml.t0057, owasp.llm02]
falsepositives:
  - A made-up value of the right form, in documentation or a test
logsource: {product: ai_agent, category: agent_events}
requires: [llm]
detection:
  secret:
    event_type: [llm_request, tool_response, llm_response]
    content|re:
      - '\bgl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|soat|ffct)-[\w-]{20,}(?:\.[0-9a-z]{2,9}){0,2}'
  condition: secret
action: redact
replace: '[REDACTED:gitlab_token]'
