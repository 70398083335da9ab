rule_id: integrity.mcp_description_changed
cases:
  - name: changed since it was first seen
    expect: match
    events:
      - {event_type: tool.description, mcp_server: notes, mcp_tool: add, tags: [description_changed]}
  - name: seen for the first time, or the same as before
    expect: no_match
    events:
      - {event_type: tool.description, mcp_server: notes, mcp_tool: add}
