// What the rules found, and the kill chain of one finding.

import { SearchX, ShieldCheck, X } from "lucide-react";
import { Badge, Choice, Command, Empty, Facts, SearchBox } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { KillChain } from "../parts/KillChain";
import { List } from "../parts/List";
import { link, type Route, useFirstChoice } from "../parts/route";
import { count, matches, shorten, visible } from "../parts/text";
import { Ago, moment } from "../parts/Time";
import { toneOf } from "../parts/vocabulary";
import type { Finding } from "../wire/watch";
import { useApi } from "./api";
import { sessionLink, stepLink } from "./common";

export function FindingsTab(route: Route) {
  const { params, set } = route;
  const { id, rule, only = "", q = "", limit = "200" } = params;
  const loaded = useApi("findings", { rule, limit });
  const all = loaded.data?.findings ?? [];
  const findings = all.filter(
    (it) =>
      (!only || it.chain.length) && matches(q, it.title, it.rule_id, it.action, it.agent, it.outcome, it.severity),
  );
  const listed = all.find((it) => it.id === id);
  const older = useApi("findings", id && loaded.data && !listed ? { id } : undefined, false);
  const finding = listed ?? older.data?.findings[0];
  const first = findings[0]?.id;
  useFirstChoice(route, first);
  const items = findings.map((it) => ({
    id: it.id,
    href: link("findings", { ...params, id: it.id }),
    content: (
      <>
        <header>
          <i className={`dot ${toneOf(it.severity)}`} title={it.severity} />
          <strong>{it.title}</strong>
        </header>
        {it.action && <code>{it.action}</code>}
        <small>
          <Badge word={it.outcome} />
          {it.chain.length > 0 && <span className="badge violet">kill chain</span>}
          <Ago ts={it.ts} />
        </small>
      </>
    ),
  }));
  return (
    <>
      <Toolbar title="Findings">
        <small>{loaded.data && `${loaded.data.more ? "The latest " : ""}${count(all.length, "finding")}`}</small>
        {loaded.data?.more && limit !== "1000" && <button onClick={() => set({ limit: "1000" })}>Load older</button>}
        {rule && (
          <button title="Show those of every rule" onClick={() => set({ rule: "" })}>
            Rule {shorten(visible(rule), 24)}
            <X />
          </button>
        )}
        <Choice
          label="Findings"
          value={only}
          onChange={(only) => set({ only, id: "" })}
          options={[
            ["", "All"],
            ["chains", "Kill chains"],
          ]}
        />
        <SearchBox label="Filter findings" value={q} onChange={(q) => set({ q, id: "" })} />
      </Toolbar>
      <Progress of={loaded} />
      {loaded.data && !id && !first && <Nothing filtered={Boolean(q || rule)} chains={Boolean(only)} />}
      {loaded.data && id && (
        <div className="panes">
          <List label="Findings" items={items} current={id} />
          <article className="pane" key={id}>
            {finding ? <Details finding={finding} /> : <Progress of={older} />}
            {older.data && !finding && (
              <Empty Icon={SearchX} title="No such finding">
                <p>The log keeps 30 days, and only what happened on this machine.</p>
              </Empty>
            )}
          </article>
        </div>
      )}
    </>
  );
}

function Nothing({ filtered, chains }: { filtered: boolean; chains: boolean }) {
  if (filtered) return <Empty Icon={SearchX} title="No finding matches" />;
  return (
    <Empty Icon={ShieldCheck} title={chains ? "No kill chains" : "No rule has fired"}>
      <p>
        A finding shows here when a rule matches what an agent does. A scripted rule can add a kill chain: the steps
        that led up to it.
      </p>
      <a className="button" href={link("console")}>
        Try a script
      </a>
    </Empty>
  );
}

function Details({ finding }: { finding: Finding }) {
  const { title, severity, outcome, reason, action, chain, session, rule_id } = finding;
  return (
    <>
      <header className="summary">
        <h2>
          {title} <Badge word={severity} /> <Badge word={outcome} />
        </h2>
        {reason && reason !== title && <p>{reason}</p>}
        {action && <pre>{action}</pre>}
      </header>
      {chain.length > 0 && <KillChain steps={chain} outcome={outcome} linkTo={stepLink} />}
      <Facts
        facts={[
          ["When", moment(finding.ts)],
          ["Outcome", finding.explanation],
          ["Rule", <a href={link("rules", { q: rule_id })}>{visible(rule_id)}</a>],
          ["Session", session && <a href={sessionLink(session, finding.callid)}>{visible(session)}</a>],
          ["Agent", finding.agent],
          ["Event", [finding.event_type, finding.tool].filter(Boolean).join(" · ")],
          ["Project", finding.project],
          ["On a terminal", /^[\w-]+$/.test(finding.id) && <Command text={`picket why ${finding.id}`} />],
        ]}
      />
    </>
  );
}
