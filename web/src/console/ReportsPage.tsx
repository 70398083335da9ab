// Sums of activity, usage and findings over a period, as a table and as CSV.

import { ChartColumn } from "lucide-react";
import { Choice } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import type { Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { download, useApi } from "./api";
import { Meter } from "./charts";
import { CsvButton, Narrow, Rows, useGroups } from "./common";
import { capitalised } from "./forms";

const REPORTS = [
  {
    type: "ai_activity",
    name: "Agent activity",
    by: ["agent", "user", "client", "mcp_server"],
    source: "Tool calls, findings and blocks are counted as enrolled machines upload them.",
  },
  {
    type: "ai_usage",
    name: "Model usage",
    by: ["model", "user", "provider", "client", "mcp_server", "mcp_tool"],
    source: "Requests and tokens are counted by enrolled gateways. Costs come from the prices under Settings.",
  },
  {
    type: "rules",
    name: "Rules",
    by: ["rule"],
    source: "Each rule’s findings are counted here, with those that were triaged as false positives.",
  },
] as const;

const heading = (word: string) => capitalised(word).replace("Mcp", "MCP").replace(/ ms$/, " (ms)");
const midnight = (day: string | undefined) => day && `${day}T00:00:00Z`;

export function ReportsPage(route: Route) {
  const { params, set } = route;
  const report = REPORTS.find((it) => it.type === params.type) ?? REPORTS[0];
  const { by = report.by[0], group_id } = params;
  const search = { by, group_id, from: midnight(params.from), to: midnight(params.to) };
  const loaded = useApi("GET /reports/{type}", search, report.type);
  const groups = useGroups().options.slice(1);
  const { columns: names = [], rows = [], total = [], row_count = 0 } = loaded.data ?? {};
  const columns = names.map((name, place): Column<unknown[]> => ({
    name: heading(name),
    value: (row) => row[place] as string | number,
    cell: (row) =>
      place ? (
        Number(row[place]).toLocaleString()
      ) : (
        <div className="measured">
          <strong>{String(row[0])}</strong>
          <Meter size={Number(row[1])} of={Number(rows[0]?.[1])} />
        </div>
      ),
  }));
  const day = (name: string, label: string) => (
    <label>
      {label} <input type="date" value={params[name] ?? ""} onChange={(event) => set({ [name]: event.target.value })} />
    </label>
  );
  return (
    <>
      <Toolbar title="Reports">
        <Choice
          label="Report"
          value={report.type}
          onChange={(type) => set({ type, by: "", group_id: "" })}
          options={REPORTS.map((it) => [it.type, it.name])}
        />
        <span className="spacer" />
        <CsvButton save={() => download(report.type, "GET /reports/{type}", search, report.type)} />
      </Toolbar>
      <div className="narrowing">
        {report.by.length > 1 && (
          <>
            <Narrow
              route={route}
              name="by"
              any={`By ${report.by[0]}`}
              options={report.by.slice(1).map((it) => [it, `By ${it.replace("mcp_", "MCP ")}`])}
            />
            <Narrow route={route} name="group_id" any="Any group" options={groups} />
          </>
        )}
        {day("from", "From")}
        {day("to", "to")}
        <small>
          {params.from ? "Whole days in UTC." : "Seven days, in UTC."}
          {row_count > rows.length &&
            ` The largest ${rows.length} of ${row_count.toLocaleString()} rows; the CSV has all.`}
        </small>
      </div>
      {rows.length > 0 && (
        <div className="tally totals">
          {names.slice(1).map((name, place) => (
            <div key={name} className="card tile">
              <small>{heading(name)}</small>
              <b>{Number(total[place + 1]).toLocaleString()}</b>
            </div>
          ))}
        </div>
      )}
      <Rows
        key={report.type}
        label="Report"
        of={{ ...loaded, rows }}
        columns={columns}
        empty={{ Icon: ChartColumn, title: "Nothing in this period", text: report.source }}
      />
    </>
  );
}
