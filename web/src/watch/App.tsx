// The page's tabs, and the state of its connection.

import { Bot, Flag, ListChecks, Search, Terminal, Waypoints } from "lucide-react";
import { useState } from "react";
import { Notice } from "../parts/basics";
import { Frame } from "../parts/Frame";
import { useKeys } from "../parts/keys";
import { useRoute } from "../parts/route";
import { useStored } from "../parts/stored";
import { useTheme } from "../parts/theme";
import { Live, useApi } from "./api";
import { ConsoleTab } from "./ConsoleTab";
import { FindingsTab } from "./FindingsTab";
import { Gate } from "./Gate";
import { GraphTab } from "./GraphTab";
import { RulesTab } from "./RulesTab";
import { SearchTab } from "./SearchTab";
import { SessionsTab } from "./SessionsTab";

const TABS = [
  { page: "graph", name: "Graph", Icon: Waypoints, Tab: GraphTab },
  { page: "sessions", name: "Sessions", Icon: Bot, Tab: SessionsTab },
  { page: "findings", name: "Findings", Icon: Flag, Tab: FindingsTab },
  { page: "search", name: "Search", Icon: Search, Tab: SearchTab },
  { page: "rules", name: "Rules", Icon: ListChecks, Tab: RulesTab },
  { page: "console", name: "Console", Icon: Terminal, Tab: ConsoleTab },
] as const;

const KEYS: [string, string][] = [
  ["Ctrl+Enter", "Run the script"],
  ["p", "Pause and resume updates"],
];

/** That of the API which this page knows. */
const VERSION = 1;

export function App() {
  const token = useStored("token");
  useTheme();
  return token ? <Tabs key={token} /> : <Gate refused={false} />;
}

function Tabs() {
  const route = useRoute(TABS[0].page);
  const { data: status, failure } = useApi("status", {});
  const [live, setLive] = useState(true);
  const tab = TABS.find((it) => it.page === route.page) ?? TABS[0];
  useKeys({ p: () => setLive(!live) });
  if (failure?.status === 401) return <Gate refused />;
  const [state, tone] = failure ? ["Offline", "red"] : live ? ["Live", "green"] : ["Paused", "grey"];
  const pause = (
    <button className="quiet" aria-label={state} title="Pause or resume updates" onClick={() => setLive(!live)}>
      <i className={`dot ${tone}`} />
      <span>{state}</span>
    </button>
  );
  const footer = status && <small title={`${status.user} on ${status.device}`}>picket watch {status.version}</small>;
  const notices = (
    <>
      {failure && (
        <Notice tone="red">
          {failure.message} What you see may be old. If it has stopped, run <code>picket watch</code> again; hooks do
          not need it.
        </Notice>
      )}
      {status && status.api_version !== VERSION && (
        <Notice>This page is from another version of Picket. Reload it.</Notice>
      )}
    </>
  );
  return (
    <Frame tabs={TABS} current={tab} keys={KEYS} searchPage="search" controls={pause} footer={footer} notices={notices}>
      <Live value={live}>
        <tab.Tab {...route} />
      </Live>
    </Frame>
  );
}
