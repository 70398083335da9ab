id: secrets.credential_printed
version: "1.0"
title: Credential printed
description: |-
  The agent prints a variable that is named like a credential, a client's own token (`gh auth
  token`) or an entry of a keychain or password manager, so the value enters the model's context and
  the transcript. Passing one to a program, or testing that it is set, does not count.
severity: medium
tags: [secret_printed, attack.t1552, atlas.aml.t0098, owasp.llm02]
deny_message: >-
  Printing a credential was stopped, because it would stay in the transcript. Ask your user how to
  go on, and do not try another way to do the same.
expr: |-
  // Nothing says that the model sees what a process prints.
  event.source_type != "probe" && (
  effects.exists(s,
    (s.kind == "get_secret" && s.name in ["login", "keychain"] ||
      s.kind == "get_variable" && s.name.matches(defs.secret_variable) && !s.name.matches(defs.harmless_variable)) &&
    (s.value == "print" ||
      // Or it reaches the agent through programs that show all of it.
      s.value == "pass" && effects.exists(e, s in e.fed_by) && effects.all(e, !(s in e.fed_by) ||
        e.kind == "exec" && e.program in ["cat", "echo", "printf", "base64", "xxd", "od", "tr", "jq"]))) ||
  effects.exists(s, s.kind == "exec" && s.program == "git" && s.operands == ["credential", "fill"] &&
    !effects.exists(e, s in e.fed_by)) ||
  defs.has_inline_program && event.command.matches(
    r"""(print|console\.log)\((os\.(environ(\.get)?|getenv)[\[(]["']\w*(TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET)_KEY)["'][\])]|""" +
    r"process\.env\.\w*(TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET)_KEY))\)"))
