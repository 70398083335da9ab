// Starlark for the editor: Python's grammar, with Picket's builtins to complete.

import { completeFromList, ifNotIn } from "@codemirror/autocomplete";
import { localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";

const BUILTINS = [
  "session(id)",
  "lineage(session)",
  "children(session)",
  "sessions(owner, program, agent, active, source, device, since_ns, limit)",
  "programs(agent)",
  "events(kind, session, target, target_sub, callid, since_ns, until_ns, limit)",
  "fs_activity(session, op, pattern)",
  "graph(type)",
  "node(id)",
  "edges(id, dir, kind)",
  "schema()",
  "new_chain(root)",
  "step(edge, stage_id, stage_desc, activity)",
  "store_get(key)",
  "store_set(key, value)",
  "store_delete(key)",
  "store_keys()",
  "store_reset()",
  "store_usage()",
  "re.match(pattern, s)",
  "re.find(pattern, s)",
  "re.find_all(pattern, s, n)",
  "re.split(pattern, s, n)",
  "re.replace(pattern, s, repl)",
  "re.compile(pattern)",
  "json.encode(x)",
  "json.decode(s)",
  "json.indent(s)",
  "print(values)",
];

const completions = BUILTINS.map((it) => ({ label: it.slice(0, it.indexOf("(")), detail: it.slice(it.indexOf("(")) }));

export const starlark = [
  pythonLanguage,
  indentUnit.of("    "),
  pythonLanguage.data.of({ autocomplete: localCompletionSource }),
  pythonLanguage.data.of({ autocomplete: ifNotIn(["String", "Comment"], completeFromList(completions)) }),
];
