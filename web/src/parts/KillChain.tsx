// Draws a kill chain: its stages in a row, then who acted, then the evidence for each stage.

import { Flag, ShieldBan } from "lucide-react";
import { Fragment } from "react";
import type { Step } from "../wire/watch";
import { Glyph } from "./basics";
import { count } from "./text";
import { clock, duration, isTime, millis, moment } from "./Time";
import { lookOfId, toneOf, verb } from "./vocabulary";
import "./KillChain.css";

interface Props {
  steps: Step[];
  /** What became of the action. */
  outcome: string;
  /** Where a step's event is shown. */
  linkTo: (step: Step) => string | undefined;
}

/** Steps in a row that have the same stage. */
type Stage = [Step, ...Step[]];

export function KillChain({ steps, outcome, linkTo }: Props) {
  const evidence = steps.findIndex((it) => it.stage_id || !["RUNS", "SPAWNED"].includes(it.kind));
  const context = evidence < 0 ? steps : steps.slice(0, evidence);
  const stages = stagesOf(steps.slice(context.length));
  const tone = toneOf(outcome);
  return (
    <section className="chain" aria-label="Kill chain">
      <ol className="track" aria-label="Stages">
        {stages.map(([step], index) => {
          const { Icon } = lookOfId(step.to.startsWith("session:") ? step.from : step.to);
          return (
            <li key={index} className="orange">
              <span className="disc">
                <Icon />
              </span>
              <strong>{nameOf(step)}</strong>
              <small>{since(stages[0]?.[0], step)}</small>
            </li>
          );
        })}
        <li className={`outcome ${tone}`}>
          <span className="disc">{tone === "red" ? <ShieldBan /> : <Flag />}</span>
          <strong>{outcome}</strong>
        </li>
      </ol>
      <ol className="evidence">
        {context.length > 0 && (
          <li>
            <span className="number" />
            <header>
              <strong>Who acted</strong>
            </header>
            <div className="hop">
              {context.map((step, index) => (
                <Fragment key={index}>
                  {context[index - 1]?.to !== step.from && <End id={step.from} label={step.from_label} />}
                  <Link step={step} />
                </Fragment>
              ))}
            </div>
          </li>
        )}
        {stages.map((stage, index) => (
          <li key={index}>
            <span className="number">{index + 1}</span>
            <header>
              <strong>{nameOf(stage[0])}</strong>
              <p>{stage[0].stage_desc}</p>
            </header>
            {stage.map((step, index) => (
              <Fragment key={index}>
                {index > 0 && step.stage_desc !== stage[index - 1]?.stage_desc && <p>{step.stage_desc}</p>}
                <div className="hop">
                  <End id={step.from} label={step.from_label} />
                  <Link step={step} />
                  <a className="when" href={linkTo(step)} title={moment(step.ts)}>
                    {clock(step.ts)}
                  </a>
                </div>
                {step.props.command && <pre>{step.props.command}</pre>}
                {step.props.omitted && <p>and {count(Number(step.props.omitted), "more file")}</p>}
              </Fragment>
            ))}
          </li>
        ))}
      </ol>
    </section>
  );
}

function End({ id, label }: { id: string; label: string }) {
  return (
    <span className="end">
      <Glyph look={lookOfId(id)} />
      <span>{label}</span>
    </span>
  );
}

function Link({ step }: { step: Step }) {
  const path = step.kind === "HTTP_REQUEST" ? (step.props.path ?? "") : "";
  return (
    <>
      <span className="arrow">{verb(step.kind, step.props)}</span>
      <End id={step.to} label={step.to_label + path} />
    </>
  );
}

const nameOf = (step: Step) => step.stage_id || "Evidence";

function since(first: Step | undefined, step: Step): string {
  if (!first || first === step || !isTime(first.ts) || !isTime(step.ts)) return clock(step.ts);
  return `+${duration(Math.max(0, millis(step.ts) - millis(first.ts)))}`;
}

function stagesOf(steps: Step[]): Stage[] {
  const stages: Stage[] = [];
  for (const step of steps) {
    const last = stages.at(-1);
    if (last?.[0].stage_id === step.stage_id) last.push(step);
    else stages.push([step]);
  }
  return stages;
}
