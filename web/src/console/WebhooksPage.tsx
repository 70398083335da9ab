// The receivers that are told of findings, and what became of their deliveries.

import { KeyRound, Send, Trash2, Webhook as Icon } from "lucide-react";
import { useState } from "react";
import { Badge } from "../parts/basics";
import { Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import type { Column } from "../parts/Table";
import { Ago } from "../parts/Time";
import type { Delivery, Webhook, WebhookEvent } from "../wire/server";
import { call, useAction, useAll, useList } from "./api";
import { Chips, EditButton, Named, NewButton, Rows, Secret, Siblings } from "./common";
import { Check, Confirm, Dialog, FormDialog, type Option, Picks, Text, Trouble, type Values } from "./forms";
import { SETTING_PAGES } from "./SettingsPage";

const EVENTS: Option[] = [
  ["agent.finding_created", "Every finding"],
  ["agent.action_blocked", "Every blocked action"],
];

const DELIVERIES: Column<Delivery>[] = [
  { name: "Event", cell: (it) => <Named name={it.event}>{it.answer}</Named> },
  { name: "State", cell: (it) => <Badge word={it.state} /> },
  { name: "Tries", cell: (it) => it.attempts },
  { name: "When", cell: (it) => <Ago ts={it.created_at} /> },
];

export function WebhooksPage(route: Route) {
  const { edit, id: shown } = route.params;
  const webhooks = useAll("GET /webhooks");
  const webhook = webhooks.rows.find((it) => it.id === edit);
  const [secret, setSecret] = useState("");
  const save = async (form: Values) => {
    const terms = {
      name: form.text("name"),
      url: form.text("url"),
      events: form.list<WebhookEvent>("events"),
      enabled: form.has("enabled"),
    };
    if (webhook) await call("PUT /webhooks/{id}", terms, { id: webhook.id });
    else setSecret((await call("POST /webhooks", terms)).secret);
  };
  const columns: Column<Webhook>[] = [
    {
      name: "Webhook",
      cell: (it) => (
        <Named name={it.name} href={link("webhooks", { id: it.id })}>
          {it.url.split("/")[2]}
        </Named>
      ),
    },
    { name: "State", cell: (it) => <Badge word={it.enabled ? "active" : "disabled"} /> },
    { name: "Events", cell: (it) => <Chips texts={it.events} /> },
    {
      name: "",
      cell: ({ id, name }) => (
        <>
          <EditButton name={name} onClick={() => route.set({ edit: id })} />
          <Confirm
            verb="Renew"
            name={`the secret of ${name}`}
            icon={<KeyRound />}
            action={async () => setSecret((await call("POST /webhooks/{id}/secret", {}, { id })).secret)}
          >
            Deliveries are signed with the new one at once.
          </Confirm>
          <Confirm verb="Delete" name={name} icon={<Trash2 />} action={() => call("DELETE /webhooks/{id}", {}, { id })}>
            What has not been delivered to it is dropped.
          </Confirm>
        </>
      ),
    },
  ];
  return (
    <>
      <Toolbar title="Settings">
        <Siblings of={SETTING_PAGES} route={route} />
        <NewButton href={link("webhooks", { edit: "new" })}>New webhook</NewButton>
      </Toolbar>
      <Rows
        label="Webhooks"
        of={webhooks}
        columns={columns}
        empty={{
          Icon,
          title: "No webhooks",
          text: "Have findings posted to your SIEM or your own service. Each delivery is signed, and tried again if it fails.",
        }}
      />
      {(webhook || edit === "new") && (
        <FormDialog
          title={webhook?.name ?? "New webhook"}
          submit="Save"
          onSubmit={save}
          onClose={() => route.set({ edit: "" })}
        >
          <Text label="Name" name="name" required defaultValue={webhook?.name} />
          <Text
            label="Address"
            name="url"
            type="url"
            required
            defaultValue={webhook?.url}
            placeholder="https://siem.example/picket"
          />
          <Picks label="Events" name="events" options={EVENTS} chosen={webhook?.events ?? ["agent.finding_created"]} />
          <Check label="Enabled" name="enabled" defaultChecked={webhook?.enabled ?? true} />
        </FormDialog>
      )}
      {shown && <Deliveries id={shown} onClose={() => route.set({ id: "" })} />}
      {secret && (
        <Secret title="The webhook’s secret" text={secret} onClose={() => setSecret("")}>
          The receiver checks each delivery’s signature with it. It is not shown again.
        </Secret>
      )}
    </>
  );
}

function Deliveries({ id, onClose }: { id: string; onClose: () => void }) {
  const deliveries = useList("GET /webhooks/{id}/deliveries", {}, id);
  const test = useAction(() => call("POST /webhooks/{id}/test", {}, { id }));
  return (
    <Dialog title="Deliveries" onClose={onClose}>
      <button onClick={() => test.run()}>
        <Send />
        Send a test event
      </button>
      <Trouble of={test.failure} />
      <Rows
        label="Deliveries"
        of={deliveries}
        columns={DELIVERIES}
        empty={{ Icon, title: "None yet", text: "Those of the last seven days show here." }}
      />
    </Dialog>
  );
}
