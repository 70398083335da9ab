id: secrets.environment_printed
version: "1.0"
title: Environment printed
description: |-
  The agent prints every variable, or searches them for keys and tokens, so each credential among
  them enters the model's context and the transcript. Searching for other variables, or printing
  names alone, does not count.
severity: medium
tags: [secret_printed, attack.t1552, atlas.aml.t0055, owasp.llm02]
deny_message: >-
  Printing the whole environment was stopped, because its credentials would stay in the transcript.
  Ask your user how to go on, and do not try another way to do the same.
expr: |-
  // Nothing says that the model sees what a process prints.
  event.source_type != "probe" && (
  effects.exists(s, s.kind == "get_variable" && s.name == "*" && (
    s.value == "print" ||
    // Or it reaches the agent through programs that keep the lines with credentials.
    s.value == "pass" && effects.exists(e, s in e.fed_by) && effects.all(e, !(s in e.fed_by) || e.kind == "exec" && (
      e.program in ["cat", "sort", "uniq", "head", "tail", "less", "more", "sort-object", "format-table", "format-list"] ||
      e.program in ["grep", "egrep", "rg"] && !e.has_flag("-q", "-c", "-o") && (e.has_flag("-v") ||
        e.argv.exists(word, word.lowerAscii().matches("key|token|secret|pass|cred|auth|api|aws|openai|anthropic"))))))) ||
  defs.has_inline_program && event.command.matches(r"(print|console\.log)\(" + defs.whole_environment))
