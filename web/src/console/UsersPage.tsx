// People, their roles and their groups.

import { Link, Trash2, Users } from "lucide-react";
import { Badge, SearchBox } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import type { Role, User } from "../wire/server";
import { call, useAction, useList } from "./api";
import { Chips, EditButton, GroupPicks, Named, NewButton, Rows, Secret, Siblings, useGroups } from "./common";
import { Check, Confirm, FormDialog, type Option, Select, Text, Trouble, type Values } from "./forms";
import { outranks, ROLES, useLogin, useMay } from "./session";

export const USER_PAGES: Option[] = [
  ["users", "People"],
  ["tokens", "Tokens"],
];

const POWERS: Record<Role, string> = {
  viewer: "Viewer: reads",
  analyst: "Analyst: also triages, tries and replays",
  admin: "Admin: also changes rules, the fleet and users",
  owner: "Owner: also has the settings and the assistant",
};

/** Nobody gives a role above their own. */
export function RoleSelect({ chosen }: { chosen: Role }) {
  const { role } = useLogin().user;
  return (
    <Select
      label="Role"
      name="role"
      defaultValue={chosen}
      options={ROLES.filter((it) => outranks(role, it)).map((it) => [it, POWERS[it]])}
    />
  );
}

export function UsersPage(route: Route) {
  const { edit, q } = route.params;
  const [users, { namesOf }, me, may] = [useList("GET /users", { q }), useGroups(), useLogin().user, useMay("admin")];
  const user = users.rows.find((it) => it.id === edit);
  const invitation = useAction(async ({ id, email }: User) => ({
    email,
    ...(await call("POST /users/{id}/invite", {}, { id })),
  }));
  const save = async (form: Values) => {
    const terms = {
      email: form.text("email"),
      name: form.text("name"),
      role: form.text<Role>("role"),
      auto_groups: form.list("groups"),
      is_service_user: form.has("service"),
      is_blocked: form.has("blocked"),
    };
    const saved = await (user ? call("PUT /users/{id}", terms, { id: user.id }) : call("POST /users", terms));
    if (!user && !saved.is_service_user) invitation.run(saved);
  };
  const columns: Column<User>[] = [
    { name: "User", cell: (it) => <Named name={it.name || it.email}>{it.name && it.email}</Named> },
    {
      name: "Role",
      cell: (it) => (
        <>
          <Badge word={it.role} /> {it.is_service_user && <Badge word="service" />}{" "}
          {it.is_blocked && <Badge word="blocked" />}
        </>
      ),
    },
    { name: "Groups", cell: (it) => <Chips texts={namesOf(it.auto_groups)} /> },
    {
      name: "Activity",
      cell: ({ id }) => (
        <span className="links">
          {["clients", "sessions", "findings"].map((page) => (
            <a key={page} href={link(page, { user_id: id })}>
              {page}
            </a>
          ))}
        </span>
      ),
    },
    {
      name: "",
      cell: (it) =>
        may &&
        outranks(me.role, it.role) && (
          <>
            <EditButton name={it.email} onClick={() => route.set({ edit: it.id })} />
            {!it.is_service_user && !it.is_blocked && (
              <button
                className="quiet"
                aria-label={`Invite ${it.email}`}
                title="Make a link that sets the password"
                onClick={() => invitation.run(it)}
              >
                <Link />
              </button>
            )}
            {it.id !== me.id && (
              <Confirm
                verb="Delete"
                name={it.email}
                icon={<Trash2 />}
                action={() => call("DELETE /users/{id}", {}, { id: it.id })}
              >
                Their tokens and enrolment keys end. Their clients and findings stay.
              </Confirm>
            )}
          </>
        ),
    },
  ];
  return (
    <>
      <Toolbar title="Users">
        <Siblings of={USER_PAGES} route={route} />
        <SearchBox label="Search users" value={q ?? ""} onChange={(q) => route.set({ q })} />
        {may && <NewButton href={link("users", { edit: "new" })}>New user</NewButton>}
      </Toolbar>
      <Trouble of={invitation.failure} />
      <Rows
        label="Users"
        of={users}
        columns={columns}
        narrowed={q}
        empty={{ Icon: Users, title: "No users", text: "" }}
      />
      {(user || edit === "new") && (
        <FormDialog
          title={user?.email ?? "New user"}
          submit="Save"
          onSubmit={save}
          onClose={() => route.set({ edit: "" })}
        >
          <div className="pair">
            <Text label="Email" name="email" type="email" required defaultValue={user?.email} />
            <Text label="Name" name="name" defaultValue={user?.name} />
          </div>
          <RoleSelect chosen={user?.role ?? "viewer"} />
          <GroupPicks members chosen={user?.auto_groups} hint="Their clients are in these too." />
          <Check
            name="service"
            label="Service user"
            hint="It cannot log in, and has only tokens."
            defaultChecked={user?.is_service_user}
          />
          {user && (
            <Check
              name="blocked"
              label="Blocked"
              hint="Their logins and tokens stop working."
              defaultChecked={user.is_blocked}
            />
          )}
        </FormDialog>
      )}
      {invitation.data && !invitation.busy && (
        <Secret title={`A link for ${invitation.data.email}`} text={invitation.data.url} onClose={invitation.clear}>
          It sets their password, once, within three days. Somebody who uses single sign-on, or only owns a machine,
          does not need it.
        </Secret>
      )}
    </>
  );
}
