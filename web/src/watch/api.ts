// Talks to `picket watch`; start at `useApi`.

import { createContext, use } from "react";
import { Failure, type Loaded, usePolled } from "../parts/loading";
import { link, type Params, query, replace } from "../parts/route";
import { store, stored } from "../parts/stored";
import { visible } from "../parts/text";
import type * as wire from "../wire/watch";

interface Answers {
  status: wire.Status;
  sessions: wire.Sessions;
  timeline: wire.Timeline;
  graph: wire.Graph;
  findings: wire.Findings;
  search: wire.Search;
  rules: wire.Rules;
}

const REFRESH_MS = 4000;
const PATIENCE_MS = 60_000;

/** They go back to the server, so they stay as they came. */
const IDS = new Set(["id", "session", "parent", "from", "to", "target", "callid", "source", "rule_id"]);

/** Moves a token out of the address, so that a link can be shared without it. */
export function takeToken() {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (!token) return;
  store("token", token);
  replace(link(""));
}

async function request<Answer>(
  path: string,
  { body, signal }: { body?: object; signal?: AbortSignal },
): Promise<Answer> {
  let response, text;
  try {
    response = await fetch(`/debug/api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${stored("token") ?? ""}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
    });
    text = await response.text();
  } catch {
    throw new Failure(0, "picket watch does not answer.");
  }
  let answer;
  try {
    answer = JSON.parse(text, (key, it: unknown) => (typeof it === "string" && !IDS.has(key) ? visible(it) : it));
  } catch {
    throw new Failure(response.status, `The answer, with status ${response.status}, is not Picket's.`);
  }
  if (!response.ok) throw new Failure(response.status, (answer as wire.Problem).error);
  return answer as Answer;
}

export const runScript = (body: wire.Script) => request<wire.ScriptResult>("script", { body });

/** Whether answers are asked for again as time passes. */
export const Live = createContext(true);

/** Asks now, and again while the page is live and in sight. Without `params` it asks nothing. */
export function useApi<Route extends keyof Answers>(
  route: Route,
  params: Params | undefined,
  repeats = true,
): Loaded<Answers[Route]> {
  const path = params && route + query(params);
  const pause = use(Live) && repeats ? REFRESH_MS : undefined;
  return usePolled(path, (signal) => request(path ?? "", { signal }), pause);
}
