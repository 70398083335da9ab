// The groups of clients and users, to which rules are given.

import { Layers, Trash2 } from "lucide-react";
import { SearchBox } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { matches } from "../parts/text";
import type { Group } from "../wire/server";
import { call, useAll } from "./api";
import { ALL, Chips, EditButton, Named, NewButton, Rows } from "./common";
import { Confirm, FormDialog, Text, type Values } from "./forms";
import { useMay } from "./session";

export function GroupsPage({ params: { edit, q = "" }, set }: Route) {
  const [groups, may] = [useAll("GET /groups"), useMay("admin")];
  const group = groups.rows.find((it) => it.id === edit);
  const save = (form: Values) => {
    const terms = { name: form.text("name"), description: form.text("description") };
    return group ? call("PUT /groups/{id}", terms, { id: group.id }) : call("POST /groups", terms);
  };
  const columns: Column<Group>[] = [
    { name: "Group", value: (it) => it.name, cell: (it) => <Named name={it.name}>{it.description}</Named> },
    {
      name: "Clients",
      value: (it) => it.peers_count,
      cell: (it) => <a href={link("clients", { group_id: it.id })}>{it.peers_count.toLocaleString()}</a>,
    },
    { name: "Users", value: (it) => it.users_count, cell: (it) => it.users_count.toLocaleString() },
    { name: "Custom rules", value: (it) => it.rule_ids.length, cell: (it) => <Chips texts={it.rule_ids} /> },
    {
      name: "",
      cell: ({ id, name }) =>
        may &&
        id !== ALL && (
          <>
            <EditButton name={name} onClick={() => set({ edit: id })} />
            <Confirm verb="Delete" name={name} icon={<Trash2 />} action={() => call("DELETE /groups/{id}", {}, { id })}>
              Its clients and users leave it.
            </Confirm>
          </>
        ),
    },
  ];
  const rows = groups.rows.filter((it) => matches(q, it.name, it.description));
  return (
    <>
      <Toolbar title="Groups">
        <small>A client gets the rules of all its groups, and of its user’s.</small>
        <SearchBox label="Search groups" value={q} onChange={(q) => set({ q })} />
        {may && <NewButton href={link("groups", { edit: "new" })}>New group</NewButton>}
      </Toolbar>
      <Rows
        label="Groups"
        of={{ ...groups, rows }}
        columns={columns}
        narrowed={q}
        empty={{ Icon: Layers, title: "No groups", text: "" }}
      />
      {(group || edit === "new") && (
        <FormDialog title={group?.name ?? "New group"} submit="Save" onSubmit={save} onClose={() => set({ edit: "" })}>
          <Text
            label="Name"
            name="name"
            required
            defaultValue={group?.name}
            hint="Clients join it by their enrolment key, their user, or their own page."
          />
          <Text label="Description" name="description" defaultValue={group?.description} />
        </FormDialog>
      )}
    </>
  );
}
