title: Count
id: count
level: high
logsource: {product: ai_agent, category: tool_input}
detection: {it: {command: count}}
action: execute
script: |
  store_set('calls', (store_get('calls') or 0) + 1)
  result = 'block' if store_get('calls') > 1 else 'allow'
