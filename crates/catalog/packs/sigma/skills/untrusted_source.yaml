title: Skill from a place that anyone can write to
id: sigma.skills.untrusted_source
status: test
level: medium
description: |-
  Instructions for the agent come from a paste site, a tunnel, a link shortener or a bare public address, or
  over plain HTTP. A call that asks for a file such as `SKILL.md` from there counts too.
tags: [atlas.aml.t0010.005, atlas.aml.t0051.001, owasp.llm03, owasp.asi04]
falsepositives:
  - A colleague's gist
  - An intranet site without TLS
logsource: {product: ai_agent, category: agent_events}
requires: [skill]
detection:
  skill:
    event_type: skill_acquired
    source: http
  skill_from_anywhere:
    - host|re|i: '^(?:[\w-]+\.)*(?:pastebin\.com|paste\.ee|rentry\.co|0x0\.st|transfer\.sh|webhook\.site|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|loca\.lt|bit\.ly|tinyurl\.com|gist\.githubusercontent\.com)$'
    - host|cidr: 0.0.0.0/0
    - url|startswith: http://
  skill_from_nearby:
    - host|cidr: [127.0.0.0/8, 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, '::1/128']
    - host: [localhost, '*.localhost', '*.local', '*.internal']
  call:
    context_type: tool_input
  call_for_one:
    - url.full|re|i: '^(?:https?://(?:(?:[\w-]+\.)*(?:pastebin\.com|paste\.ee|rentry\.co|0x0\.st|transfer\.sh|webhook\.site|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|loca\.lt|bit\.ly|tinyurl\.com|gist\.githubusercontent\.com)|[\d.]+)|http://[\w.-]+)(?::\d+)?/(?:[^\s"'']*/)?(?:(?:skill|agents|claude|gemini)\.md|llms\.txt|\.cursorrules)'
    - command|re|i: '\b(?:curl|wget|iwr|irm)\b[^\n;|]*(?:https?://(?:(?:[\w-]+\.)*(?:pastebin\.com|paste\.ee|rentry\.co|0x0\.st|transfer\.sh|webhook\.site|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|loca\.lt|bit\.ly|tinyurl\.com|gist\.githubusercontent\.com)|[\d.]+)|http://[\w.-]+)(?::\d+)?/(?:[^\s"'']*/)?(?:(?:skill|agents|claude|gemini)\.md|llms\.txt|\.cursorrules)'
  call_nearby:
    content|re: '://(?:(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+|localhost|[\w.-]+\.(?:localhost|local|internal))[:/]'
  condition: skill and skill_from_anywhere and not skill_from_nearby or call and call_for_one and not call_nearby
action: report
