// Runs a rule over what clients have uploaded, and shows what would have fired.

import { useState } from "react";
import { Badge, Notices } from "../../parts/basics";
import { KillChain } from "../../parts/KillChain";
import { link } from "../../parts/route";
import { count } from "../../parts/text";
import { Ago } from "../../parts/Time";
import type { Replay } from "../../wire/server";
import { call } from "../api";
import { daysAgo, PERIODS, useGroups } from "../common";
import { Form, type Option, Select, type Values } from "../forms";
import type { Draft } from "./draft";

export const LISTED = 200;

/** `scope` is one that a link has chosen. */
export function ReplayPane({ draft: { yaml, mode }, scope }: { draft: Draft; scope?: string }) {
  const [replay, setReplay] = useState<Replay>();
  const groups = useGroups()
    .options.slice(1)
    .map(([id, name]): Option => [`group:${id}`, name]);
  const linked: Option[] = scope
    ? [[scope, scope.startsWith("session:") ? "The chosen session" : "The chosen client"]]
    : [];
  const run = async (form: Values) => {
    setReplay(undefined);
    setReplay(
      await call("POST /replay", {
        rules_yaml: yaml,
        mode,
        scope: form.text("scope"),
        since: daysAgo(form.text("days")),
        limit: LISTED,
      }),
    );
  };
  return (
    <>
      <Form submit="Replay" onSubmit={run}>
        <p>Runs the draft over what agents have done. It changes nothing, and calls nobody.</p>
        <div className="pair">
          <Select label="Over" name="scope" options={[...linked, ["account", "The whole fleet"], ...groups]} />
          <Select label="Period" name="days" options={PERIODS} defaultValue="7" />
        </div>
      </Form>
      {replay && <ReplayResult of={replay} />}
    </>
  );
}

export function ReplayResult({ of: { summary, hits, gaps, failed_rules } }: { of: Replay }) {
  const { events, sessions, blocked, asked, reported, errors, partial, lacks } = summary;
  const unsure = `The rule could not be sure of ${count(partial, "event")}, since it reads what is never uploaded: ${lacks.join(", ")}.`;
  return (
    <section className="result" aria-label="Replay">
      <div className="tally">
        {Object.entries({ blocked, asked, reported }).map(([word, size]) => (
          <div key={word} className="card tile">
            <small>Would be {word}</small>
            <b>{size.toLocaleString()}</b>
          </div>
        ))}
      </div>
      <small>
        Of {count(events, "event")} in {count(sessions, "session")}.
        {hits.length >= LISTED && ` ${LISTED} hits are listed.`}
      </small>
      <Notices texts={[...gaps, ...(partial ? [unsure] : [])]} />
      <Notices
        tone="red"
        texts={errors ? [`The script of ${failed_rules.join(", ")} failed ${count(errors, "time")}.`] : []}
      />
      {hits.map((hit, index) => {
        const timeline = (event?: string) =>
          hit.session_id ? link("sessions", { id: hit.session_id, event }) : undefined;
        return (
          <details key={index} className="hit">
            <summary>
              <Badge word={hit.error ? "error" : hit.verdict} />
              <code>{hit.target_id || hit.kind}</code>
              <small>
                {hit.partial && "partial · "}
                {hit.hostname} · <Ago ts={hit.ts} />
              </small>
            </summary>
            <pre>{[hit.target_id, hit.reason, hit.error, hit.output].filter(Boolean).join("\n")}</pre>
            {hit.chain.length > 0 && (
              <KillChain steps={hit.chain} outcome={hit.verdict} linkTo={(step) => timeline(step.ts)} />
            )}
            {hit.session_id && <a href={timeline()}>Open the session</a>}
          </details>
        );
      })}
    </section>
  );
}
