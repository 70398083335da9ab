rule_id: sigma.secrets.registry_token
cases:
  - name: npm's and PyPI's
    expect: match
    expect_redacted: "_authToken=[REDACTED:registry_token]\npassword = [REDACTED:registry_token]"
    events:
      - event_type: prompt.user
        content: "_authToken=npm_MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0M\npassword = pypi-AgEMADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADEUP0MADE"
  - name: RubyGems' and Docker's
    expect: match
    expect_redacted: {"text": "[REDACTED:registry_token] [REDACTED:registry_token]"}
    events:
      - event_type: tool.result
        tool_result: {"text": "rubygems_000000000000000000000000000000000000000000000000 dckr_pat_MADEUP0MADEUP0MADEUP0MADEUP"}
  - name: npm's variables
    expect: no_match
    events:
      - event_type: prompt.user
        content: "npm_config_user_agent npm_package_dependencies_typescript_eslint_parser"
