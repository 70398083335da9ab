// Judges one command, or some events, with the draft.

import { useState } from "react";
import { Badge, Choice, Facts, Notices } from "../../parts/basics";
import { KillChain } from "../../parts/KillChain";
import type { Step } from "../../wire/server";
import { call } from "../api";
import { Form, Lines, optionsOf, type Values } from "../forms";
import type { Draft } from "./draft";

/** What is shown of the answer of `picket explain`. */
interface Explanation {
  verdict: string;
  matches: {
    rule_id: string;
    enforceable: boolean;
    script?: {
      ruling: string | null;
      reason: string | null;
      chain: Step[] | null;
      output: string;
      error: string | null;
    };
  }[];
  effects: { kind: string; path?: string; url?: string; host?: string; program?: string }[];
  diagnostics: string[];
  redacted?: string;
}

const SAMPLES = {
  command: { label: "Command", placeholder: "npm publish --access public", hint: "It is only parsed, and never run." },
  events: {
    label: "Events",
    placeholder: '{"event_type": "file.read", "file_path": "/app/.env"}',
    hint: "One on each line, in JSON. The last is judged, with the others as its history.",
  },
};

export function Trial({ draft: { yaml, mode } }: { draft: Draft }) {
  const [kind, setKind] = useState<keyof typeof SAMPLES>("command");
  const [last, setLast] = useState<{ answer: Explanation; of: string }>();
  const run = async (form: Values) => {
    setLast(undefined);
    const answer: unknown = await call("POST /rules/try", { yaml, mode, [kind]: form.text("sample") });
    setLast({ answer: answer as Explanation, of: yaml + mode });
  };
  return (
    <>
      <Form submit="Try it" onSubmit={run}>
        <Choice
          label="Sample"
          value={kind}
          onChange={(it) => setKind(it as typeof kind)}
          options={optionsOf(Object.keys(SAMPLES))}
        />
        <Lines key={kind} name="sample" className="code" required {...SAMPLES[kind]} />
      </Form>
      {last && <Result answer={last.answer} isStale={last.of !== yaml + mode} />}
    </>
  );
}

function Result({
  answer: { verdict, matches, effects, diagnostics, redacted },
  isStale,
}: {
  answer: Explanation;
  isStale: boolean;
}) {
  const fired = matches.filter((it) => it.script?.ruling !== "allow");
  return (
    <section className="result" aria-label="Result" aria-busy={isStale}>
      <h2>
        {fired.length ? "The rule matches" : "The rule does not match"} <Badge word={verdict} />
      </h2>
      {isStale && <small>The rule has changed since.</small>}
      <Notices texts={diagnostics} />
      {fired.some((it) => !it.enforceable) && <p>A hook could not stop this action, so it would only be reported.</p>}
      {matches.map(
        ({ rule_id, script }) =>
          script && (
            <div key={rule_id} className="result">
              <Notices tone="red" texts={script.error ? [script.error] : []} />
              {script.reason && <p>{script.reason}</p>}
              {script.output && <pre className="output">{script.output}</pre>}
              {script.chain && <KillChain steps={script.chain} outcome={verdict} linkTo={() => undefined} />}
            </div>
          ),
      )}
      {redacted && <pre className="output">{redacted}</pre>}
      {effects.length > 0 && <h3>Its effects, as rules see them</h3>}
      <Facts facts={effects.map((it) => [it.kind, <code>{it.path || it.url || it.host || it.program}</code>])} />
    </section>
  );
}
