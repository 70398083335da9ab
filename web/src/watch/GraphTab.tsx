// The behaviour graph of the recent sessions, or of one, with the details of a node.

import { Notices, SearchBox } from "../parts/basics";
import { Explorer } from "../parts/Explorer";
import { Progress, Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import { count, sessionKey } from "../parts/text";
import type { Node } from "../wire/watch";
import { useApi } from "./api";
import { NoActivity, sessionLink } from "./common";

export function GraphTab(route: Route) {
  const {
    params: { session, q = "" },
    set,
  } = route;
  const graph = useApi("graph", { session });
  const sessions = useApi("sessions", {}).data?.sessions ?? [];
  const all = graph.data;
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
      {all && all.nodes.length > 0 && (
        <Explorer key={session} graph={all} route={route} ruleLink={(rule) => link("findings", { rule })} more={more} />
      )}
    </>
  );
}

function more(node: Node) {
  const session = node.type === "Session" ? node.id : node.props.session;
  return session ? (
    <a className="button" href={sessionLink(session)}>
      Open the timeline
    </a>
  ) : (
    <a className="button" href={link("search", { q: node.props.host ?? node.props.name ?? node.label })}>
      Search for it
    </a>
  );
}
