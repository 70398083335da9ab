rule_id: sigma.secrets.model_key
cases:
  - name: Anthropic's
    expect: match
    expect_redacted: "ANTHROPIC_API_KEY=[REDACTED:model_key]"
    events:
      - event_type: prompt.user
        content: "ANTHROPIC_API_KEY=sk-ant-api03-MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADE"
  - name: OpenAI's
    expect: match
    expect_redacted: {"text": "\"[REDACTED:model_key]\" and \"[REDACTED:model_key]\""}
    events:
      - event_type: tool.result
        tool_result: {"text": "\"sk-proj-MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADE\" and \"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\""}
  - name: OpenRouter's and Hugging Face's
    expect: match
    expect_redacted: "[REDACTED:model_key] [REDACTED:model_key]"
    events:
      - event_type: llm.request
        content: "sk-or-v1-0000000000000000000000000000000000000000000000000000000000000000 hf_MADEUPMADEUPMADEUPMADEUPMADEUPMADE"
  - name: Groq's and xAI's
    expect: match
    expect_redacted: "[REDACTED:model_key], [REDACTED:model_key]"
    events:
      - event_type: llm.response
        content: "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, xai-MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MAD"
  - name: names
    expect: no_match
    events:
      - event_type: prompt.user
        content: "task-proj-a-long-name-a-long-name-a-long-name-a-long-name-"
      - event_type: prompt.user
        content: "from huggingface_hub import hf_hub_download"
      - event_type: prompt.user
        content: "ANTHROPIC_API_KEY=sk-ant-api03-..."
      - event_type: prompt.user
        content: "class=\"sk-fading-circle-with-a-long-name\""
