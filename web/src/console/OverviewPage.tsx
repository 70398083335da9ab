// The first page: what was found lately, and how the fleet is doing.

import { Choice, Notice } from "../parts/basics";
import { Progress, Toolbar } from "../parts/Frame";
import { link, type Route } from "../parts/route";
import { count } from "../parts/text";
import type { Overview } from "../wire/server";
import { useApi } from "./api";
import { Columns, Meter, Shares } from "./charts";
import { MODES, PERIODS } from "./common";
import { useMay } from "./session";

export function OverviewPage({ params: { days = "7" }, set }: Route) {
  const loaded = useApi("GET /overview", { days });
  return (
    <>
      <Toolbar title="Overview">
        <small />
        <Choice
          label="Period"
          value={days}
          onChange={(days) => set({ days })}
          options={PERIODS.map(([value, text]) => [value, text.replace("Last ", "")])}
        />
      </Toolbar>
      <Progress of={loaded} />
      {loaded.data && <Board overview={loaded.data} hourly={days === "1"} />}
    </>
  );
}

function Board({ overview, hourly }: { overview: Overview; hourly: boolean }) {
  const { findings, blocked, open, series, top_rules, rules } = overview;
  const health = new Map(overview.clients.map((it) => [it.health, it.clients]));
  const clients = overview.clients.reduce((sum, it) => sum + (it.health === "revoked" ? 0 : it.clients), 0);
  const refused = health.get("refused") ?? 0;
  const since = series[0]?.start;
  const tiles: [string, number, string][] = [
    ["Findings", findings, link("findings", { since })],
    ["Actions blocked", blocked, link("findings", { since, outcome: "blocked" })],
    ["To triage", open, link("findings", { since, status: "open" })],
    ["Clients", clients, link("clients")],
  ];
  return (
    <div className="pane board">
      {refused > 0 && (
        <Notice tone="red">
          {count(refused, "client")} refused the latest bundle, and kept the last good one.{" "}
          <a href={link("clients", { health: "refused" })}>See why</a>
        </Notice>
      )}
      {clients === 0 && <Start />}
      {tiles.map(([name, size, href]) => (
        <a key={name} className="card tile" href={href}>
          <small>{name}</small>
          <b>{size.toLocaleString()}</b>
        </a>
      ))}
      <section className="card whole">
        <h2>Findings by severity</h2>
        <Columns series={series} hourly={hourly} />
      </section>
      <section className="card half">
        <h2>Rules that fired most</h2>
        {top_rules.length === 0 && <p>No rule has fired in this time.</p>}
        <div className="ranks">
          {top_rules.map((it) => (
            <a key={it.rule_id} href={link("findings", { since, rule_id: it.rule_id })} title={it.rule_id}>
              <span>{it.title}</span>
              <Meter size={it.findings} of={top_rules[0]?.findings ?? 0} />
              <b>{it.findings.toLocaleString()}</b>
            </a>
          ))}
        </div>
      </section>
      <section className="card">
        <h2>Clients</h2>
        <Shares parts={[...health]} href={(health) => link("clients", { health })} />
      </section>
      <section className="card">
        <h2>Rules</h2>
        <Shares parts={MODES.map((it) => [it, rules[it] ?? 0])} href={(mode) => link("rules", { mode })} />
      </section>
    </div>
  );
}

function Start() {
  return (
    <section className="card whole start">
      <div>
        <h2>Enrol the first machine</h2>
        <p>
          One command installs the hooks and fetches the rules. The default rules guard it at once, and what they find
          shows here.
        </p>
      </div>
      {useMay("admin") && (
        <a className="button primary" href={link("keys", { edit: "new" })}>
          Enrol a machine
        </a>
      )}
    </section>
  );
}
