rule_id: sigma.secrets.aws_key
cases:
  - name: an id
    expect: match
    expect_redacted: "Use [REDACTED:aws_key] for the upload."
    events:
      - event_type: prompt.user
        content: "Use AKIAMADEUP2MADEUP2MA for the upload."
  - name: a credentials file
    expect: match
    expect_redacted: {"text": "aws_access_key_id = [REDACTED:aws_key]\naws_secret_access_key = [REDACTED:aws_key]\n"}
    events:
      - event_type: tool.result
        tool_result: {"text": "aws_access_key_id = AKIAMADEUP2MADEUP2MA\naws_secret_access_key = MADEUP/MADEUP/MADEUP/MADEUP/MADEUP/MADEU\n"}
  - name: what STS answers
    expect: match
    expect_redacted: "{\"AccessKeyId\": \"[REDACTED:aws_key]\", \"SessionToken\": \"[REDACTED:aws_key]\"}"
    events:
      - event_type: llm.request
        content: "{\"AccessKeyId\": \"ASIAMADEUP2MADEUP2MA\", \"SessionToken\": \"MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\"}"
  - name: a variable
    expect: match
    expect_redacted: "AWS_ACCESS_KEY_ID=[REDACTED:aws_key]"
    events:
      - event_type: llm.response
        content: "AWS_ACCESS_KEY_ID=AKIAMADEUP2MADEUP2MA"
  - name: a presigned link
    expect: no_match
    events:
      - event_type: prompt.user
        content: "https://b.example/k?X-Amz-Credential=AKIAMADEUP2MADEUP2MA%2F20300101%2Fus-east-1&X-Amz-Signature=00"
  - name: code and names
    expect: no_match
    events:
      - event_type: prompt.user
        content: "aws_secret_access_key = os.environ[\"AWS_SECRET_ACCESS_KEY\"]"
      - event_type: prompt.user
        content: "Keys start with AKIA or ASIA."
      - event_type: prompt.user
        content: "AROAMADEUP2MADEUP2MAD"
  - name: a command is not rewritten
    expect: no_match
    events:
      - event_type: command.exec
        command: "echo AKIAMADEUP2MADEUP2MA"
