// The matches that are recorded and stop nothing.

import { ShieldOff, Trash2 } from "lucide-react";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { Ago } from "../parts/Time";
import type { Exception } from "../wire/server";
import { call, useAll } from "./api";
import { Chips, Named, NewButton, Rows, Siblings, useGroups } from "./common";
import { ExceptionDialog } from "./ExceptionDialog";
import { Confirm } from "./forms";
import { RULE_PAGES } from "./RulesPage";
import { useMay } from "./session";

export function ExceptionsPage(route: Route) {
  const [exceptions, { namesOf }, may] = [useAll("GET /exceptions"), useGroups(), useMay("admin")];
  const columns: Column<Exception>[] = [
    {
      name: "Rule",
      value: (it) => it.rule_id,
      cell: (it) => (
        <Named name={it.rule_id} href={link("rule", { id: it.rule_id })}>
          {it.reason}
          <br />
          <code>{it.when ?? "every match"}</code>
        </Named>
      ),
    },
    {
      name: "Where",
      cell: (it) =>
        it.client_id ? (
          <a href={link("clients", { id: it.client_id })}>One client</a>
        ) : (
          <Chips texts={namesOf(it.group_ids)} />
        ),
    },
    { name: "Ends", value: (it) => it.until ?? "never", cell: (it) => (it.until ? <Ago ts={it.until} /> : "never") },
    { name: "Made by", value: (it) => it.author, cell: (it) => it.author },
    {
      name: "",
      cell: ({ id }) =>
        may && (
          <Confirm
            verb="Remove"
            name="the exception"
            icon={<Trash2 />}
            action={() => call("DELETE /exceptions/{id}", {}, { id })}
          >
            The rule applies in full again.
          </Confirm>
        ),
    },
  ];
  return (
    <>
      <Toolbar title="Rules">
        <Siblings of={RULE_PAGES} route={route} />
        {may && <NewButton href={link("exceptions", { edit: "new" })}>New exception</NewButton>}
      </Toolbar>
      <Rows
        label="Exceptions"
        of={exceptions}
        columns={columns}
        empty={{
          Icon: ShieldOff,
          title: "No exceptions",
          text: "When a rule stops something that is fine, open its finding and make an exception. The rule goes on guarding all else.",
        }}
      />
      {route.params.edit && <ExceptionDialog onClose={() => route.set({ edit: "" })} />}
    </>
  );
}
