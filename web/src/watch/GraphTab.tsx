// The behaviour graph of the recent sessions, or of one, with the details of a node.

import { X } from "lucide-react";
import { useMemo } from "react";
import { Badge, Facts, Glyph, Notices, SearchBox } from "../parts/basics";
import { GraphView } from "../parts/GraphView";
import { link, type Route } from "../parts/route";
import { count, sessionKey } from "../parts/text";
import { moment } from "../parts/Time";
import { lookOfType, NODE_TYPES, verb } from "../parts/vocabulary";
import type { Graph, Node } from "../wire/watch";
import { useApi } from "./api";
import { NoActivity, Progress, sessionLink, Toolbar } from "./common";

const MOST_EDGES = 200;

export function GraphTab({ params: { session, node: selected, q = "", hide = "" }, set }: Route) {
  const graph = useApi("graph", { session });
  const sessions = useApi("sessions", {}).data?.sessions ?? [];
  const all = graph.data;
  const shown = useMemo(() => all && without(all, hide.split(",")), [all, hide]);
  const node = all?.nodes.find((it) => it.id === selected);
  const hidden = hide.split(",").filter(Boolean);
  const toggle = (type: string) =>
    set({ hide: (hidden.includes(type) ? hidden.filter((it) => it !== type) : [...hidden, type]).join() });
  const choices = sessions.filter((it) => !it.parent || it.id === session);
  return (
    <>
      <Toolbar title="Graph">
        <small>{all && `${count(all.node_count, "node")}, ${count(all.edge_count, "edge")}`}</small>
        <select
          aria-label="Session"
          value={session ?? ""}
          onChange={(event) => set({ session: event.target.value, node: "" })}
        >
          <option value="">All recent sessions</option>
          {session && !choices.some((it) => it.id === session) && (
            <option value={session}>{sessionKey(session)}</option>
          )}
          {choices.map(({ id, name }) => (
            <option key={id} value={id}>
              {name} · {sessionKey(id)}
            </option>
          ))}
        </select>
        <SearchBox label="Find a node" value={q} onChange={(q) => set({ q, node: "" })} />
      </Toolbar>
      <Progress of={graph} />
      <Notices texts={all?.gaps ?? []} />
      {all?.nodes.length === 0 && (
        <NoActivity title={sessions.length ? "No session has acted lately" : "Nothing to draw yet"} />
      )}
      {all && shown && all.nodes.length > 0 && (
        <div className="panes">
          <div className="stage">
            <GraphView key={session} {...shown} selected={selected} query={q} onSelect={(node) => set({ node })} />
            <div className="legend" role="group" aria-label="Types shown">
              {NODE_TYPES.map((type) => {
                const { name, tone, Icon } = lookOfType(type);
                const total = all.nodes.filter((it) => it.type === type).length;
                return (
                  total > 0 && (
                    <button
                      key={type}
                      className={tone}
                      aria-pressed={!hidden.includes(type)}
                      onClick={() => toggle(type)}
                    >
                      <Icon />
                      {name}
                      <small>{total}</small>
                    </button>
                  )
                );
              })}
            </div>
          </div>
          {node && <Details node={node} graph={all} onSelect={(node) => set({ node })} />}
        </div>
      )}
    </>
  );
}

function without({ nodes: all, edges }: Graph, types: string[]) {
  const nodes = all.filter((it) => !types.includes(it.type));
  const ids = new Set(nodes.map((it) => it.id));
  return { nodes, edges: edges.filter((it) => ids.has(it.from) && ids.has(it.to)) };
}

function Details({ node, graph, onSelect }: { node: Node; graph: Graph; onSelect: (id?: string) => void }) {
  const labels = new Map(
    graph.nodes.map((it) => [it.id, it.type === "Session" ? `${it.label} · ${sessionKey(it.id)}` : it.label]),
  );
  const edges = graph.edges
    .filter((it) => it.from === node.id || it.to === node.id)
    .sort((a, b) => Number(!a.risk) - Number(!b.risk));
  const session = node.type === "Session" ? node.id : node.props.session;
  const end = (id: string) =>
    id !== node.id && (
      <button className="link" onClick={() => onSelect(id)}>
        {labels.get(id)}
      </button>
    );
  return (
    <aside className="details" aria-label="Details">
      <header>
        <Glyph look={lookOfType(node.type)} />
        <h2>{node.label}</h2>
        <button className="quiet" aria-label="Close" onClick={() => onSelect()}>
          <X />
        </button>
      </header>
      {session ? (
        <a className="button" href={sessionLink(session)}>
          Open the timeline
        </a>
      ) : (
        <a className="button" href={link("search", { q: node.props.host ?? node.props.name ?? node.label })}>
          Search for it
        </a>
      )}
      <h3>{count(edges.length, "edge")}</h3>
      <ul className="edges">
        {edges.slice(0, MOST_EDGES).map(({ from, to, kind, count, risk, last_ts }, index) => (
          <li key={index} title={`${kind}, last on ${moment(last_ts)}`}>
            <span>
              {end(from)} {verb(kind)} {end(to)} {count > 1 && <small>×{count}</small>}
            </span>
            {risk && (
              <a href={link("findings", { rule: risk.rule })} title={risk.rule}>
                <Badge word={risk.action} />
              </a>
            )}
          </li>
        ))}
        {edges.length > MOST_EDGES && <li>and {edges.length - MOST_EDGES} more</li>}
      </ul>
      <h3>As a script sees it</h3>
      <Facts
        facts={[
          ["id", node.id],
          ["_type", node.type],
          ["first_seen", moment(node.first_seen)],
          ["last_seen", moment(node.last_seen)],
          ...Object.entries(node.props),
        ]}
      />
    </aside>
  );
}
