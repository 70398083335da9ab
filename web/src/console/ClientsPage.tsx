// The enrolled machines, and the details of one.

import { Laptop, X } from "lucide-react";
import { Badge, Facts, Notice, Notices, SearchBox } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { count } from "../parts/text";
import { Ago, moment } from "../parts/Time";
import { toneOf } from "../parts/vocabulary";
import type { Client } from "../wire/server";
import { call, useApi, useList } from "./api";
import { Chips, GroupPicks, Named, Narrow, Narrowed, NewButton, Rows, Siblings, useGroups, UserSelect } from "./common";
import { Confirm, FormDialog, type Option, optionsOf, Said } from "./forms";
import { useMay } from "./session";

export const CLIENT_PAGES: Option[] = [
  ["clients", "Machines"],
  ["keys", "Enrolment keys"],
];
export const KINDS = optionsOf(["endpoint", "gateway"]);
const HEALTHS = ["healthy", "degraded", "refused", "offline", "revoked"];

export function ClientsPage(route: Route) {
  const { id, q, health, kind, group_id, user_id } = route.params;
  const search = { q, health, kind, group_id, user_id };
  const [clients, groups, may] = [useList("GET /clients", search), useGroups(), useMay("admin")];
  const about = (it: Client) =>
    [it.user_email, it.os, it.kind === "gateway" && "gateway", it.version].filter(Boolean).join(" · ");
  const columns: Column<Client>[] = [
    {
      name: "Client",
      cell: (it) => (
        <Named name={it.hostname || it.id} href={link("clients", { ...route.params, id: it.id })}>
          {about(it)}
        </Named>
      ),
    },
    { name: "Health", cell: (it) => <Badge word={it.health} /> },
    { name: "Bundle", cell: (it) => <Bundle of={it} /> },
    { name: "Agents", cell: (it) => <Agents of={it} /> },
    { name: "Groups", cell: (it) => <Chips texts={groups.namesOf(it.groups)} /> },
    { name: "Last seen", cell: (it) => <Ago ts={it.last_seen} /> },
  ];
  return (
    <>
      <Toolbar title="Clients">
        <Siblings of={may ? CLIENT_PAGES : []} route={route} />
        <SearchBox label="Search host names" value={q ?? ""} onChange={(q) => route.set({ q })} />
        {may && <NewButton href={link("keys", { edit: "new" })}>Enrol a machine</NewButton>}
      </Toolbar>
      <div className="narrowing">
        <Narrow route={route} name="health" any="Any health" options={optionsOf(HEALTHS)} />
        <Narrow route={route} name="kind" any="Any kind" options={KINDS} />
        <Narrow route={route} name="group_id" any="Any group" options={groups.options} />
        <Narrowed route={route} name="user_id" text={clients.rows[0]?.user_email ?? "One user"} />
      </div>
      <div className="panes">
        <Rows
          label="Clients"
          of={clients}
          columns={id ? columns.slice(0, 4) : columns}
          narrowed={Object.values(search).some(Boolean)}
          empty={{
            Icon: Laptop,
            title: "No machine is enrolled",
            text: "Make an enrolment key, and run one command on each machine. It installs the hooks, and keeps the rules up to date.",
          }}
        />
        {id && <Panel key={id} id={id} route={route} />}
      </div>
    </>
  );
}

function Bundle({ of: { bundle_version, is_up_to_date, health } }: { of: Client }) {
  if (!bundle_version) return <span className="faint">None yet</span>;
  return (
    <>
      {bundle_version} {!is_up_to_date && health !== "revoked" && <span className="badge yellow">behind</span>}
    </>
  );
}

function Agents({ of: { agents } }: { of: Client }) {
  if (!agents.length) return <span className="faint">–</span>;
  return (
    <span className="chips">
      {agents.map((it, index) => (
        <span key={index} className={`badge ${toneOf(it.protection)}`} title={it.protection.replace("_", " ")}>
          {it.name}
        </span>
      ))}
    </span>
  );
}

function Panel({ id, route }: { id: string; route: Route }) {
  const loaded = useApi("GET /clients/{id}", {}, id);
  return (
    <aside className="details wide" aria-label="Details">
      <header>
        <h2>
          {loaded.data?.hostname} <Badge word={loaded.data?.health ?? ""} />
        </h2>
        <button className="quiet" aria-label="Close" onClick={() => route.set({ id: "" })}>
          <X />
        </button>
      </header>
      <Progress of={loaded} />
      {loaded.data && <Details client={loaded.data} route={route} />}
    </aside>
  );
}

function Details({ client, route: { params, set } }: { client: Client; route: Route }) {
  const { id, hostname, refusal, problems, agents, rules, modes } = client;
  const [{ namesOf }, may] = [useGroups(), useMay("admin")];
  const running = Object.values(modes ?? {}).filter((it) => it !== "disabled");
  return (
    <>
      {refusal && (
        <Notice tone="red">
          It refused the latest bundle, and kept the last good one: <Said text={refusal} />
        </Notice>
      )}
      <Notices texts={problems} />
      <div className="actions">
        <a className="button" href={link("findings", { client_id: id })}>
          Findings
        </a>
        <a className="button" href={link("sessions", { client_id: id })}>
          Sessions
        </a>
        {may && <button onClick={() => set({ edit: "groups" })}>Groups and user</button>}
      </div>
      <Facts
        facts={[
          ["User", client.user_email],
          ["Groups", <Chips texts={["All", ...namesOf(client.groups)]} />],
          ["Bundle", <Bundle of={client} />],
          [
            "Rules",
            `${count(running.length, "rule")}, ${running.filter((it) => it !== "monitor").length} able to stop an action`,
          ],
          ["Picket", `${client.version} on ${client.os}`],
          ["Kind", client.ephemeral ? `${client.kind}, ephemeral` : client.kind],
          ["Can see", client.capabilities.join(", ")],
          ["Enrolled", moment(client.created_at)],
          ["Last seen", moment(client.last_seen)],
        ]}
      />
      {agents.length > 0 && <h3>Agents</h3>}
      <ul className="edges">
        {agents.map((it, index) => (
          <li key={index}>
            {it.name} <Badge word={it.protection} />
          </li>
        ))}
      </ul>
      {rules.length > 0 && <h3>Custom rules, and any that do not run</h3>}
      <ul className="edges">
        {rules.map(({ id, state, reason, errors, timeouts }, index) => (
          <li key={index}>
            <span>
              <a href={link("rule", { id })}>{id}</a>
              <p>
                {[reason, errors && count(errors, "error"), timeouts && count(timeouts, "timeout")]
                  .filter(Boolean)
                  .join(" · ")}
              </p>
            </span>
            <Badge word={state} />
          </li>
        ))}
      </ul>
      {may && (
        <div className="actions">
          {client.health !== "revoked" && (
            <Confirm verb="Revoke" name={hostname} action={() => call("POST /clients/{id}/revoke", {}, { id })}>
              It can no longer sync or upload, and goes on enforcing the rules that it has.
            </Confirm>
          )}
          <Confirm
            verb="Remove"
            name={hostname}
            action={() => call("DELETE /clients/{id}", {}, { id }).then(() => set({ id: "" }))}
          >
            It leaves this list, and would have to enrol again. Its findings stay.
          </Confirm>
        </div>
      )}
      {params.edit && (
        <FormDialog
          title={hostname}
          submit="Save"
          onClose={() => set({ edit: "" })}
          onSubmit={(form) =>
            call("PUT /clients/{id}", { groups: form.list("groups"), user_id: form.optional("user") }, { id })
          }
        >
          <GroupPicks members chosen={client.groups} />
          <UserSelect
            chosen={client.user_id}
            none="Nobody"
            hint="It is in its user’s groups too, and scripts see them in subject."
          />
        </FormDialog>
      )}
    </>
  );
}
