// What somebody sees before they are logged in: the login, the owner's setup, or an invitation.

import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "../parts/basics";
import { Brand } from "../parts/Frame";
import { link, replace, type Route } from "../parts/route";
import { store, stored } from "../parts/stored";
import type { Welcome } from "../wire/server";
import { call } from "./api";
import { Form, Text, type Values } from "./forms";

const LOGIN_ERRORS = new Map([
  ["provider", "The identity provider did not log you in. The server’s log has the cause."],
  ["unknown_user", "You are not a user here, or you are blocked. Ask an admin to add you."],
]);

const RETURN = "return";

/** An identity provider sends the browser back to the first page, and not to the link that was followed. */
export function resumeLink() {
  const hash = stored(RETURN);
  if (!hash) return;
  store(RETURN, "");
  if (!location.hash && !hash.includes("login_error")) replace(hash);
}

export function NewPassword({ label = "Password" }: { label?: string }) {
  return (
    <Text
      label={label}
      name="password"
      type="password"
      autoComplete="new-password"
      required
      minLength={12}
      hint="At least 12 characters."
    />
  );
}

export function Entrance({ welcome, route: { page, params } }: { welcome: Welcome; route: Route }) {
  const { token = "" } = params;
  // The token leaves the address, and the browser's history.
  const enter = () => replace(link("overview"));
  const setup = (form: Values) =>
    call("POST /auth/setup", {
      token,
      email: form.text("email"),
      name: form.text("name"),
      password: form.text("password"),
    }).then(enter);
  const accept = (form: Values) => call("POST /auth/accept", { token, password: form.text("password") }).then(enter);
  const login = async (form: Values) => {
    await call("POST /auth/login", { email: form.text("email"), password: form.text("password") });
    if (page === "setup") enter();
  };
  const email = <Text label="Email" name="email" type="email" autoComplete="username" required autoFocus />;
  if (page === "welcome")
    return (
      <Card title="Choose your password">
        <Form submit="Set the password" onSubmit={accept}>
          <NewPassword />
        </Form>
      </Card>
    );
  if (!welcome.has_owner)
    return token ? (
      <Card title="Create the owner">
        <p>The owner can do everything here, and invites the others.</p>
        <Form submit="Create the owner" onSubmit={setup}>
          {email}
          <Text label="Name" name="name" autoComplete="name" required />
          <NewPassword />
        </Form>
      </Card>
    ) : (
      <Card title="This server has no owner yet">
        <p>
          Open the link that <code>picket-server</code> printed when it started. Each start prints a new one.
        </p>
      </Card>
    );
  const refusal = LOGIN_ERRORS.get(params.login_error ?? "");
  return (
    <Card title="Log in">
      {refusal && <Notice tone="red">{refusal}</Notice>}
      <Form submit="Log in" onSubmit={login}>
        {email}
        <Text label="Password" name="password" type="password" autoComplete="current-password" required />
      </Form>
      {welcome.has_oidc && (
        <a className="button" href="/api/v1/auth/oidc/start" onClick={() => store(RETURN, location.hash)}>
          <KeyRound />
          Log in with single sign-on
        </a>
      )}
      <small>Forgot your password? An admin can make you a link to set a new one.</small>
    </Card>
  );
}

function Card({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="entrance">
      <Brand />
      <section className="card">
        <h1>{title}</h1>
        {children}
      </section>
    </main>
  );
}
