// The overview's charts. Every bar is a link to what it counts.

import { link } from "../parts/route";
import { count } from "../parts/text";
import { toneOf } from "../parts/vocabulary";
import type { Bucket } from "../wire/server";
import { SEVERITIES } from "./common";
import { capitalised } from "./forms";

const HOUR = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const SHORT = new Intl.NumberFormat(undefined, { notation: "compact" });
const LINES = 4;
const LABELS = 8;

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/** A round step, of which `LINES` reach the highest bar. */
function stepFor(highest: number): number {
  const least = Math.max(1, highest / LINES);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((it) => it * power >= least) ?? 10);
}

/** Findings over time, stacked by severity. */
export function Columns({ series, hourly }: { series: Bucket[]; hourly: boolean }) {
  const totals = series.map((it) => sum(Object.values(it.findings)));
  const step = stepFor(Math.max(...totals));
  const every = Math.ceil(series.length / LABELS);
  return (
    <figure className="columns" aria-label="Findings over time">
      <div className="scale" aria-hidden>
        {Array.from({ length: LINES + 1 }, (_, line) => (
          <span key={line}>{SHORT.format(step * (LINES - line))}</span>
        ))}
      </div>
      <div className="bars">
        {series.map(({ start, findings, blocked }, index) => {
          const name = (hourly ? HOUR : DAY).format(Date.parse(start));
          const text = `${name}: ${count(totals[index] ?? 0, "finding")}, ${blocked.toLocaleString()} blocked`;
          return (
            <a
              key={start}
              href={link("findings", { since: start, until: series[index + 1]?.start })}
              title={text}
              aria-label={text}
            >
              {SEVERITIES.map((it) => (
                <i
                  key={it}
                  className={toneOf(it)}
                  style={{ height: `${(100 * (findings[it] ?? 0)) / (step * LINES)}%` }}
                />
              ))}
              {index % every === 0 && <small>{name}</small>}
            </a>
          );
        })}
      </div>
      <figcaption>
        {SEVERITIES.map((it) => (
          <small key={it}>
            <i className={`dot ${toneOf(it)}`} /> {capitalised(it)}
          </small>
        ))}
      </figcaption>
    </figure>
  );
}

/** How a whole is divided. */
export function Shares({ parts, href }: { parts: [word: string, size: number][]; href: (word: string) => string }) {
  return (
    <div className="shares">
      <div aria-hidden>
        {parts.map(([word, size]) => size > 0 && <i key={word} className={toneOf(word)} style={{ flexGrow: size }} />)}
      </div>
      {parts.map(([word, size]) => (
        <a key={word} href={href(word)}>
          <i className={`dot ${toneOf(word)}`} />
          {capitalised(word)}
          <b>{size.toLocaleString()}</b>
        </a>
      ))}
    </div>
  );
}

export function Meter({ size, of }: { size: number; of: number }) {
  return (
    <span className="meter" aria-hidden>
      <i style={{ width: `${of && (100 * size) / of}%` }} />
    </span>
  );
}
