rule_id: sigma.secrets.private_key
cases:
  - name: OpenSSH's
    expect: match
    expect_redacted: "Why is this refused?\n[REDACTED:private_key]\nThanks."
    events:
      - event_type: prompt.user
        content: "Why is this refused?\n-----BEGIN OPENSSH PRIVATE KEY-----\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\nMADEUP==\n-----END OPENSSH PRIVATE KEY-----\nThanks."
  - name: with numbered lines
    expect: match
    expect_redacted: {"text": "     1→[REDACTED:private_key]\n"}
    events:
      - event_type: tool.result
        tool_result: {"text": "     1→-----BEGIN EC PRIVATE KEY-----\n     2→MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\n     3→MADEUP==\n     4→-----END EC PRIVATE KEY-----\n"}
  - name: in a service account's JSON
    expect: match
    expect_redacted: "{\"private_key\": \"[REDACTED:private_key]\\n\"}"
    events:
      - event_type: llm.request
        content: "{\"private_key\": \"-----BEGIN PRIVATE KEY-----\\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\\nMADEUP==\\n-----END PRIVATE KEY-----\\n\"}"
  - name: encrypted, and cut short
    expect: match
    expect_redacted: "[REDACTED:private_key]\n... 20 more lines"
    events:
      - event_type: llm.response
        content: "-----BEGIN RSA PRIVATE KEY-----\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,00\r\n\r\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\n... 20 more lines"
  - name: age's
    expect: match
    expect_redacted: "[REDACTED:private_key]"
    events:
      - event_type: prompt.user
        content: "AGE-SECRET-KEY-1MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MA"
  - name: code that looks for one
    expect: no_match
    events:
      - event_type: prompt.user
        content: "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") && pem.ends_with(\"-----END PRIVATE KEY-----\") {"
  - name: what is public
    expect: no_match
    events:
      - event_type: prompt.user
        content: "-----BEGIN PUBLIC KEY-----\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\n-----END PUBLIC KEY-----"
      - event_type: prompt.user
        content: "-----BEGIN CERTIFICATE-----\nMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M"
