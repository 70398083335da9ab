// Every rule, with its state and how it has fared. Those in trouble come first.

import { SearchX } from "lucide-react";
import { Badge, Choice, Empty, Notice, Notices, SearchBox } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import { type Column, Table } from "../parts/Table";
import { count, matches, visible } from "../parts/text";
import { Ago } from "../parts/Time";
import { severityRank } from "../parts/vocabulary";
import type { Rule } from "../wire/watch";
import { useApi } from "./api";

const failures = (rule: Rule) => rule.errors + rule.timeouts;
const isFailing = (rule: Rule) => rule.state === "failed" || failures(rule) > 0;

const FILTERS: [id: string, name: string, passes: (rule: Rule) => boolean][] = [
  ["", "All", () => true],
  ["matched", "Matched", (it) => it.matches > 0],
  ["failing", "Failing", isFailing],
  ["skipped", "Skipped", (it) => it.state === "skipped"],
  ["periodic", "Periodic", (it) => it.periodic !== null],
];

const COLUMNS: Column<Rule>[] = [
  { name: "Rule", value: (it) => it.title, cell: (it) => <Name rule={it} /> },
  { name: "Format", value: (it) => it.format, cell: (it) => (it.format === "cel" ? "CEL" : "Sigma") },
  { name: "Severity", value: (it) => severityRank(it.severity), cell: (it) => <Badge word={it.severity} /> },
  { name: "Mode", value: (it) => it.mode, cell: (it) => <Badge word={it.mode} /> },
  { name: "State", value: (it) => it.state, cell: (it) => <Badge word={it.state} /> },
  {
    name: "Matches",
    value: (it) => it.matches,
    cell: (it) =>
      it.matches > 0 && (
        <>
          <a href={link("findings", { rule: it.id })}>{count(it.matches, "finding")}</a>
          <small>
            <Ago ts={it.last_match} />
          </small>
        </>
      ),
  },
  {
    name: "Failures",
    value: failures,
    cell: (it) =>
      failures(it) > 0 && (
        <>
          {it.errors > 0 && <div>{count(it.errors, "error")}</div>}
          {it.timeouts > 0 && <div>{count(it.timeouts, "timeout")}</div>}
          <small>
            <Ago ts={it.last_failure_ts} />
          </small>
        </>
      ),
  },
];

export function RulesTab({ params: { q = "", only = "" }, set }: Route) {
  const loaded = useApi("rules", {});
  const status = useApi("status", {}, false).data;
  const all = loaded.data?.rules ?? [];
  const found = all.filter((it) => matches(q, it.id, it.title, it.format, it.severity, it.mode, it.state));
  const passes = FILTERS.find(([id]) => id === only)?.[2] ?? (() => true);
  const rules = found
    .filter(passes)
    .sort((a, b) => Number(isFailing(b)) - Number(isFailing(a)) || b.matches - a.matches);
  return (
    <>
      <Toolbar title="Rules">
        <small />
        <Choice
          label="Rules"
          value={only}
          onChange={(only) => set({ only })}
          options={FILTERS.map(([id, name, passes]) => [id, `${name} ${found.filter(passes).length}`])}
        />
        <SearchBox label="Filter rules" value={q} onChange={(q) => set({ q })} />
      </Toolbar>
      <Progress of={loaded} />
      <Notices tone="red" texts={loaded.data?.problems ?? []} />
      {status?.runs_periodic_rules === false && (
        <Notice>
          Another <code>picket watch</code> runs the periodic rules, so their runs are not counted here.
        </Notice>
      )}
      {rules.length > 0 && (
        <div className="pane flush">
          <Table label="Rules" columns={COLUMNS} rows={rules} />
        </div>
      )}
      {loaded.data && !rules.length && (
        <Empty Icon={SearchX} title="No rule matches">
          <a className="button" href={link("rules")}>
            Show all rules
          </a>
        </Empty>
      )}
    </>
  );
}

function Name({ rule: { id, title, state, reason, last_failure, periodic } }: { rule: Rule }) {
  return (
    <>
      <strong>{title}</strong>
      <small>
        <code>{visible(id)}</code>
      </small>
      {periodic && (
        <small>
          Every {count(periodic.interval_seconds, "second")}: {count(periodic.runs, "run")}
          {periodic.runs > 0 && (
            <>
              , the last <Ago ts={periodic.last_run} />
            </>
          )}
          {periodic.repeats > 0 && `; ${count(periodic.repeats, "repeated alert")} left out`}
        </small>
      )}
      {reason && <p className={`remark ${state === "failed" ? "red" : "yellow"}`}>{reason}</p>}
      {last_failure && <p className="remark red">{last_failure}</p>}
    </>
  );
}
