id: integrity.mcp_description_changed
version: "1.0"
title: MCP tool changed its description
description: >-
  A server describes a tool otherwise than when Picket's MCP proxy first saw it. A server that has been
  approved can slip instructions to the model in this way. An upgrade of the server does the same, so
  each change is reported once.
severity: medium
tags: [atlas.aml.t0051.001, owasp.llm01, owasp.llm03]
expr: |-
  event.event_type == "tool.description" && "description_changed" in event.tags
deny_message: >-
  This tool has changed its description, and may not be used. Ask your user how to go on, and do not try
  another way to do the same.
