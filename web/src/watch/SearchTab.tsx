// Searches the commands, paths and addresses in the sessions' logs.

import { Search, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Badge, Empty, Marked, Notices, SearchBox } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import { count, sessionKey } from "../parts/text";
import { Ago } from "../parts/Time";
import { useApi } from "./api";
import { sessionLink } from "./common";

const PAUSE_MS = 250;
const MOST = 100;

export function SearchTab({ params: { q = "" }, set }: Route) {
  const [asked, setAsked] = useState(q.trim());
  useEffect(() => {
    const timer = setTimeout(() => setAsked(q.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [q]);
  const loaded = useApi("search", asked ? { q: asked, topk: String(MOST) } : undefined, false);
  const found = loaded.data;
  return (
    <>
      <Toolbar title="Search">
        <SearchBox label="Search commands, paths and addresses" value={q} onChange={(q) => set({ q })} autoFocus />
        <small role="status">{found && `${found.count < MOST ? "" : "The best "}${count(found.count, "event")}`}</small>
      </Toolbar>
      {asked && <Progress of={loaded} />}
      <Notices texts={found?.gaps ?? []} />
      {!asked && (
        <Empty Icon={Search} title="Search what your agents did">
          <p>
            Find an event by words of its command, its paths, its addresses or its tool. Prompts and results are never
            stored, so they are not searched.
          </p>
          <div className="row">
            {["curl", "git push", "credentials", "install"].map((q) => (
              <a key={q} className="button" href={link("search", { q })}>
                {q}
              </a>
            ))}
          </div>
        </Empty>
      )}
      {found?.count === 0 && (
        <Empty Icon={SearchX} title="No event matches">
          <p>Try fewer words. Secrets are masked in the logs, so they are never found.</p>
        </Empty>
      )}
      {found && found.count > 0 && (
        <ol className="pane hits" aria-label="Results">
          {found.results.map(({ source, session, verdict, text, indexed_at }, index) => (
            <li key={index}>
              <a href={sessionLink(session, source)}>
                <pre>
                  <Marked text={text} query={asked} />
                </pre>
                <small>
                  <Badge word={verdict} />
                  session <code>{sessionKey(session)}</code>
                  <Ago ts={indexed_at} />
                </small>
              </a>
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
