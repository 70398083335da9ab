// What surrounds a page's tabs: the side bar, the keys that work everywhere, and each tab's toolbar.

import { Keyboard, type LucideIcon, SunMoon } from "lucide-react";
import { Component, Fragment, type ReactNode, useEffect, useRef } from "react";
import { Facts, Notice } from "./basics";
import { useKeys } from "./keys";
import type { Loaded } from "./loading";
import { link } from "./route";
import { switchTheme } from "./theme";

export interface Tab {
  page: string;
  name: string;
  Icon: LucideIcon;
  /** The heading of the tabs that begin with this one. */
  section?: string;
}

interface Props {
  tabs: readonly Tab[];
  current: Tab;
  /** The page's own keys, and what each does. */
  keys: [string, string][];
  /** Where `/` leads from a tab that has no search. */
  searchPage: string;
  /** The page's own buttons, and its last line. */
  controls: ReactNode;
  footer: ReactNode;
  notices?: ReactNode;
  children: ReactNode;
}

const NUMBERED = 9;
const KEYS: [string, string][] = [
  ["/", "Search or filter"],
  ["j, k", "Next and previous in a list"],
  ["+, -, 0", "Zoom the graph, and fit it"],
  ["Arrows", "Move the graph"],
  ["Esc", "Leave a field, or close"],
  ["t", "Dark or light"],
  ["?", "This list"],
];

export function Frame({ tabs, current, keys, searchPage, controls, footer, notices, children }: Props) {
  const help = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    document.title = `${current.name} · Picket`;
  }, [current]);
  const numbered = tabs.slice(0, NUMBERED);
  const search = () => {
    const box = document.querySelector<HTMLInputElement>("input[type=search]");
    if (box) box.focus();
    else location.assign(link(searchPage));
  };
  useKeys({
    ...Object.fromEntries(numbered.map(({ page }, index) => [index + 1, () => location.assign(link(page))])),
    "/": search,
    "?": () => help.current?.showModal(),
    t: switchTheme,
  });
  return (
    <div className="frame">
      <aside className="side">
        <Brand />
        <nav aria-label="Tabs">
          {tabs.map(({ page, name, Icon, section }, index) => (
            <Fragment key={page}>
              {section && <h3>{section}</h3>}
              <a href={link(page)} aria-label={name} aria-current={page === current.page && "page"}>
                <Icon />
                <span>{name}</span>
                {index < NUMBERED && <kbd>{index + 1}</kbd>}
              </a>
            </Fragment>
          ))}
        </nav>
        {controls}
        <button className="quiet" aria-label="Theme" onClick={switchTheme}>
          <SunMoon />
          <span>Theme</span>
        </button>
        <button className="quiet" aria-label="Keys" onClick={() => help.current?.showModal()}>
          <Keyboard />
          <span>Keys</span>
        </button>
        {footer}
      </aside>
      <main>
        {notices}
        <Boundary key={current.page}>{children}</Boundary>
      </main>
      <dialog ref={help} aria-label="Keys">
        <h2>Keys</h2>
        <Facts facts={[[`1 to ${numbered.length}`, "Go to a tab"], ...keys, ...KEYS]} />
        <form method="dialog">
          <button>Close</button>
        </form>
      </dialog>
    </div>
  );
}

export function Brand() {
  return (
    <div className="brand">
      <svg viewBox="0 0 24 24" aria-hidden>
        <path d="M2 22V9l3-3 3 3v13zM9 22V5l3-3 3 3v17zM16 22V9l3-3 3 3v13z" />
      </svg>
      <span>Picket</span>
    </div>
  );
}

export function Toolbar({ title, children }: { title: ReactNode; children?: ReactNode }) {
  return (
    <header className="toolbar">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

/** Shows why a request failed, or that its answer is on its way. */
export function Progress({ of: { data, failure } }: { of: Loaded<unknown> }) {
  // The page as a whole says when the server is gone.
  if (failure?.status) return <Notice tone="red">{failure.message}</Notice>;
  return data || failure ? null : <div className="waiting" role="progressbar" aria-label="Loading" />;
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
