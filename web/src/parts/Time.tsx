// Shows times, which arrive in RFC 3339, or as nanoseconds since 1970 in decimal text.

import { useEffect, useState } from "react";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

export const millis = (ts: string) => (ts.includes("T") ? Date.parse(ts) : Number(ts) / 1e6);

/** A script may put any text where a time belongs. */
export const isTime = (ts: string) => /^([1-9]\d{0,18}$|\d{4}-\d\d-\d\dT)/.test(ts) && !isNaN(millis(ts));

export const day = (ts: string) => (isTime(ts) ? DAY.format(millis(ts)) : "");
export const clock = (ts: string) => (isTime(ts) ? CLOCK.format(millis(ts)) : "");
export const moment = (ts: string) => (isTime(ts) ? `${day(ts)}, ${clock(ts)}` : "");

export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ["ms", 1];
  return `${Math.floor(ms / size)} ${unit}`;
}

export function Ago({ ts }: { ts: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  if (!isTime(ts)) return null;
  const past = now - millis(ts);
  const text = past < -60_000 ? `in ${duration(60_000 - past)}` : past < 60_000 ? "just now" : `${duration(past)} ago`;
  return <time title={moment(ts)}>{text}</time>;
}
