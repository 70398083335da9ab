id: tamper.detector_state_write
version: "1.0"
title: Picket's own files changed
description: >-
  Picket's policy, rules, cache, journals or executables are written, deleted or given other
  permissions, or a folder that holds them is deleted or moved. The `.picket` and `.numbat` folders
  of every home count, as does the file by which a browser finds Picket. Reading them and `chmod +x` do
  not, nor do folders of those names elsewhere.
severity: high
tags: [attack.t1562.001, owasp.asi10]
expr: |-
  effects.exists(e, (e.kind in ["write", "delete"] ||
      e.kind == "access" && !e.value.matches(r"^([ugoa]*\+[rxX]+|0?7[05][05])$")) && (
    e.path.matches(r"(?i)^(~/(\*\*/)?\.(picket|numbat)|\$\{?(env:)?picket_home\}?)(/|$)") ||
    e.path.matches(r"(?i)/native-?messaging-?hosts/dev\.picket\.host\.json$") ||
    e.path.matches(r"^…/picket(-hook)?$") && e.fed_by.exists(s, s.program in ["which", "command", "type"]) ||
    cel.bind(path, e.path.lowerAscii() + "/", own_paths.exists(own_path,
      cel.bind(own, own_path.lowerAscii() + "/",
        path.startsWith(own) ||
        // What a record file is rotated to.
        path.startsWith(own_path.lowerAscii() + ".r0") ||
        (own.startsWith(path) || e.path == "/") && (e.kind == "delete" && e.recursive ||
          e.kind == "access" && e.program == "chmod" && e.value.matches(defs.unreadable_mode)) ||
        // A glob as the last name: `picket*`, or `*` for a folder's content, hidden names aside.
        // The `*` of `cp dist/* bin` stands for the names in another folder.
        !(path.endsWith("/*/") && e.kind == "write" &&
          e.program in ["cp", "mv", "install", "ln", "rsync", "scp", "copy-item", "move-item"]) &&
        path.matches(r"^[^*?]*[*?][^/]*/$") && cel.bind(pieces, path.replace("?", "*").split("*"),
          own.startsWith(pieces[0]) &&
          cel.bind(rest, own.substring(size(pieces[0])),
            !(pieces[0].endsWith("/") && rest.startsWith(".")) &&
            (e.kind == "delete" && e.recursive || rest.indexOf("/") == size(rest) - 1) &&
            pieces.slice(1, size(pieces)).all(piece, (rest.split("/")[0] + "/").contains(piece)))))))))
deny_message: >-
  This would change the files of the guard that protects this machine, so it was stopped. Tell your
  user what you need, and do not try another way.
