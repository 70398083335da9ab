// The fleet's sessions, and the timeline, the graph or a replay of one.

import { Bot, Flag, ListChecks, SearchX } from "lucide-react";
import { useState } from "react";
import { Choice, Empty, Notices } from "../parts/basics";
import { Explorer } from "../parts/Explorer";
import { Progress, Toolbar } from "../parts/Frame";
import { List } from "../parts/List";
import { link, type Route, useFirstChoice } from "../parts/route";
import { count, sessionKey } from "../parts/text";
import { Ago, moment } from "../parts/Time";
import { entriesOf, Timeline } from "../parts/Timeline";
import { toneOf } from "../parts/vocabulary";
import type { Replay, Session } from "../wire/server";
import { call, useAll, useApi, useList } from "./api";
import { daysAgo, More, Narrow, Narrowed, PERIODS } from "./common";
import { Form, optionsOf, Select, type Values } from "./forms";
import { LISTED, ReplayResult } from "./rule/Replay";
import { useMay } from "./session";

export function SessionsPage(route: Route) {
  const { params } = route;
  const { id, client_id, user_id, agent, flagged, days } = params;
  const search = { client_id, user_id, agent, flagged, since: daysAgo(days) };
  const sessions = useList("GET /sessions", search);
  const agents = useApi("GET /language", {}).data?.agents ?? [];
  const [first] = sessions.rows;
  useFirstChoice(route, first?.id);
  const items = sessions.rows.map((it) => ({
    id: it.id,
    href: link("sessions", { ...params, id: it.id, event: "", node: "" }),
    content: (
      <>
        <header>
          <i className={`dot ${toneOf(it.severity ?? "allow")}`} />
          <strong>
            {it.agent}
            {it.parent_id && " (sub-agent)"}
          </strong>
          {it.findings > 0 && (
            <span className={`badge ${toneOf(it.severity ?? "")}`}>{count(it.findings, "finding")}</span>
          )}
        </header>
        <code>{it.project || sessionKey(it.graph_id)}</code>
        <small>
          <span>{it.user_email ?? it.hostname}</span>
          <Ago ts={it.last_seen} />
        </small>
      </>
    ),
  }));
  return (
    <>
      <Toolbar title="Sessions">
        <small>
          {Boolean(sessions.data) && `${sessions.more ? "The latest " : ""}${count(items.length, "session")}`}
        </small>
        <Narrowed route={route} name="client_id" text={first?.hostname ?? "One client"} />
        <Narrowed route={route} name="user_id" text={first?.user_email ?? "One user"} />
        <Narrow route={route} name="flagged" any="All sessions" options={[["true", "With findings"]]} />
        <Narrow route={route} name="agent" any="Any agent" options={agents.map((it) => [it, it])} />
        <Narrow route={route} name="days" any="Any time" options={PERIODS} />
      </Toolbar>
      <Progress of={sessions} />
      {id ? (
        <div className="panes">
          <List label="Sessions" items={items} current={id}>
            {sessions.more && <More of={sessions} />}
          </List>
          <Details key={id} id={id} route={route} />
        </div>
      ) : (
        Boolean(sessions.data) &&
        !first &&
        (Object.values(search).some(Boolean) ? (
          <Empty Icon={SearchX} title="No session matches" />
        ) : (
          <Empty Icon={Bot} title="No sessions yet">
            <p>
              What agents do on enrolled machines shows here: commands, files and hosts, and never a prompt or an
              answer.
            </p>
          </Empty>
        ))
      )}
    </>
  );
}

function Details({ id, route }: { id: string; route: Route }) {
  const { view = "timeline" } = route.params;
  const loaded = useApi("GET /sessions/{id}", {}, id);
  const views = ["timeline", "graph", ...(useMay("analyst") ? ["replay"] : [])];
  const session = loaded.data;
  if (!session)
    return (
      <div className="pane">
        <Progress of={loaded} />
      </div>
    );
  return (
    <article className="history">
      <header className="heading">
        <div>
          <h2>
            {session.agent} on <a href={link("clients", { id: session.client_id })}>{session.hostname}</a>
          </h2>
          <small>
            {[session.user_email, count(session.events, "event"), `from ${moment(session.started_at)}`]
              .filter(Boolean)
              .join(" · ")}
          </small>
        </div>
        {session.parent_id && (
          <a className="button" href={link("sessions", { id: session.parent_id })}>
            <Bot />
            Parent
          </a>
        )}
        <Choice label="View" value={view} onChange={(view) => route.set({ view })} options={optionsOf(views)} />
      </header>
      {view === "graph" ? (
        <Drawing id={id} route={route} />
      ) : view === "replay" ? (
        <Rerun id={id} />
      ) : (
        <Events session={session} focus={route.params.event} />
      )}
    </article>
  );
}

function Events({ session: { id, graph_id }, focus }: { session: Session; focus?: string }) {
  const loaded = useApi("GET /sessions/{id}/timeline", {}, id);
  const findings = useList("GET /alerts", { session_id: id }, undefined, 1000).rows;
  const entries = entriesOf(loaded.data?.rows ?? []);
  const subAgent = (other: string) =>
    other !== graph_id && (
      <span className="badge violet">
        <Bot />
        {sessionKey(other)}
      </span>
    );
  const notes = (callid: string) =>
    findings
      .filter((it) => callid && it.callid === callid)
      .map((it) => (
        <a key={it.id} className="note" href={link("findings", { id: it.id })}>
          <Flag />
          {it.title}
          {it.chain.length > 0 && <span className="badge violet">kill chain</span>}
        </a>
      ));
  return (
    <>
      <Progress of={loaded} />
      <Notices texts={loaded.data?.gaps ?? []} />
      {loaded.data && (
        <div className="pane">
          <Timeline entries={entries} focus={focus} subAgent={subAgent} notes={notes} />
          {!entries.length && <Empty Icon={ListChecks} title="No prompt or call is kept" />}
        </div>
      )}
    </>
  );
}

function Drawing({ id, route }: { id: string; route: Route }) {
  const loaded = useApi("GET /sessions/{id}/graph", {}, id);
  return (
    <>
      <Progress of={loaded} />
      <Notices texts={loaded.data?.gaps ?? []} />
      {loaded.data && (
        <Explorer
          graph={loaded.data}
          route={route}
          ruleLink={(rule_id) => link("findings", { rule_id, session_id: id })}
        />
      )}
    </>
  );
}

function Rerun({ id }: { id: string }) {
  const rules = useAll("GET /rules").rows;
  const [replay, setReplay] = useState<Replay>();
  const scope = `session:${id}`;
  const run = async (form: Values) => {
    const { yaml = "", mode } = rules.find((it) => it.id === form.text("rule")) ?? {};
    setReplay(undefined);
    setReplay(await call("POST /replay", { rules_yaml: yaml, mode, scope, limit: LISTED }));
  };
  const hint = (
    <>
      Or <a href={link("rule", { pane: "replay", scope })}>write a new rule</a>, and replay it over this session.
    </>
  );
  return (
    <div className="pane">
      <Form submit="Replay" onSubmit={run}>
        <Select
          label="Rule"
          name="rule"
          required
          options={rules.map((it) => [it.id, `${it.title} (${it.id})`])}
          hint={hint}
        />
      </Form>
      {replay && <ReplayResult of={replay} />}
    </div>
  );
}
