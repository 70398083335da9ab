// A behaviour graph with its legend, and the details of one node.

import { X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { Graph, Node } from "../wire/watch";
import { Badge, Facts, Glyph } from "./basics";
import { GraphView } from "./GraphView";
import type { Route } from "./route";
import { count, sessionKey } from "./text";
import { moment } from "./Time";
import { lookOfType, NODE_TYPES, verb } from "./vocabulary";

interface Props {
  graph: Graph;
  /** It has the parameters `node`, `q` and `hide`. */
  route: Route;
  /** Where a rule's findings are. */
  ruleLink: (rule: string) => string;
  /** What the page offers for a node. */
  more?: (node: Node) => ReactNode;
}

const MOST_EDGES = 200;

export function Explorer({ graph, route: { params, set }, ruleLink, more }: Props) {
  const { node: selected, q = "", hide = "" } = params;
  const shown = useMemo(() => without(graph, hide.split(",")), [graph, hide]);
  const node = graph.nodes.find((it) => it.id === selected);
  const hidden = hide.split(",").filter(Boolean);
  const toggle = (type: string) =>
    set({ hide: (hidden.includes(type) ? hidden.filter((it) => it !== type) : [...hidden, type]).join() });
  return (
    <div className="panes">
      <div className="stage">
        <GraphView {...shown} selected={selected} query={q} onSelect={(node) => set({ node })} />
        <div className="legend" role="group" aria-label="Types shown">
          {NODE_TYPES.map((type) => {
            const { name, tone, Icon } = lookOfType(type);
            const total = graph.nodes.filter((it) => it.type === type).length;
            return (
              total > 0 && (
                <button key={type} className={tone} aria-pressed={!hidden.includes(type)} onClick={() => toggle(type)}>
                  <Icon />
                  {name}
                  <small>{total}</small>
                </button>
              )
            );
          })}
        </div>
      </div>
      {node && <Details node={node} graph={graph} ruleLink={ruleLink} more={more} onSelect={(node) => set({ node })} />}
    </div>
  );
}

function without({ nodes: all, edges }: Graph, types: string[]) {
  const nodes = all.filter((it) => !types.includes(it.type));
  const ids = new Set(nodes.map((it) => it.id));
  return { nodes, edges: edges.filter((it) => ids.has(it.from) && ids.has(it.to)) };
}

function Details({
  node,
  graph,
  ruleLink,
  more,
  onSelect,
}: Omit<Props, "route"> & { node: Node; onSelect: (id?: string) => void }) {
  const labels = new Map(
    graph.nodes.map((it) => [it.id, it.type === "Session" ? `${it.label} · ${sessionKey(it.id)}` : it.label]),
  );
  const edges = graph.edges
    .filter((it) => it.from === node.id || it.to === node.id)
    .sort((a, b) => Number(!a.risk) - Number(!b.risk));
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
      {more?.(node)}
      <h3>{count(edges.length, "edge")}</h3>
      <ul className="edges">
        {edges.slice(0, MOST_EDGES).map(({ from, to, kind, count, risk, last_ts }, index) => (
          <li key={index} title={`${kind}, last on ${moment(last_ts)}`}>
            <span>
              {end(from)} {verb(kind)} {end(to)} {count > 1 && <small>×{count}</small>}
            </span>
            {risk && (
              <a href={ruleLink(risk.rule)} title={risk.rule}>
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
