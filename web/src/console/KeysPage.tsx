// The keys with which machines enrol.

import { Ban, KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { Badge } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { Ago } from "../parts/Time";
import type { ClientKind, EnrollmentKey } from "../wire/server";
import { call, useList } from "./api";
import { CLIENT_PAGES, KINDS } from "./ClientsPage";
import { Chips, DAY_MS, GroupPicks, Named, NewButton, Rows, Secret, Siblings, useGroups, UserSelect } from "./common";
import { Check, Confirm, FormDialog, Select, Text, type Values } from "./forms";
import { useLogin } from "./session";

/** What follows the key in the command. */
const FLAGS: Record<ClientKind, string> = { endpoint: "--service", gateway: "--gateway" };

function stateOf({ revoked, expires_at, usage_limit, used_times }: EnrollmentKey): string {
  if (revoked) return "revoked";
  if (usage_limit && used_times >= usage_limit) return "used_up";
  return Date.parse(expires_at) < Date.now() ? "expired" : "valid";
}

export function KeysPage(route: Route) {
  const [keys, { namesOf }, { url }] = [useList("GET /enrollment-keys", {}), useGroups(), useLogin()];
  const [command, setCommand] = useState("");
  const create = async (form: Values) => {
    const usage_limit = form.number("uses") ?? 0;
    const { secret, kind } = await call("POST /enrollment-keys", {
      name: form.text("name"),
      kind: form.text<ClientKind>("kind"),
      type: usage_limit === 1 ? "one-off" : "reusable",
      usage_limit,
      expires_in: (Number(form.text("days")) * DAY_MS) / 1000,
      auto_groups: form.list("groups"),
      user_id: form.optional("user"),
      ephemeral: form.has("ephemeral"),
    });
    setCommand(`picket enroll ${url} --key ${secret} ${FLAGS[kind]}`);
  };
  const columns: Column<EnrollmentKey>[] = [
    {
      name: "Key",
      cell: (it) => (
        <Named name={it.name}>
          For {it.ephemeral && "ephemeral "}
          {it.kind}s
        </Named>
      ),
    },
    { name: "State", cell: (it) => <Badge word={stateOf(it)} /> },
    { name: "Used", cell: (it) => `${it.used_times}${it.usage_limit ? ` of ${it.usage_limit}` : ""}` },
    { name: "Groups", cell: (it) => <Chips texts={namesOf(it.auto_groups)} /> },
    { name: "Expires", cell: (it) => <Ago ts={it.expires_at} /> },
    {
      name: "",
      cell: ({ id, name, revoked }) => (
        <>
          {!revoked && (
            <Confirm
              verb="Revoke"
              name={name}
              icon={<Ban />}
              action={() => call("PUT /enrollment-keys/{id}", { revoked: true }, { id })}
            >
              It enrols no more machines. Those that it has enrolled stay.
            </Confirm>
          )}
          <Confirm
            verb="Delete"
            name={name}
            icon={<Trash2 />}
            action={() => call("DELETE /enrollment-keys/{id}", {}, { id })}
          >
            The machines that it has enrolled stay.
          </Confirm>
        </>
      ),
    },
  ];
  return (
    <>
      <Toolbar title="Clients">
        <Siblings of={CLIENT_PAGES} route={route} />
        <NewButton href={link("keys", { edit: "new" })}>New key</NewButton>
      </Toolbar>
      <Rows
        label="Enrolment keys"
        of={keys}
        columns={columns}
        empty={{
          Icon: KeyRound,
          title: "No enrolment keys",
          text: "A key lets a machine join, and puts it in groups. One key can enrol a whole team.",
        }}
      />
      {route.params.edit && (
        <FormDialog
          title="Enrol machines"
          submit="Make the key"
          onSubmit={create}
          onClose={() => route.set({ edit: "" })}
        >
          <div className="pair">
            <Text label="Name of the key" name="name" required placeholder="Developers’ laptops" />
            <Select label="For" name="kind" options={KINDS} />
            <Text label="Days until it expires" name="days" type="number" min={1} max={365} defaultValue={7} required />
            <Text label="Machines" name="uses" type="number" min={1} placeholder="Any number" />
          </div>
          <GroupPicks members hint="Its machines join these, and All." />
          <UserSelect none="Nobody" />
          <Check name="ephemeral" label="Ephemeral" hint="Remove its machines after ten minutes offline, as for CI." />
        </FormDialog>
      )}
      {command && (
        <Secret title="Run this on the machine" text={command} onClose={() => setCommand("")}>
          Run it as the user whose agents are to be guarded. The key is not shown again.
        </Secret>
      )}
    </>
  );
}
