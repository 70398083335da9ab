// YAML for the editor, with the CEL inside it coloured, and the server's names to complete.

import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { yaml, yamlLanguage } from "@codemirror/lang-yaml";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type { Vocabulary } from "../../wire/server";
import { SEVERITIES } from "../common";

const RULE_KEYS =
  "id version title description severity tags enabled enforce deny_message expr sequence level logsource detection action requires script".split(
    " ",
  );

/** What comes before the word that is typed, and the names that fit there. The first that fits counts. */
function places(names: Vocabulary, text: string): [RegExp, readonly string[]][] {
  const variables = (list: string) =>
    [...text.matchAll(new RegExp(`\\b${list}\\.\\w+\\(\\s*(\\w+)`, "g"))].map((it) => it[1]).join("|") || "(?!)";
  const compared = (field: string) => new RegExp(`${field}\\s*(==|!=|in\\s*\\[[^\\]]*|:)\\s*["']?[\\w.-]*$`);
  const sigma: [RegExp, string[]][] = [
    [/\w\|\w*$/, names.sigma_modifiers],
    [/category:\s*\w*$/, names.sigma_categories],
    [/^action:\s*\w*$/, names.sigma_actions],
    [/^requires:.*$/, names.sigma_capabilities],
    [/^\s+(- )?[\w.]*$/, names.sigma_fields],
  ];
  const cel: [RegExp, string[]][] = [
    [compared("\\.kind"), names.effect_kinds],
    [/\bevent\.\w*$/, names.event_fields],
    [/\bdefs\.\w*$/, names.definitions],
    [new RegExp(`\\b(${variables("effects")})\\.\\w*$`), names.effect_fields],
    [new RegExp(`\\b(${variables("shell_commands")})\\.\\w*$`), names.command_fields],
    [/[\w)\]]\.\w*$/, names.methods],
    [/^(\s+|.*expr:\s+)(.*[\s(!])?\w*$/, names.inputs],
  ];
  return [
    [/^\w*$/, RULE_KEYS],
    [/^(severity|level):\s*\w*$/, SEVERITIES],
    [compared("event_type"), names.event_types],
    [compared("source_agent"), names.agents],
    [/^(?!\s|expr:|action:|requires:|logsource:)/, []],
    ...(/^(detection|logsource):/m.test(text) ? sigma : cel),
  ];
}

function complete(names: Vocabulary, { state, pos, explicit }: CompletionContext): CompletionResult | null {
  const before = state.sliceDoc(state.doc.lineAt(pos).from, pos).slice(-200);
  const [, options = []] = places(names, state.doc.toString()).find(([place]) => place.test(before)) ?? [];
  const word = (options.some((it) => /[.-]/.test(it)) ? /[\w.-]*$/ : /\w*$/).exec(before)?.[0] ?? "";
  if (/^\s*#/.test(before) || !(explicit || word || /[.|"]$/.test(before))) return null;
  return { from: pos - word.length, options: options.map((label) => ({ label })) };
}

/** To YAML an expression is one string, so its parts are found by their look. */
const PARTS = new MatchDecorator({
  regexp: /(^\s*#.*)|(r?"(?:[^"\\]|\\.)*")|\b(event|effects|shell_commands|defs)(?=\.\w)|(?<=\.)(\w+)(?=\()/g,
  decoration: ([, comment, text, input]) =>
    comment ? null : Decoration.mark({ class: text ? "cel-text" : input ? "cel-input" : "cel-method" }),
});

class Parts {
  marks: DecorationSet;

  constructor(view: EditorView) {
    this.marks = PARTS.createDeco(view);
  }

  update(update: ViewUpdate) {
    this.marks = PARTS.updateDeco(update, this.marks);
  }
}

/** `names` gives them once they have come. */
export function ruleLanguage(names: () => Promise<Vocabulary>) {
  return [
    yaml(),
    yamlLanguage.data.of({ autocomplete: async (context: CompletionContext) => complete(await names(), context) }),
    ViewPlugin.fromClass(Parts, { decorations: (it) => it.marks }),
    EditorView.theme({
      ".cel-text": { color: "var(--green)" },
      ".cel-input": { color: "var(--orange)" },
      ".cel-method": { color: "var(--blue)" },
    }),
  ];
}
