// What the console's pages share: their toolbars' controls, their tables, and the choice of groups and users.

import { Download, type LucideIcon, Pencil, Plus, SearchX, X } from "lucide-react";
import type { ReactNode } from "react";
import { Command, Empty } from "../parts/basics";
import { Progress } from "../parts/Frame";
import { useKeys } from "../parts/keys";
import { link, type Route } from "../parts/route";
import { type Column, Table } from "../parts/Table";
import { shorten } from "../parts/text";
import { type Listing, useAction, useAll } from "./api";
import { Dialog, type Option, Options, Picks, Select, Trouble } from "./forms";

export const SEVERITIES = ["critical", "high", "medium", "low", "info"] as const;
export const MODES = ["monitor", "ask", "enforce", "disabled"] as const;
export const PERIODS: Option[] = [
  ["1", "Last 24 hours"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
];
/** The id of the group that everybody is in. */
export const ALL = "all";
export const DAY_MS = 86_400_000;

/** Rounded to the hour, so that the question stays the same from one drawing to the next. */
export function daysAgo(days: string | undefined): string | undefined {
  const time = new Date(new Date().setUTCMinutes(0, 0, 0) - Number(days) * DAY_MS);
  return days && time.getTime() > 0 ? time.toISOString() : undefined;
}

/** The pages of one tab. */
export function Siblings({ of, route }: { of: Option[]; route: Route }) {
  return (
    <nav className="siblings" aria-label="Pages">
      {of.map(([page, name]) => (
        <a key={page} href={link(page)} aria-current={page === route.page && "page"}>
          {name}
        </a>
      ))}
    </nav>
  );
}

/** `n` follows it too. */
export function NewButton({ href, children }: { href: string; children: ReactNode }) {
  useKeys({ n: () => location.assign(href) });
  return (
    <a className="button primary" href={href}>
      <Plus />
      {children}
    </a>
  );
}

export function EditButton({ name, onClick }: { name: string; onClick: () => void }) {
  return (
    <button className="quiet" aria-label={`Edit ${name}`} title="Edit" onClick={onClick}>
      <Pencil />
    </button>
  );
}

export function CsvButton({ save }: { save: () => Promise<void> }) {
  const { run, busy, failure, clear } = useAction(save);
  return (
    <>
      <button aria-disabled={busy} onClick={() => run()}>
        <Download />
        {busy ? "Saving" : "CSV"}
      </button>
      {failure && (
        <Dialog title="The file was not saved" onClose={clear}>
          <Trouble of={failure} />
        </Dialog>
      )}
    </>
  );
}

/** Sets one parameter of the address. `any` is the text for none. */
export function Narrow({ route, name, any, options }: { route: Route; name: string; any: string; options: Option[] }) {
  const value = route.params[name] ?? "";
  return (
    <select
      className={value && "set"}
      aria-label={any}
      value={value}
      onChange={(event) => route.set({ [name]: event.target.value, id: "" })}
    >
      <Options of={[["", any], ...options]} />
    </select>
  );
}

/** A parameter that a link has set, and a click clears. */
export function Narrowed({ route, name, text }: { route: Route; name: string; text: string }) {
  return (
    route.params[name] && (
      <button className="set" title="Clear" onClick={() => route.set({ [name]: "" })}>
        {shorten(text, 36)}
        <X />
      </button>
    )
  );
}

export function More({ of }: { of: Listing<unknown> }) {
  return (
    of.more && (
      <button className="more" onClick={of.more}>
        {of.rows.length ? "Show more" : "Search further"}
      </button>
    )
  );
}

interface RowsProps<Row> {
  label: string;
  of: Listing<Row>;
  columns: Column<Row>[];
  /** Whether a search may be why there are none. */
  narrowed?: unknown;
  empty: { Icon: LucideIcon; title: string; text: ReactNode };
}

export function Rows<Row>({ label, of, columns, narrowed, empty }: RowsProps<Row>) {
  const nothing = narrowed ? (
    <Empty Icon={SearchX} title="Nothing matches" />
  ) : (
    <Empty {...empty}>
      <p>{empty.text}</p>
    </Empty>
  );
  return (
    <div className="pane flush">
      <Progress of={of} />
      {of.rows.length ? (
        <Table label={label} columns={columns} rows={of.rows} idOf={(row) => (row as { id?: string }).id} />
      ) : (
        Boolean(of.data) && nothing
      )}
      <More of={of} />
    </div>
  );
}

/** A table's first cell. */
export function Named({ name, href, children }: { name: string; href?: string; children?: ReactNode }) {
  return (
    <>
      <strong>{href ? <a href={href}>{name}</a> : name}</strong>
      {children && <small>{children}</small>}
    </>
  );
}

export function Chips({ texts, none = "–" }: { texts: string[]; none?: string }) {
  if (!texts.length) return <span className="faint">{none}</span>;
  return (
    <span className="chips">
      {texts.map((text, index) => (
        <span key={index} className="badge grey" title={text}>
          {shorten(text, 28)}
        </span>
      ))}
    </span>
  );
}

export function Secret({
  title,
  text,
  onClose,
  children,
}: {
  title: string;
  text: string;
  onClose: () => void;
  children: ReactNode;
}) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <Command text={text} />
    </Dialog>
  );
}

export function useGroups() {
  const { rows } = useAll("GET /groups");
  const names = new Map(rows.map((it) => [it.id, it.name]));
  return { options: [...names], namesOf: (ids: string[]) => ids.flatMap((id) => names.get(id) ?? []) };
}

/** For `members`, who are in All whatever is chosen, that is left out. */
export function GroupPicks({ chosen, members, hint }: { chosen?: string[]; members?: boolean; hint?: string }) {
  const options = useGroups().options.filter(([id]) => !members || id !== ALL);
  return <Picks label="Groups" name="groups" options={options} chosen={chosen} hint={hint} />;
}

export function UserSelect({ chosen, none, hint }: { chosen?: string | null; none?: string; hint?: string }) {
  const { rows, data } = useAll("GET /users");
  // Until they have come, a form that is sent must keep its user.
  const users: Option[] = data || !chosen ? rows.map((it) => [it.id, it.email]) : [[chosen, "…"]];
  return (
    <Select
      key={String(!data)}
      label="User"
      name="user"
      hint={hint}
      defaultValue={chosen ?? ""}
      options={none ? [["", none], ...users] : users}
    />
  );
}
