// The wrappers' way to the content script. Start at `judge`.
//
// It is a port that is handed over before the page's scripts run, and stays in this closure. A message on the window
// could be read and forged by any of them.

import { getter, method } from "../natives";
import { CALL, OFFER, type End, type Question, type Verdict } from "../wire";
import { bare } from "./wrap";

type Answered = Verdict & { id: number };

const NativePromise = Promise;
const post = method<MessagePort, [unknown], unknown>(MessagePort.prototype.postMessage);
const dataOf = getter<MessageEvent<Answered>, "data">(MessageEvent.prototype, "data");
const decode = method(TextDecoder.prototype.decode);
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const waiting = bare<Record<number, ((verdict: Verdict) => void) | undefined>>({});
let port: MessagePort | undefined;
let lastId = 0;

function accept(offer: Event): void {
  offer.preventDefault();
  [port] = (offer as MessageEvent).ports;
  if (!port) return;
  port.onmessage = (event) => {
    const verdict = bare(dataOf(event));
    waiting[verdict.id]?.(verdict);
    waiting[verdict.id] = undefined;
  };
}

addEventListener(OFFER, accept, { once: true });
dispatchEvent(new Event(CALL));

export function ask(question: Question): Promise<Verdict> {
  return new NativePromise((resolve, reject) => {
    if (!port) return reject(new TypeError("Picket's content script is not running"));
    waiting[++lastId] = resolve;
    post(port, { id: lastId, question });
  });
}

/** The verdict on a request's body, and the name by which its answer is judged. */
export async function judge(url: string, body: string | ArrayBuffer, isForm = false): Promise<Judged> {
  const exchange = `${++lastId}`;
  let question: Question;
  try {
    question = { type: "prompt", url, exchange, isForm, text: typeof body === "string" ? body : decode(utf8, body) };
  } catch {
    question = { type: "unreadable", url, flaw: "binary" };
  }
  return bare({ ...(await ask(question)), exchange });
}

export type Judged = Verdict & { exchange: string };

/** Takes more of an answer, and gives what may be shown of it, or `null` once it is blocked. */
export type Filter = (text: string, end: End | null) => Promise<string | null>;

export function filter(exchange: string, isEvents: boolean): Filter {
  // What the host has not given back. If it fails and the policy is open, the answer goes on from there.
  let kept = "";
  let state: "judged" | "unjudged" | "over" = "judged";
  let last: Promise<string | null> = NativePromise.resolve("");
  const step: Filter = async (text, end) => {
    await last;
    if (state !== "judged") return state === "unjudged" ? text : null;
    kept += text;
    const verdict = await ask({ type: "answer", exchange, text, isEvents, end });
    if (verdict.isStopped || end) state = "over";
    if (verdict.isStopped) return null;
    if (verdict.isUnjudged) {
      state = "unjudged";
      return kept;
    }
    // A redaction changes the length of a line, but not their number.
    const shown = verdict.text ?? "";
    for (let lines = shown.split("\n").length - 1; lines > 0; lines -= 1) kept = kept.slice(kept.indexOf("\n") + 1);
    return shown;
  };
  return (text, end) => (last = step(text, end));
}
