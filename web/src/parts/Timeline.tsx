// Draws what a session and its sub-agents did, one entry for each event; start at `entriesOf`.

import { Fragment, type ReactNode, useEffect, useRef } from "react";
import type { Row } from "../wire/watch";
import { Badge, Glyph } from "./basics";
import { clock, day, duration, moment } from "./Time";
import { lookOfId, toneOf, verb, verdictRank } from "./vocabulary";
import "./Timeline.css";

/** An event: the row that says what it is, and those that say what it would do. */
export interface Entry {
  key: string;
  lead: Row;
  effects: Row[];
  /** The result of a call, if nothing else is to be said of it. */
  result?: Row;
}

const MOST_EFFECTS = 12;
const TITLES = new Map([
  ["SPAWNED", "Sub-agent started:"],
  ["LLM_REQUEST", "Prompt to"],
  ["LLM_RESPONSE", "Answer from"],
  ["TOOL_RESULT", "Result of"],
]);

export const isFlagged = (entry: Entry) => verdictRank(entry.lead.verdict) > 0;

export function entriesOf(rows: Row[]): Entry[] {
  const events = new Map<string, Entry>();
  for (const row of rows) {
    // A sub-agent's start has the id of its first event, and not that event's verdict.
    const starts = row.kind === "SPAWNED";
    const key = [starts, row.session, row.callid, row.ts].join("\n");
    const entry = events.get(key);
    if (entry) entry.effects.push(row);
    else events.set(key, { key, lead: starts ? { ...row, callid: "", verdict: "" } : row, effects: [] });
  }
  const calls = new Map<string, Entry>();
  return [...events.values()].filter((entry) => {
    const { kind, session, target, props } = entry.lead;
    const id = [session, target, props.call_id].join("\n");
    if (kind === "TOOL_CALL") calls.set(id, entry);
    const call = kind === "TOOL_RESULT" && !entry.effects.length && !isFlagged(entry) && calls.get(id);
    if (call) call.result = entry.lead;
    return !call;
  });
}

/** Whether the entry is the event with this id or time. */
export function isEvent({ lead, result }: Entry, event: string | undefined): boolean {
  return lead.kind !== "SPAWNED" && [lead, result].some((row) => row && (row.callid === event || row.ts === event));
}

interface Props {
  entries: Entry[];
  /** The id or the time of the event to scroll to. Without it, that is the newest. */
  focus?: string;
  /** The name of a sub-agent, and nothing for the session itself. */
  subAgent: (session: string) => ReactNode;
  /** What goes below an event, such as its findings. */
  notes: (callid: string) => ReactNode;
}

export function Timeline({ entries, focus, subAgent, notes }: Props) {
  const focused = entries.find((it) => isEvent(it, focus));
  const start = useRef<HTMLLIElement>(null);
  useEffect(() => {
    start.current?.scrollIntoView({ block: "center" });
  }, [focus]);
  // New events are followed, unless the person has scrolled away from the end.
  const newest = focused ? undefined : entries.at(-1)?.key;
  const followed = useRef<HTMLLIElement>(null);
  useEffect(() => {
    const top = followed.current?.getBoundingClientRect().top ?? 0;
    if (newest && top < innerHeight) start.current?.scrollIntoView({ block: "center" });
    followed.current = start.current;
  }, [newest]);
  return (
    <ol className="timeline" aria-label="Timeline">
      {entries.map((entry, index) => {
        const { lead, effects, result } = entry;
        const actor = subAgent(lead.session);
        const shown = effects.filter((it) => !repeats(it, effects));
        const took = Number(result?.props.duration_ms);
        return (
          <Fragment key={entry.key}>
            {day(lead.ts) !== day(entries[index - 1]?.lead.ts ?? "") && <li className="day">{day(lead.ts)}</li>}
            <li
              ref={entry === (focused ?? entries.at(-1)) ? start : null}
              className={`entry ${actor ? "nested" : ""}`}
              aria-current={entry === focused}
            >
              <time title={moment(lead.ts)}>{clock(lead.ts)}</time>
              <Glyph look={lookOfId(lead.target)} />
              <div className={isFlagged(entry) ? `flagged ${toneOf(lead.verdict)}` : ""}>
                <header>
                  <strong>
                    {TITLES.get(lead.kind)} {lead.label}
                  </strong>
                  {lead.kind !== "SPAWNED" && actor}
                  {took > 0 && <small>{duration(took)}</small>}
                  <Badge word={lead.verdict} />
                </header>
                {lead.props.command && <pre>{lead.props.command}</pre>}
                {shown.length > 0 && <Effects rows={shown} />}
                {notes(lead.callid)}
              </div>
            </li>
          </Fragment>
        );
      })}
    </ol>
  );
}

/** A request says all that its connection does. */
function repeats(row: Row, others: Row[]): boolean {
  return row.kind === "CONNECTS" && others.some((it) => it.kind === "HTTP_REQUEST" && it.props.host === row.props.host);
}

function Effects({ rows }: { rows: Row[] }) {
  const list = (rows: Row[]) => (
    <ul className="effects">
      {rows.map(({ kind, props, label, target }, index) => (
        <li key={index} className={lookOfId(target).tone}>
          <b>{verb(kind, props)}</b> {props.old_path && `${props.old_path} → `}
          {label}
          {kind === "HTTP_REQUEST" && props.path}
        </li>
      ))}
    </ul>
  );
  return (
    <>
      {list(rows.slice(0, MOST_EFFECTS))}
      {rows.length > MOST_EFFECTS && (
        <details>
          <summary>{rows.length - MOST_EFFECTS} more</summary>
          {list(rows.slice(MOST_EFFECTS))}
        </details>
      )}
    </>
  );
}
