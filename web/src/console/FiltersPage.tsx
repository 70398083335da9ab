// Filters, which give rules to some of a group's machines, and models and tools to a gateway's callers.

import { Funnel, Trash2 } from "lucide-react";
import { useState } from "react";
import { Badge } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import type { ClientKind, Filter, Os } from "../wire/server";
import { call, useAll, useApi } from "./api";
import { KINDS } from "./ClientsPage";
import { Chips, EditButton, GroupPicks, Named, NewButton, Rows, useGroups } from "./common";
import { Check, Confirm, FormDialog, Lines, type Option, Picks, Select, Text, type Values } from "./forms";
import { useMay } from "./session";

const SYSTEMS: Option[] = [
  ["linux", "Linux"],
  ["macos", "macOS"],
  ["windows", "Windows"],
];

export function FiltersPage({ params: { edit }, set }: Route) {
  const [filters, { namesOf }, may] = [useAll("GET /filters"), useGroups(), useMay("admin")];
  const filter = filters.rows.find((it) => it.id === edit);
  const columns: Column<Filter>[] = [
    {
      name: "Filter",
      value: (it) => it.name,
      cell: (it) => (
        <Named name={it.name} href={link("filters", { edit: it.id })}>
          {it.description}
        </Named>
      ),
    },
    { name: "State", cell: (it) => <Badge word={it.enabled ? "active" : "disabled"} /> },
    { name: "For", cell: (it) => <Chips texts={[`${it.type}s`, ...it.os, ...it.agents]} /> },
    { name: "Groups", cell: (it) => <Chips texts={namesOf(it.groups)} /> },
    { name: "Rules", cell: (it) => <Chips texts={it.guardrails} /> },
    { name: "Grants", cell: (it) => <Chips texts={[...it.models, ...it.mcp.map((grant) => grant.server_id)]} /> },
    {
      name: "",
      cell: ({ id, name, revision }) =>
        may && (
          <>
            <EditButton name={name} onClick={() => set({ edit: id })} />
            <Confirm
              verb="Delete"
              name={name}
              icon={<Trash2 />}
              action={() => call("DELETE /filters/{id}", {}, { id, revision })}
            >
              Its groups lose the rules and the grants that only it gave them.
            </Confirm>
          </>
        ),
    },
  ];
  return (
    <>
      <Toolbar title="Filters">
        <small />
        {may && <NewButton href={link("filters", { edit: "new" })}>New filter</NewButton>}
      </Toolbar>
      <Rows
        label="Filters"
        of={filters}
        columns={columns}
        empty={{
          Icon: Funnel,
          title: "No filters",
          text: "A filter gives rules to only some systems or agents of a group. At a gateway, it also says which models and tools the group may use.",
        }}
      />
      {(filter || edit === "new") && <Terms key={edit} filter={filter} onClose={() => set({ edit: "" })} />}
    </>
  );
}

function Terms({ filter: latest, onClose }: { filter?: Filter; onClose: () => void }) {
  // The revision must be that of what the fields show.
  const [filter] = useState(latest);
  const [type, setType] = useState(filter?.type ?? "endpoint");
  const rules = useAll("GET /rules").rows.filter((it) => it.origin === "custom");
  const agents = useApi("GET /language", {}).data?.agents ?? [];
  const save = (form: Values) => {
    const grants = form
      .text("mcp")
      .split("\n")
      .map((line) => line.match(/[^\s,]+/g) ?? []);
    const terms = {
      name: form.text("name"),
      description: form.text("description"),
      enabled: form.has("enabled"),
      type,
      groups: form.list("groups"),
      guardrails: form.list("rules"),
      os: form.list<Os>("os"),
      agents: form.list("agents"),
      models: form.words("models"),
      gateways: form.words("gateways"),
      mcp: grants.flatMap(([server_id, ...tools]) => (server_id ? [{ server_id, tools }] : [])),
      limits: { requests_per_minute: form.number("requests"), tokens_per_day: form.number("tokens") },
    };
    return filter
      ? call("PUT /filters/{id}", terms, { id: filter.id, revision: filter.revision })
      : call("POST /filters", terms);
  };
  return (
    <FormDialog
      title={filter?.name ?? "New filter"}
      submit={useMay("admin") ? "Save" : undefined}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="pair">
        <Text label="Name" name="name" required defaultValue={filter?.name} />
        <Select
          label="For"
          options={KINDS}
          value={type}
          onChange={(event) => setType(event.target.value as ClientKind)}
        />
      </div>
      <Text label="Description" name="description" defaultValue={filter?.description} />
      <GroupPicks chosen={filter?.groups} hint={type === "gateway" ? "Those of the callers." : undefined} />
      <Picks
        label="Custom rules"
        name="rules"
        options={rules.map((it) => [it.id, it.title])}
        chosen={filter?.guardrails}
      />
      <Picks label="Systems" name="os" options={SYSTEMS} chosen={filter?.os} hint="With none, any." />
      <Picks
        label="Agents"
        name="agents"
        options={agents.map((it) => [it, it])}
        chosen={filter?.agents}
        hint="With none, any."
      />
      {type === "gateway" && (
        <>
          <Text
            label="Models"
            name="models"
            required
            defaultValue={filter?.models.join(" ")}
            placeholder="anthropic/* openai/gpt-5*"
            hint="Patterns of UPSTREAM/MODEL."
          />
          <Lines
            label="MCP servers"
            name="mcp"
            className="code"
            defaultValue={filter?.mcp.map((it) => [it.server_id, ...(it.tools ?? [])].join(" ")).join("\n")}
            placeholder="github get_* list_*"
            hint="One on each line, with patterns of its tools. With none, all its tools."
          />
          <div className="pair">
            <Text
              label="Requests a minute"
              name="requests"
              type="number"
              min={1}
              defaultValue={filter?.limits.requests_per_minute ?? ""}
              placeholder="No limit"
            />
            <Text
              label="Tokens a day"
              name="tokens"
              type="number"
              min={1}
              defaultValue={filter?.limits.tokens_per_day ?? ""}
              placeholder="No limit"
            />
          </div>
          <Text
            label="Gateways"
            name="gateways"
            defaultValue={filter?.gateways.join(" ")}
            hint="Their host names. With none, all."
          />
        </>
      )}
      <Check label="Enabled" name="enabled" defaultChecked={filter?.enabled ?? true} />
    </FormDialog>
  );
}
