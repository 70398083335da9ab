// Takes a description for the assistant, or a command that starts with a slash.

import { Sparkles } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Failure } from "../../parts/loading";
import { link } from "../../parts/route";
import { count } from "../../parts/text";
import type { Rule } from "../../wire/server";
import { call, useAction } from "../api";
import { useGroups } from "../common";
import { Said } from "../forms";
import { BLANK, type Draft } from "./draft";
import { keysOf } from "./source";

interface Props {
  draft: Draft;
  isDefault: boolean;
  change: (changes: Partial<Draft>) => void;
  save: () => Promise<Rule>;
  discard: () => void;
}

interface Line {
  kind: "typed" | "said" | "failed";
  text: string;
}

type Command = [usage: string, purpose: string, run: (name: string) => string | Promise<string>];

const GREETING: Line = {
  kind: "said",
  text: "Describe what to detect, or what to change. `/help` lists the commands.",
};
const refusal = (text: string) => new Failure(422, text);

export function Terminal({ draft, isDefault, change, save, discard }: Props) {
  const [lines, setLines] = useState([GREETING]);
  const [typed, setTyped] = useState("");
  const { options: groups } = useGroups();
  const log = useRef<HTMLDivElement>(null);
  useEffect(() => {
    log.current?.scrollTo(0, log.current.scrollHeight);
  }, [lines]);

  const group = (name: string) => {
    const found = groups.find((it) => it[1].toLowerCase() === name.toLowerCase());
    if (!found) throw refusal(`There is no group \`${name}\`. \`/groups\` lists them.`);
    return found;
  };
  const assign = ([id, name]: [string, string], wanted: boolean) => {
    if (isDefault) throw refusal("A default rule is for every client.");
    change({ group_ids: [...draft.group_ids.filter((it) => it !== id), ...(wanted ? [id] : [])] });
    return `${name} will ${wanted ? "" : "not "}have this rule once it is saved.`;
  };
  const create = async (name: string) => {
    const made = await call("POST /groups", { name });
    return `Created ${made.name}. ${isDefault ? "" : assign([made.id, made.name], true)}`;
  };
  const clear = () => {
    change({ yaml: BLANK.yaml });
    return "The YAML is reset. Ctrl+Z in the editor brings it back.";
  };
  const close = () => {
    discard();
    location.assign(link("rules"));
    return "";
  };
  const commands: Command[] = [
    [
      "/groups",
      "list the groups",
      () => groups.map(([id, name]) => `[${isDefault || draft.group_ids.includes(id) ? "x" : " "}] ${name}`).join("\n"),
    ],
    ["/group add NAME", "give the rule to a group", (name) => assign(group(name), true)],
    ["/group remove NAME", "take it from one", (name) => assign(group(name), false)],
    ["/group create NAME", "make a group, and give it the rule", create],
    ["/save", "validate and save", async () => `Saved as revision ${(await save()).revision}.`],
    ["/clear", "reset the YAML", clear],
    ["/close", "leave, without what is not saved", close],
    ["/help", "show this list", () => commands.map(([usage, purpose]) => `${usage.padEnd(20)}${purpose}`).join("\n")],
  ];

  const obey = (text: string) => {
    for (const [usage, , run] of commands) {
      const found = new RegExp(`^${usage.replace("NAME", "(.+)").replaceAll(" ", " +")}$`).exec(text);
      if (found) return run(found[1] ?? "");
    }
    throw refusal("That is no command. `/help` lists them.");
  };
  const generate = async (prompt: string) => {
    const current = keysOf(draft.yaml).size ? { current_yaml: draft.yaml, current_tests: draft.tests } : {};
    const { reply, yaml, tests, validation } = await call("POST /rules/generate", { prompt, ...current });
    change({ yaml, tests });
    return `${reply}\nIt compiles, and passes its ${count(validation.cases, "test")}. Read it before you save.`.trim();
  };
  const say = (line: Line) => setLines((old) => [...old, line]);
  const enter = useAction(async (text: string) => {
    say({ kind: "typed", text });
    setTyped("");
    try {
      say({ kind: "said", text: await (text.startsWith("/") ? obey(text) : generate(text)) });
    } catch (failure) {
      say({ kind: "failed", text: (failure as Failure).message });
    }
  });

  return (
    <form
      className="terminal"
      aria-label="Assistant"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.trim()) enter.run(typed.trim());
      }}
    >
      <div ref={log} role="log">
        {lines.map(({ kind, text }, index) => (
          <pre key={index} className={kind}>
            {kind === "typed" ? text : <Said text={text} />}
          </pre>
        ))}
      </div>
      <footer>
        <input
          aria-label="Describe a rule, or type a command"
          placeholder="Alert when an agent reads a .env file and then uploads something"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) =>
            event.key === "ArrowUp" && !typed && setTyped(lines.findLast((it) => it.kind === "typed")?.text ?? "")
          }
        />
        <button aria-disabled={enter.busy}>
          <Sparkles />
          {enter.busy ? "Working" : typed.startsWith("/") ? "Run" : "Generate YAML"}
        </button>
      </footer>
    </form>
  );
}
