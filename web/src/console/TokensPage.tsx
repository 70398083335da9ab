// Tokens for the API and for gateways.

import { KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { Badge } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { Ago } from "../parts/Time";
import type { Role, Scope, Token } from "../wire/server";
import { call, useAll, useList } from "./api";
import { Chips, Named, NewButton, Rows, Secret, Siblings, UserSelect } from "./common";
import { Confirm, FormDialog, optionsOf, Picks, Text, type Values } from "./forms";
import { useLogin, useMay } from "./session";
import { RoleSelect, USER_PAGES } from "./UsersPage";

const SCOPES: Scope[] = ["rules", "fleet", "findings", "users", "audit", "settings", "metrics", "gateway"];

export function TokensPage(route: Route) {
  const [tokens, me, may] = [useList("GET /tokens", {}), useLogin().user, useMay("admin")];
  const emails = new Map(useAll("GET /users").rows.map((it) => [it.id, it.email]));
  const [secret, setSecret] = useState("");
  const create = async (form: Values) => {
    const terms = {
      name: form.text("name"),
      role: form.text<Role>("role"),
      scopes: form.list<Scope>("scopes"),
      expires_in: Number(form.text("days")),
      user_id: form.optional("user"),
    };
    setSecret((await call("POST /tokens", terms)).secret);
  };
  const columns: Column<Token>[] = [
    { name: "Token", cell: (it) => <Named name={it.name}>{emails.get(it.user_id)}</Named> },
    { name: "Role", cell: (it) => <Badge word={it.role} /> },
    { name: "Scopes", cell: (it) => <Chips texts={it.scopes} /> },
    {
      name: "Last used",
      cell: (it) => (it.last_used_at ? <Ago ts={it.last_used_at} /> : <span className="faint">–</span>),
    },
    { name: "Expires", cell: (it) => <Ago ts={it.expires_at} /> },
    {
      name: "",
      cell: ({ id, name }) => (
        <Confirm verb="Delete" name={name} icon={<Trash2 />} action={() => call("DELETE /tokens/{id}", {}, { id })}>
          The API refuses it at once, and a gateway after its next sync.
        </Confirm>
      ),
    },
  ];
  return (
    <>
      <Toolbar title="Users">
        <Siblings of={USER_PAGES} route={route} />
        <NewButton href={link("tokens", { edit: "new" })}>New token</NewButton>
      </Toolbar>
      <Rows
        label="Tokens"
        of={tokens}
        columns={columns}
        empty={{
          Icon: KeyRound,
          title: "No tokens",
          text: (
            <>
              A token lets a script use <a href="/api/v1/openapi.json">the API</a>, or an agent use the fleet’s
              gateways.
            </>
          ),
        }}
      />
      {route.params.edit && (
        <FormDialog title="New token" submit="Make the token" onSubmit={create} onClose={() => route.set({ edit: "" })}>
          <div className="pair">
            <Text label="Name" name="name" required />
            <Text
              label="Days until it expires"
              name="days"
              type="number"
              min={1}
              max={365}
              defaultValue={30}
              required
            />
          </div>
          {may && <UserSelect chosen={me.id} />}
          <RoleSelect chosen="viewer" />
          <Picks
            label="Scopes"
            name="scopes"
            options={optionsOf(SCOPES)}
            chosen={["findings"]}
            hint="With Gateway, it is the user’s API key at the fleet’s gateways."
          />
        </FormDialog>
      )}
      {secret && (
        <Secret title="Your token" text={secret} onClose={() => setSecret("")}>
          Send it as a bearer token. It is not shown again.
        </Secret>
      )}
    </>
  );
}
