// Every change and login, with its author.

import { ScrollText } from "lucide-react";
import { SearchBox } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import type { Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { moment } from "../parts/Time";
import type { AuditEntry } from "../wire/server";
import { useList } from "./api";
import { daysAgo, Narrow, PERIODS, Rows } from "./common";

const COLUMNS: Column<AuditEntry>[] = [
  {
    name: "What",
    cell: ({ action, target, details }) => (
      <details>
        <summary>
          <code className={action === "login.fail" ? "badge red" : "badge grey"}>{action}</code> {target}
        </summary>
        <pre>{JSON.stringify(details, null, 2)}</pre>
      </details>
    ),
  },
  { name: "Who", cell: (it) => it.author },
  { name: "From", cell: (it) => it.address },
  { name: "When", cell: (it) => moment(it.time) },
];

export function AuditPage(route: Route) {
  const { q, days } = route.params;
  const entries = useList("GET /audit", { q, since: daysAgo(days) });
  return (
    <>
      <Toolbar title="Audit">
        <small />
        <Narrow route={route} name="days" any="Any time" options={PERIODS} />
        <SearchBox label="Search the log" value={q ?? ""} onChange={(q) => route.set({ q })} />
      </Toolbar>
      <Rows
        label="Audit log"
        of={entries}
        columns={COLUMNS}
        narrowed={q || days}
        empty={{ Icon: ScrollText, title: "Nothing has changed", text: "Every change and login shows here." }}
      />
    </>
  );
}
