// Makes an exception to a rule, as narrow as a finding if it starts from one.

import { useState } from "react";
import { usePolled } from "../parts/loading";
import { visible } from "../parts/text";
import type { Alert } from "../wire/server";
import { call, useAll } from "./api";
import { DAY_MS, GroupPicks } from "./common";
import { Dialog, FormDialog, Lines, type Option, Select, Text, Trouble, type Values } from "./forms";

const TITLE = "Make an exception";
const LIVES: Option[] = [
  ["1", "A day"],
  ["7", "A week"],
  ["30", "30 days"],
  ["", "Until it is removed"],
];

/** A string of CEL, with every character that could hide spelled out. */
function quoted(text: string): string {
  const escape = (it: string) => `\\U${it.codePointAt(0)?.toString(16).padStart(8, "0")}`;
  return JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escape);
}

/** It is empty if the finding does not tell its action from others. A prompt's address is only its model's. */
function conditionOf({ command, file_path, url, event_type }: Alert): string {
  const fields = { command, file_path, url: event_type.startsWith("llm.") ? "" : url };
  const [field, value] = Object.entries(fields).find(([, it]) => it) ?? [];
  return value ? `event.${field} == ${quoted(value)}` : "";
}

function hintFor(finding: Alert | undefined, when: string): string {
  if (!finding) return "A condition in CEL. Without one, every match of the rule is excepted.";
  if (!when)
    return "This finding has no command, path or address to go by. Write a condition in CEL, or true for every match of the rule.";
  if (when.includes("[redacted]"))
    return "A secret in this action was masked, so the text will not match as it is. Use startsWith or contains.";
  return "A condition in CEL. As it is, it covers only this very action.";
}

export function ExceptionDialog({ finding: id, onClose }: { finding?: string; onClose: () => void }) {
  const ask = (signal: AbortSignal) => call("GET /alerts/{id}", {}, { id, signal, exact: true });
  const { data, failure } = usePolled(id, ask, undefined);
  if (failure)
    return (
      <Dialog title={TITLE} onClose={onClose}>
        <Trouble of={failure} />
      </Dialog>
    );
  return (!id || data) && <Terms finding={data} onClose={onClose} />;
}

function Terms({ finding, onClose }: { finding?: Alert; onClose: () => void }) {
  const [client, setClient] = useState(finding?.client_id ?? "");
  const rules = useAll("GET /rules").rows.map((it): Option => [it.id, `${it.title} (${it.id})`]);
  const save = (form: Values) => {
    const days = form.number("days");
    return call("POST /exceptions", {
      rule_id: finding?.rule_id ?? form.text("rule"),
      when: form.text("when").trim() || null,
      reason: form.text("reason"),
      until: days ? new Date(Date.now() + days * DAY_MS).toISOString() : null,
      client_id: client || null,
      group_ids: form.list("groups"),
    });
  };
  const when = finding ? conditionOf(finding) : "";
  return (
    <FormDialog title={TITLE} submit="Make the exception" onSubmit={save} onClose={onClose}>
      <p>What it covers is still recorded, and no longer stopped.</p>
      {finding ? (
        <Text label="Rule" value={visible(finding.rule_id)} disabled />
      ) : (
        <Select label="Rule" name="rule" options={rules} required />
      )}
      <Lines
        label="When"
        name="when"
        className="code"
        defaultValue={when}
        required={Boolean(finding)}
        hint={hintFor(finding, when)}
      />
      <Text label="Reason" name="reason" required maxLength={1024} />
      <Select label="For how long" name="days" options={LIVES} defaultValue="30" />
      {finding && (
        <Select
          label="Where"
          value={client}
          onChange={(event) => setClient(event.target.value)}
          options={[
            [finding.client_id, `Only on ${visible(finding.hostname)}`],
            ["", "In groups"],
          ]}
        />
      )}
      {!client && <GroupPicks hint="With none, everywhere." />}
    </FormDialog>
  );
}
