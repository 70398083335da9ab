// The user's own account.

import { Badge, Facts } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link } from "../parts/route";
import { call } from "./api";
import { NewPassword } from "./Entrance";
import { Form, Text, type Values } from "./forms";
import { useLogin } from "./session";

export function AccountPage() {
  const { name, email, role } = useLogin().user;
  const change = (form: Values) =>
    call("PUT /auth/password", { current_password: form.text("current"), password: form.text("password") });
  return (
    <>
      <Toolbar title="Account" />
      <div className="pane sheets">
        <section className="card">
          <Facts
            facts={[
              ["Name", name],
              ["Email", email],
              ["Role", <Badge word={role} />],
              ["API", <a href={link("tokens")}>Tokens</a>],
            ]}
          />
        </section>
        <section className="card">
          <h2>Password</h2>
          <Form submit="Change the password" done="Changed. Your other logins have ended." onSubmit={change}>
            <Text label="Current password" name="current" type="password" autoComplete="current-password" required />
            <NewPassword label="New password" />
          </Form>
        </section>
      </div>
    </>
  );
}
