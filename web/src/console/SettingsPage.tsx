// What an owner sets for the whole organisation.

import type { ReactNode } from "react";
import { Command, Notice } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { Failure } from "../parts/loading";
import type { Route } from "../parts/route";
import type { ModelApi, OnError, Price, Role, Settings } from "../wire/server";
import { call, useApi } from "./api";
import { Siblings } from "./common";
import { Check, Form, Lines, type Option, Select, Text, type Values } from "./forms";
import { useLogin, useMay } from "./session";

export const SETTING_PAGES: Option[] = [
  ["settings", "General"],
  ["webhooks", "Webhooks"],
];

const FAILURES: Option[] = [
  ["open", "Allow it, and record why"],
  ["ask", "Ask the person"],
  ["closed", "Block it"],
];
const APIS: Option[] = [
  ["anthropic", "Anthropic"],
  ["openai", "OpenAI, or compatible"],
];
const NEWCOMERS: Option[] = [
  ["", "Turn them away"],
  ["viewer", "Make them a viewer"],
  ["analyst", "Make them an analyst"],
];
const KEPT = "It is never shown. Left empty, it stays unless the address changes.";

export function SettingsPage(route: Route) {
  const loaded = useApi("GET /settings", {});
  return (
    <>
      <Toolbar title="Settings">
        <Siblings of={SETTING_PAGES} route={route} />
      </Toolbar>
      {!useMay("owner") && <Notice tone="blue">Only an owner can change these.</Notice>}
      <Progress of={loaded} />
      {loaded.data && <Sections settings={loaded.data} />}
    </>
  );
}

function Sections({
  settings: { on_error, on_limit, script_hosts, retention, assistant, oidc, prices },
}: {
  settings: Settings;
}) {
  const { url } = useLogin();
  const days = (label: string, name: keyof typeof retention) => (
    <Text label={label} name={name} type="number" min={1} max={3650} required defaultValue={retention[name]} />
  );
  return (
    <div className="pane sheets">
      <Section
        title="Enforcement"
        about="What every client does when it cannot judge an action."
        read={(form) => ({
          on_error: form.text<OnError>("on_error"),
          on_limit: form.text<OnError>("on_limit"),
          script_hosts: form.words("hosts"),
        })}
      >
        <div className="pair">
          <Select label="After a fault" name="on_error" options={FAILURES} defaultValue={on_error} />
          <Select label="Past a limit of size or time" name="on_limit" options={FAILURES} defaultValue={on_limit} />
        </div>
        <Text
          label="Hosts that scripts may call"
          name="hosts"
          defaultValue={script_hosts.join(" ")}
          placeholder="hooks.example *.intel.example"
        />
      </Section>
      <Section
        title="Rule assistant"
        about="The model that drafts rules for owners. It is sent their description and the current draft. Without an address, it is off."
        read={readAssistant}
      >
        <div className="pair">
          <Select label="API" name="api" options={APIS} defaultValue={assistant?.api} />
          <Text label="Model" name="model" defaultValue={assistant?.model} />
        </div>
        <Text
          label="Address"
          name="url"
          type="url"
          defaultValue={assistant?.url}
          placeholder="https://api.anthropic.com"
          hint="For OpenAI’s API, it ends with /v1."
        />
        <Text label="API key" name="key" type="password" autoComplete="new-password" hint={KEPT} />
      </Section>
      <Section
        title="Single sign-on"
        about="Any provider of OpenID Connect. Without an issuer, it is off."
        read={readOidc}
      >
        <p>
          Its redirect address is <Command text={`${url}/api/v1/auth/oidc/callback`} />
        </p>
        <div className="pair">
          <Text
            label="Issuer"
            name="issuer"
            type="url"
            defaultValue={oidc?.issuer}
            placeholder="https://login.example"
          />
          <Text label="Client id" name="client_id" defaultValue={oidc?.client_id} />
        </div>
        <Text label="Client secret" name="secret" type="password" autoComplete="new-password" hint={KEPT} />
        <Select
          label="People who are not users yet"
          name="role"
          options={NEWCOMERS}
          defaultValue={oidc?.default_role ?? ""}
        />
        <Check
          label="Trust an email that is not marked as verified"
          hint="Only if nobody can choose their own there."
          name="trust"
          defaultChecked={oidc?.trust_email}
        />
      </Section>
      <Section
        title="Retention"
        about="For how many days each is kept."
        read={(form) => ({
          retention: {
            findings_days: Number(form.text("findings_days")),
            observations_days: Number(form.text("observations_days")),
            audit_days: Number(form.text("audit_days")),
          },
        })}
      >
        <div className="tally">
          {days("Findings", "findings_days")}
          {days("Sessions", "observations_days")}
          {days("Audit log", "audit_days")}
        </div>
      </Section>
      <Section
        title="Prices"
        about="For the report on model usage."
        read={(form) => ({ prices: readPrices(form.text("prices")) })}
      >
        <Lines
          label="Of a million tokens"
          name="prices"
          className="code"
          defaultValue={prices.map((it) => `${it.model} ${it.input} ${it.output}`).join("\n")}
          placeholder="anthropic/claude-* 3 15"
          hint="On each line a pattern of UPSTREAM/MODEL, the price of input, and that of output. The first that fits counts."
        />
      </Section>
    </div>
  );
}

/** It saves its own part over the latest of the rest. */
function Section({
  title,
  about,
  read,
  children,
}: {
  title: string;
  about: string;
  read: (form: Values) => Partial<Settings>;
  children: ReactNode;
}) {
  const save = async (form: Values) => call("PUT /settings", { ...(await call("GET /settings", {})), ...read(form) });
  return (
    <section className="card" aria-label={title}>
      <h2>{title}</h2>
      <p>{about}</p>
      <Form submit={useMay("owner") ? "Save" : undefined} done="Saved" onSubmit={save}>
        {children}
      </Form>
    </section>
  );
}

function readAssistant(form: Values): Partial<Settings> {
  const url = form.text("url");
  return {
    assistant: url
      ? { api: form.text<ModelApi>("api"), url, model: form.text("model"), key: form.optional("key") }
      : null,
  };
}

function readOidc(form: Values): Partial<Settings> {
  const oidc = {
    issuer: form.text("issuer"),
    client_id: form.text("client_id"),
    client_secret: form.optional("secret"),
    default_role: form.optional<Role>("role"),
    trust_email: form.has("trust"),
  };
  return { oidc: oidc.issuer ? oidc : null };
}

function readPrices(text: string): Price[] {
  return text.split("\n").flatMap((line, place) => {
    const [model = "", ...prices] = line.trim().split(/\s+/);
    const [input = NaN, output = NaN] = prices.map(Number);
    if (!model || model.startsWith("#")) return [];
    if (prices.length !== 2 || isNaN(input + output))
      throw new Failure(422, `Line ${place + 1} needs a model and two numbers, such as \`openai/* 1.25 10\`.`);
    return [{ model, input, output }];
  });
}
