// Talks to `picket-server`; start at `call` and `useApi`.

import { useState, useSyncExternalStore } from "react";
import { Failure, type Loaded, usePolled } from "../parts/loading";
import { type Params, query } from "../parts/route";
import { visible } from "../parts/text";
import type { Operations } from "../wire/server";

type Operation = keyof Operations;
type Reading = Extract<Operation, `GET ${string}`>;
export type Input<O extends Operation> = Operations[O]["input"];
type Output<O extends Operation> = Operations[O]["output"];
type Query<O extends Reading> = { [Key in keyof Input<O>]?: string };
type Item<O extends Reading> = Output<O> extends { data: (infer Row)[] } ? Row : never;

interface Options {
  /** What fills the route's path. */
  id?: string;
  /** The revision that a change was made from. */
  revision?: number;
  signal?: AbortSignal;
  /** Leave invisible characters as they came, for text that is not to be shown. */
  exact?: boolean;
}

const REFRESH_MS = 5000;
const PAGE = 100;
const LARGEST_PAGE = 1000;
/** The editor shows their invisible characters, and they go back to the server. */
const SOURCES = new Set(["yaml", "tests"]);
/** They are posted, and change nothing. */
const QUESTIONS = new Set<Operation>(["POST /rules/validate", "POST /rules/try", "POST /replay"]);

/** A number that rises, for views to follow. */
function counter() {
  const listeners = new Set<() => void>();
  let count = 0;
  const subscribe = (notify: () => void) => {
    listeners.add(notify);
    return () => void listeners.delete(notify);
  };
  const raise = () => {
    count += 1;
    listeners.forEach((notify) => notify());
  };
  return { raise, useCount: () => useSyncExternalStore(subscribe, () => count) };
}

const { raise: noteChange, useCount: useChanges } = counter();
const { raise: noteRefusal, useCount: useRefusals } = counter();

async function send(operation: Operation, input: object, { id = "", revision, signal }: Options) {
  const [method = "", route = ""] = operation.split(" ");
  const reads = method === "GET";
  const path = route.replace(/\{\w+\}/, encodeURIComponent(id)) + (reads ? query(input as Params) : "");
  const headers = {
    "Content-Type": "application/json",
    ...(revision !== undefined && { "If-Match": `"${revision}"` }),
  };
  let response, text;
  try {
    response = await fetch(`/api/v1${path}`, { method, headers, body: reads ? null : JSON.stringify(input), signal });
    text = await response.text();
  } catch {
    throw new Failure(0, "The server does not answer.");
  }
  if (response.ok) return { text, headers: response.headers };
  if (response.status === 401) noteRefusal();
  if (response.status === 412) noteChange();
  if (response.headers.get("Content-Type") !== "application/json")
    throw new Failure(0, `The server does not answer: its proxy gave status ${response.status}.`);
  const { error } = parse(text) as { error: { message: string } };
  throw new Failure(response.status, sentence(error.message));
}

const parse = (text: string): unknown =>
  JSON.parse(text || "null", (key, it: unknown) => (typeof it === "string" && !SOURCES.has(key) ? visible(it) : it));

const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** After a change, every view asks again. */
export async function call<O extends Operation>(operation: O, input: Input<O>, options: Options = {}) {
  const { text } = await send(operation, input, options);
  if (!operation.startsWith("GET") && !QUESTIONS.has(operation)) noteChange();
  return (options.exact ? JSON.parse(text) : parse(text)) as Output<O>;
}

/** Asks now, after each change, and as time passes. Without `params` it asks nothing. */
export function useApi<O extends Reading>(operation: O, params?: Query<O>, id?: string): Loaded<Output<O>> {
  const ask = (signal: AbortSignal) => call(operation, params as Input<O>, { id, signal });
  return usePolled(params && JSON.stringify([operation, params, id]), ask, REFRESH_MS, useChanges());
}

/** Who is logged in, which is asked again as soon as a request is refused. */
export function useWelcome() {
  const ask = (signal: AbortSignal) => call("GET /auth", {}, { signal });
  return usePolled("auth", ask, 6 * REFRESH_MS, useChanges() + useRefusals());
}

export interface Listing<Row> extends Loaded<unknown> {
  rows: Row[];
  /** Asks for more rows, if there may be some. */
  more?: () => void;
}

/** The first rows of a list. A search may give pages that are empty, so it is also bounded in requests. */
export function useList<O extends Reading>(
  operation: O,
  params?: Query<O>,
  id?: string,
  first = PAGE,
): Listing<Item<O>> {
  const question = params && JSON.stringify([operation, params, id]);
  const [longer, setLonger] = useState({ question, wanted: first });
  const wanted = longer.question === question ? longer.wanted : first;
  const ask = async (signal: AbortSignal) => {
    const rows: Item<O>[] = [];
    let cursor: string | undefined;
    let requests = 0;
    do {
      const limit = String(Math.min(wanted - rows.length, LARGEST_PAGE));
      const answer = await call(operation, { ...params, limit, cursor } as Input<O>, { id, signal });
      const page = answer as { data: Item<O>[]; next_cursor: string | null };
      rows.push(...page.data);
      cursor = page.next_cursor ?? undefined;
    } while (cursor && rows.length < wanted && ++requests < wanted / 10);
    return { rows, cursor };
  };
  const loaded = usePolled(question, ask, REFRESH_MS, `${useChanges()} ${wanted}`);
  const more = loaded.data?.cursor ? () => setLonger({ question, wanted: wanted * 2 }) : undefined;
  return { ...loaded, rows: loaded.data?.rows ?? [], more };
}

export const useAll = <O extends Reading>(operation: O) => useList(operation, {}, undefined, Infinity);

/** Saves every page of a list as one CSV file. The mark at its start tells a spreadsheet that it is UTF-8. */
export async function download<O extends Reading>(name: string, operation: O, params: Query<O> & Params, id?: string) {
  const parts = ["\ufeff"];
  let cursor: string | undefined;
  do {
    const { text, headers } = await send(operation, { ...params, format: "csv", cursor }, { id });
    parts.push(cursor ? text.slice(text.indexOf("\n") + 1) : text);
    cursor = headers.get("X-Next-Cursor") ?? undefined;
  } while (cursor);
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}

/** Something that a person starts: whether it runs, and what came of it. */
export function useAction<Words extends unknown[], Result>(action: (...words: Words) => Promise<Result>) {
  const [state, setState] = useState<Loaded<Result> & { busy?: boolean }>({});
  const run = (...words: Words) => {
    if (state.busy) return;
    setState({ data: state.data, busy: true });
    action(...words).then(
      (data) => setState({ data }),
      (failure: Failure) => setState({ failure }),
    );
  };
  return { ...state, run, clear: () => setState({}) };
}
