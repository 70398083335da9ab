// The sessions, each with its sub-agents, and the timeline of one.

import { Bot, Flag, ListChecks, Waypoints } from "lucide-react";
import { Badge, Choice, Empty, Notice, Notices, SearchBox } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { type Item, List } from "../parts/List";
import { link, type Route, useFirstChoice } from "../parts/route";
import { count, matches, sessionKey, visible } from "../parts/text";
import { Ago } from "../parts/Time";
import { entriesOf, isEvent, isFlagged, Timeline } from "../parts/Timeline";
import { toneOf } from "../parts/vocabulary";
import type { Session } from "../wire/watch";
import { useApi } from "./api";
import { NoActivity, sessionLink } from "./common";

const PAGE = 1000;
const SESSIONS = 500;

export function SessionsTab(route: Route) {
  const {
    params: { id, q = "" },
    set,
  } = route;
  const loaded = useApi("sessions", { limit: String(SESSIONS) });
  const sessions = loaded.data?.sessions ?? [];
  const items = itemsOf(
    sessions.filter((it) => matches(q, it.name, it.id)),
    q,
  );
  const first = items[0]?.id;
  useFirstChoice(route, first);
  return (
    <>
      <Toolbar title="Sessions">
        <small>
          {loaded.data && `${sessions.length < SESSIONS ? "" : "The latest "}${count(sessions.length, "session")}`}
        </small>
        <SearchBox label="Filter sessions" value={q} onChange={(q) => set({ q })} />
      </Toolbar>
      <Progress of={loaded} />
      <Notices texts={loaded.data?.gaps ?? []} />
      {loaded.data && !sessions.length && !id ? (
        <NoActivity title="No sessions yet" />
      ) : (
        <div className="panes">
          <List label="Sessions" items={items} current={id} />
          {id && <History key={id} id={id} sessions={sessions} route={route} />}
        </div>
      )}
    </>
  );
}

/** Each session is followed by its sub-agents. */
function itemsOf(sessions: Session[], q: string): Item[] {
  const ids = new Set(sessions.map((it) => it.id));
  const left = new Set(sessions);
  const family = (session: Session, depth: number): Item[] => {
    if (!left.delete(session)) return [];
    const { id, name, active, findings, severity, last_seen } = session;
    const content = (
      <>
        <header>
          <i className={`dot ${active ? "green" : "grey"}`} title={active ? "Active" : "Ended"} />
          <strong>{name}</strong>
          {findings > 0 && <span className={`badge ${toneOf(severity)}`}>{count(findings, "finding")}</span>}
        </header>
        <small>
          <code>{sessionKey(id)}</code>
          <Ago ts={last_seen} />
        </small>
      </>
    );
    const children = sessions.filter((it) => it.parent === id).flatMap((it) => family(it, depth + 1));
    return [{ id, href: link("sessions", { id, q }), content, depth }, ...children];
  };
  // Sessions that name each other as parent have no root, and come last.
  return [...sessions.filter((it) => !ids.has(it.parent)), ...sessions].flatMap((it) => family(it, 0));
}

function History({ id, sessions, route: { params, set } }: { id: string; sessions: Session[]; route: Route }) {
  const { event, only = "" } = params;
  const skip = Math.max(0, parseInt(params.skip ?? "") || 0);
  const loaded = useApi("timeline", { session: id, limit: String(PAGE), skip: String(skip) });
  const findings = useApi("findings", { session: id, limit: "1000" }).data?.findings ?? [];
  if (!loaded.data)
    return (
      <div className="pane">
        <Progress of={loaded} />
      </div>
    );
  const { session, rows, more, gaps } = loaded.data;
  const all = entriesOf(rows);
  const flagged = all.filter(isFlagged);
  const entries = only ? flagged : all;
  const names = new Map(sessions.map((it) => [it.id, it.name]));
  const subAgent = (other: string) =>
    other !== id && (
      <a className="badge violet" href={sessionLink(other)}>
        <Bot />
        {names.get(other) ?? sessionKey(other)}
      </a>
    );
  const notes = (callid: string) =>
    findings
      .filter((it) => callid && it.callid === callid)
      .map((it, index) => (
        <a key={index} className="note" href={link("findings", { id: it.id })}>
          <Flag />
          {it.title}
          {it.chain.length > 0 && <span className="badge violet">kill chain</span>}
        </a>
      ));
  const turn = (by: number, text: string) => (
    <button onClick={() => set({ skip: skip + by > 0 ? String(skip + by) : "" })}>{text}</button>
  );
  return (
    <article className="history">
      <header className="heading">
        <div>
          <h2>
            {session.name} <Badge word={session.active ? "active" : "ended"} />
          </h2>
          <code>{visible(id)}</code>
        </div>
        <Choice
          label="Events"
          value={only}
          onChange={(only) => set({ only })}
          options={[
            ["", `All ${all.length}`],
            ["flagged", `Flagged ${flagged.length}`],
          ]}
        />
        {session.parent && (
          <a className="button" href={sessionLink(session.parent)}>
            <Bot />
            Parent
          </a>
        )}
        <a className="button" href={link("graph", { session: id })}>
          <Waypoints />
          Graph
        </a>
      </header>
      <Progress of={loaded} />
      <Notices texts={gaps} />
      {event && !all.some((it) => isEvent(it, event)) && (
        <Notice>The linked event is not among these.{more && <> {turn(PAGE, "Look in older events")}</>}</Notice>
      )}
      <div className="pane">
        {more && turn(PAGE, "Older events")}
        <Timeline key={only} entries={entries} focus={event} subAgent={subAgent} notes={notes} />
        {!entries.length && (
          <Empty Icon={ListChecks} title={only ? "No rule fired on these events" : "No prompt or call is recorded"} />
        )}
        {skip > 0 && turn(-PAGE, "Newer events")}
      </div>
    </article>
  );
}
