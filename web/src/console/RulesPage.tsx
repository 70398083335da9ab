// The default and the custom rules, in one table.

import { ListChecks, RotateCcw, Trash2 } from "lucide-react";
import { Badge, SearchBox } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { matches } from "../parts/text";
import { severityRank, toneOf } from "../parts/vocabulary";
import type { Mode, Rule } from "../wire/server";
import { call, useAction, useAll } from "./api";
import { Chips, MODES, Named, Narrow, NewButton, Rows, Siblings, useGroups } from "./common";
import { capitalised, Confirm, type Option, Options, optionsOf, Trouble } from "./forms";
import { useMay } from "./session";

export const RULE_PAGES: Option[] = [
  ["rules", "All rules"],
  ["exceptions", "Exceptions"],
];

export function RulesPage(route: Route) {
  const { q = "", origin, mode, category } = route.params;
  const [rules, filters, { namesOf }, may] = [
    useAll("GET /rules"),
    useAll("GET /filters").rows,
    useGroups(),
    useMay("admin"),
  ];
  const setMode = useAction(({ id, revision }: Rule, mode: Mode) =>
    call("PUT /rules/{id}", { mode }, { id, revision }),
  );
  const users = (rule: Rule) => [
    ...namesOf(rule.group_ids),
    ...filters.filter((it) => rule.filter_ids.includes(it.id)).map((it) => `Filter: ${it.name}`),
  ];
  const columns: Column<Rule>[] = [
    {
      name: "Rule",
      value: (it) => it.title,
      cell: (it) => (
        <Named name={it.title} href={link("rule", { id: it.id })}>
          {it.id}
        </Named>
      ),
    },
    {
      name: "Type",
      value: (it) => it.origin,
      cell: (it) => (
        <span className={`badge ${toneOf(it.origin)}`}>
          {capitalised(it.origin)}
          {it.is_overridden && ", changed"}
        </span>
      ),
    },
    { name: "Category", value: (it) => it.category, cell: (it) => capitalised(it.category) },
    { name: "Severity", value: (it) => severityRank(it.severity), cell: (it) => <Badge word={it.severity} /> },
    {
      name: "Mode",
      value: (it) => it.mode,
      cell: (it) => (
        <select
          className={`mode ${toneOf(it.mode)}`}
          aria-label={`Mode of ${it.id}`}
          disabled={!may}
          value={it.mode}
          onChange={(event) => setMode.run(it, event.target.value as Mode)}
        >
          <Options of={optionsOf(MODES)} />
        </select>
      ),
    },
    {
      name: "Used by",
      cell: (it) => <Chips texts={users(it)} none={it.origin === "default" ? "All clients" : "Nobody yet"} />,
    },
    {
      name: "7 days",
      value: (it) => it.findings,
      cell: (it) =>
        it.findings ? (
          <a href={link("findings", { rule_id: it.id })}>{it.findings.toLocaleString()}</a>
        ) : (
          <span className="faint">0</span>
        ),
    },
    { name: "", cell: (it) => may && <Removal rule={it} /> },
  ];
  const rows = rules.rows.filter(
    (it) =>
      matches(q, it.id, it.title, it.description, ...it.tags) &&
      [origin, mode, category].every((wanted, place) => !wanted || wanted === [it.origin, it.mode, it.category][place]),
  );
  const categories = [...new Set(rules.rows.map((it) => it.category))].filter(Boolean).sort();
  return (
    <>
      <Toolbar title="Rules">
        <Siblings of={RULE_PAGES} route={route} />
        <SearchBox label="Search rules" value={q} onChange={(q) => route.set({ q })} />
        {useMay("analyst") && <NewButton href={link("rule")}>New rule</NewButton>}
      </Toolbar>
      <div className="narrowing">
        <Narrow route={route} name="origin" any="Any type" options={optionsOf(["custom", "default"])} />
        <Narrow route={route} name="category" any="Any category" options={optionsOf(categories)} />
        <Narrow route={route} name="mode" any="Any mode" options={optionsOf(MODES)} />
        <small>{Boolean(rules.data) && `${rows.length} of ${rules.rows.length}`}</small>
      </div>
      <Trouble of={setMode.failure} />
      <Rows
        label="Rules"
        of={{ ...rules, rows }}
        columns={columns}
        narrowed={q || mode || category}
        empty={{
          Icon: ListChecks,
          title: "No custom rules yet",
          text: "Write one, try it on what your agents have done, and give it to a group.",
        }}
      />
    </>
  );
}

/** Deleting a default rule disables it, and restoring it undoes every change. */
export function Removal({ rule, onDone }: { rule: Rule; onDone?: () => void }) {
  const { id, revision, origin, mode, is_overridden } = rule;
  return (
    <>
      {is_overridden && (
        <Confirm
          verb="Restore"
          name={id}
          icon={<RotateCcw />}
          action={() => call("POST /rules/{id}/restore", {}, { id, revision }).then(onDone)}
        >
          Its text and its mode become those that Picket comes with. Your changes stay in its history.
        </Confirm>
      )}
      {(origin === "custom" || mode !== "disabled") && (
        <Confirm
          verb="Delete"
          name={id}
          icon={<Trash2 />}
          action={() => call("DELETE /rules/{id}", {}, { id, revision }).then(onDone)}
        >
          {origin === "custom"
            ? "It is removed for good, with its history and its exceptions. Its findings stay."
            : "A default rule is only disabled. It stays in the table, and you can restore it."}
        </Confirm>
      )}
    </>
  );
}
