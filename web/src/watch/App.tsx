// The page's frame: the tabs, the state of the connection, and the keys.

import { Bot, Flag, Keyboard, ListChecks, Search, SunMoon, Terminal, Waypoints } from "lucide-react";
import { Component, type ReactNode, useEffect, useRef, useState } from "react";
import { Facts, Notice } from "../parts/basics";
import { useKeys } from "../parts/keys";
import { link, useRoute } from "../parts/route";
import { useStored } from "../parts/stored";
import { useTheme } from "../parts/theme";
import { VERSION } from "../wire/watch";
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
  ["1 to 6", "Go to a tab"],
  ["/", "Search or filter"],
  ["j, k", "Next and previous in a list"],
  ["+, -, 0", "Zoom the graph, and fit it"],
  ["Arrows", "Move the graph"],
  ["Ctrl+Enter", "Run the script"],
  ["Esc", "Leave a field, or close"],
  ["p", "Pause and resume updates"],
  ["t", "Dark or light"],
  ["?", "This list"],
];

export function App() {
  const token = useStored("token");
  const switchTheme = useTheme();
  return token ? <Frame key={token} switchTheme={switchTheme} /> : <Gate refused={false} />;
}

function Frame({ switchTheme }: { switchTheme: () => void }) {
  const route = useRoute(TABS[0].page);
  const { data: status, failure } = useApi("status", {});
  const [live, setLive] = useState(true);
  const help = useRef<HTMLDialogElement>(null);
  const tab = TABS.find((it) => it.page === route.page) ?? TABS[0];
  useEffect(() => {
    document.title = `${tab.name} · Picket`;
  }, [tab]);
  const search = () => {
    const box = document.querySelector<HTMLInputElement>("input[type=search]");
    if (box) box.focus();
    else location.assign(link("search"));
  };
  useKeys({
    ...Object.fromEntries(TABS.map(({ page }, index) => [index + 1, () => location.assign(link(page))])),
    "/": search,
    "?": () => help.current?.showModal(),
    p: () => setLive(!live),
    t: switchTheme,
  });
  if (failure?.status === 401) return <Gate refused />;
  const [state, tone] = failure ? ["Offline", "red"] : live ? ["Live", "green"] : ["Paused", "grey"];
  return (
    <div className="frame">
      <aside className="side">
        <div className="brand">
          <svg viewBox="0 0 24 24" aria-hidden>
            <path d="M2 22V9l3-3 3 3v13zM9 22V5l3-3 3 3v17zM16 22V9l3-3 3 3v13z" />
          </svg>
          <span>Picket</span>
        </div>
        <nav aria-label="Tabs">
          {TABS.map(({ page, name, Icon }, index) => (
            <a key={page} href={link(page)} aria-label={name} aria-current={page === tab.page && "page"}>
              <Icon />
              <span>{name}</span>
              <kbd>{index + 1}</kbd>
            </a>
          ))}
        </nav>
        <button className="quiet" aria-label={state} title="Pause or resume updates" onClick={() => setLive(!live)}>
          <i className={`dot ${tone}`} />
          <span>{state}</span>
        </button>
        <button className="quiet" aria-label="Theme" onClick={switchTheme}>
          <SunMoon />
          <span>Theme</span>
        </button>
        <button className="quiet" aria-label="Keys" onClick={() => help.current?.showModal()}>
          <Keyboard />
          <span>Keys</span>
        </button>
        <small title={status && `${status.user} on ${status.device}`}>
          {status && `picket watch ${status.version}`}
        </small>
      </aside>
      <main>
        {failure && (
          <Notice tone="red">
            {failure.message} What you see may be old. If it has stopped, run <code>picket watch</code> again; hooks do
            not need it.
          </Notice>
        )}
        {status && status.api_version !== VERSION && (
          <Notice>This page is from another version of Picket. Reload it.</Notice>
        )}
        <Live value={live}>
          <Boundary key={tab.page}>
            <tab.Tab {...route} />
          </Boundary>
        </Live>
      </main>
      <dialog ref={help} aria-label="Keys">
        <h2>Keys</h2>
        <Facts facts={KEYS} />
        <form method="dialog">
          <button>Close</button>
        </form>
      </dialog>
    </div>
  );
}

/** A fault in one tab leaves the others working. */
class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  render() {
    return this.state.fault ? (
      <Notice tone="red">This tab could not be drawn: {this.state.fault}</Notice>
    ) : (
      this.props.children
    );
  }
}
