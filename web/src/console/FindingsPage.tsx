// What the fleet's rules have found, and the triage of one finding.

import { SearchX, ShieldCheck, ShieldOff, Trash2 } from "lucide-react";
import { Badge, Choice, Command, Empty, Facts, SearchBox } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { useKeys } from "../parts/keys";
import { KillChain } from "../parts/KillChain";
import { List } from "../parts/List";
import { link, type Route, useFirstChoice } from "../parts/route";
import { count } from "../parts/text";
import { Ago, moment } from "../parts/Time";
import { toneOf } from "../parts/vocabulary";
import type { Alert, Triage } from "../wire/server";
import { call, download, useAction, useApi, useList } from "./api";
import { CsvButton, daysAgo, More, Narrow, Narrowed, PERIODS, SEVERITIES, useGroups } from "./common";
import { ExceptionDialog } from "./ExceptionDialog";
import { Confirm, Form, optionsOf, Text, Trouble } from "./forms";
import { useMay } from "./session";

/** Each has its first letter as its key. */
const STATUSES: Triage[] = ["open", "acknowledged", "resolved", "false_positive"];
const OUTCOMES = ["blocked", "asked", "redacted", "reported", "excepted"];

const actionOf = (it: Alert) => it.command || it.file_path || it.url || it.tool;

const FATES: Record<Alert["action_outcome"], string> = {
  ran: "It ran",
  failed: "It failed, and may have done part of its work",
  refused: "The user refused it",
  blocked: "A hook, a rule or a setting blocked it",
  unknown: "The agent has not said what became of it",
};

/** What Picket did, and then what became of the action, if that is known and says more. */
function Outcomes({ of: { outcome, action_outcome } }: { of: Alert }) {
  return (
    <>
      <Badge word={outcome} />{" "}
      {action_outcome !== "unknown" && action_outcome !== outcome && <Badge word={action_outcome} />}
    </>
  );
}

export function FindingsPage(route: Route) {
  const { params, set } = route;
  const { id, q, status, severity, outcome, rule_id, client_id, user_id, group_id, session_id, days, until } = params;
  const since = daysAgo(days) ?? params.since;
  const search = { q, status, severity, outcome, rule_id, client_id, user_id, group_id, session_id, since, until };
  const findings = useList("GET /alerts", search);
  const [first] = findings.rows;
  useFirstChoice(route, first?.id);
  const items = findings.rows.map((it) => ({
    id: it.id,
    href: link("findings", { ...params, id: it.id }),
    content: (
      <>
        <header>
          <i className={`dot ${toneOf(it.severity)}`} title={it.severity} />
          <strong>{it.title}</strong>
        </header>
        {actionOf(it) && <code>{actionOf(it)}</code>}
        <small>
          <Outcomes of={it} />
          {it.status !== "open" && <Badge word={it.status} />}
          <span>{it.hostname}</span>
          <Ago ts={it.time} />
        </small>
      </>
    ),
  }));
  return (
    <>
      <Toolbar title="Findings">
        <small>
          {Boolean(findings.data) && `${findings.more ? "The latest " : ""}${count(items.length, "finding")}`}
        </small>
        <SearchBox label="Search findings" value={q ?? ""} onChange={(q) => set({ q, id: "" })} />
        <CsvButton save={() => download("findings", "GET /alerts", { ...search, limit: "1000" })} />
      </Toolbar>
      <div className="narrowing">
        <Narrow route={route} name="status" any="Any status" options={optionsOf(STATUSES)} />
        <Narrow route={route} name="severity" any="Any severity" options={optionsOf(SEVERITIES)} />
        <Narrow route={route} name="outcome" any="Any outcome" options={optionsOf(OUTCOMES)} />
        <Narrow route={route} name="group_id" any="Any group" options={useGroups().options.slice(1)} />
        <Narrow route={route} name="days" any="Any time" options={PERIODS} />
        <Narrowed route={route} name="rule_id" text={`Rule ${rule_id}`} />
        <Narrowed route={route} name="client_id" text={first?.hostname ?? "One client"} />
        <Narrowed route={route} name="user_id" text={first?.user_email ?? "One user"} />
        <Narrowed route={route} name="session_id" text="One session" />
        <Narrowed route={route} name="since" text={`From ${moment(params.since ?? "")}`} />
        <Narrowed route={route} name="until" text={`Until ${moment(until ?? "")}`} />
      </div>
      <Progress of={findings} />
      {id ? (
        <div className="panes">
          <List label="Findings" items={items} current={id}>
            {findings.more && <More of={findings} />}
          </List>
          <Finding key={id} id={id} route={route} />
        </div>
      ) : (
        Boolean(findings.data) &&
        !first &&
        (Object.values(search).some(Boolean) ? (
          <Empty Icon={SearchX} title="No finding matches">
            <More of={findings} />
          </Empty>
        ) : (
          <Empty Icon={ShieldCheck} title="No rule has fired">
            <p>
              When a rule matches what an agent does on an enrolled machine, the finding shows here within a minute.
            </p>
          </Empty>
        ))
      )}
    </>
  );
}

function Finding({ id, route }: { id: string; route: Route }) {
  const loaded = useApi("GET /alerts/{id}", {}, id);
  return (
    <article className="pane">
      <Progress of={loaded} />
      {loaded.data && <Details finding={loaded.data} route={route} />}
    </article>
  );
}

function Details({ finding, route: { params, set } }: { finding: Alert; route: Route }) {
  const { id, title, severity, outcome, reason, chain, rule_id, session_id, status, triaged_at } = finding;
  const [mayTriage, mayChange] = [useMay("analyst"), useMay("admin")];
  const triage = useAction((status: Triage) => call("PATCH /alerts/{id}", { status }, { id }));
  useKeys(Object.fromEntries(mayTriage ? STATUSES.map((it) => [it.charAt(0), () => triage.run(it)]) : []));
  const timeline = (event: string) => (session_id ? link("sessions", { id: session_id, event }) : undefined);
  return (
    <>
      <header className="summary">
        <h2>
          {title} <Badge word={severity} /> <Outcomes of={finding} />
        </h2>
        {reason && reason !== title && <p>{reason}</p>}
        {actionOf(finding) && <pre>{actionOf(finding)}</pre>}
      </header>
      {mayTriage && (
        <div className="actions">
          <Choice
            label="Status"
            value={status}
            onChange={(it) => triage.run(it as Triage)}
            options={optionsOf(STATUSES)}
          />
          {mayChange && (
            <>
              <button onClick={() => set({ edit: "exception" })}>
                <ShieldOff />
                Make an exception
              </button>
              <Confirm
                verb="Delete"
                name="this finding"
                icon={<Trash2 />}
                action={() =>
                  call("DELETE /alerts/{id}", {}, { id }).then(() =>
                    location.assign(link("findings", { ...params, id: "" })),
                  )
                }
              >
                It is removed for good. To keep it and take it off the list, resolve it.
              </Confirm>
            </>
          )}
        </div>
      )}
      <Trouble of={triage.failure} />
      {chain.length > 0 && <KillChain steps={chain} outcome={outcome} linkTo={(step) => timeline(step.ts)} />}
      <Facts
        facts={[
          ["When", moment(finding.time)],
          ["Outcome", finding.explanation],
          ["Action", FATES[finding.action_outcome]],
          [
            "Rule",
            <>
              <a href={link("rule", { id: rule_id })}>{rule_id}</a> <small>{finding.rule_version}</small>
            </>,
          ],
          ["Client", <a href={link("clients", { id: finding.client_id })}>{finding.hostname}</a>],
          [
            "User",
            finding.user_id && <a href={link("findings", { user_id: finding.user_id })}>{finding.user_email}</a>,
          ],
          ["Agent", [finding.agent, finding.source].filter(Boolean).join(" · ")],
          ["Event", [finding.event_type, finding.tool].filter(Boolean).join(" · ")],
          ["Project", finding.project],
          ["Session", session_id && <a href={timeline(finding.callid)}>Open the timeline</a>],
          ["Triage", triaged_at && `${status.replace("_", " ")}, by ${finding.triaged_by} on ${moment(triaged_at)}`],
          ["Note", !mayTriage && finding.note],
          [
            "On that machine",
            /^[\w-]+$/.test(finding.finding_id) && <Command text={`picket why ${finding.finding_id}`} />,
          ],
        ]}
      />
      {mayTriage && (
        <Form
          submit="Save the note"
          done="Saved"
          onSubmit={(form) => call("PATCH /alerts/{id}", { note: form.text("note") }, { id })}
        >
          <Text
            label="Note"
            name="note"
            maxLength={1024}
            defaultValue={finding.note ?? ""}
            placeholder="What you found out"
          />
        </Form>
      )}
      {params.edit && mayChange && <ExceptionDialog finding={id} onClose={() => set({ edit: "" })} />}
    </>
  );
}
