// Holds what `fetch` and `sendBeacon` send until it is judged. Start at `send`.

import { apply, construct, defineProperty, getter, matches, method } from "../natives";
import { filter, judge, type Filter } from "./channel";
import { bare, held, wrap } from "./wrap";

/** The page is given no reason, since that names a rule. The person gets it in a notice. */
const REFUSAL = JSON.stringify({ error: { type: "picket_policy", message: "Blocked by Picket." } });

export const [NativeRequest, NativeResponse, nativeFetch] = [Request, Response, fetch];
const [urlOf, verbOf] = [getter(Request.prototype, "url"), getter(Request.prototype, "method")];
const [clone, bytesOf] = [method(Request.prototype.clone), method(Request.prototype.arrayBuffer)];

export function wrapFetch(): void {
  wrap(window, "fetch", (native, self, values: Parameters<typeof fetch>) => {
    const { 0: input, 1: init } = values;
    const isRequest = isARequest(input);
    const target = held(isRequest ? urlOf(input) : input, init?.method ?? (isRequest ? verbOf(input) : "GET"));
    return target ? send(() => construct(NativeRequest, values)) : apply(native, self, values);
  });
  wrap(Navigator.prototype, "sendBeacon", (native, self, values: Parameters<Navigator["sendBeacon"]>) => {
    const target = held(values[0]);
    if (!target) return apply(native, self, values);
    const init: RequestInit = { method: "POST", body: values[1], credentials: "include", keepalive: true };
    send(() => new NativeRequest(target.url, init)).catch(() => undefined);
    return true;
  });
}

/** Unlike `instanceof`, it knows another frame's. */
function isARequest(input: unknown): input is Request {
  try {
    return typeof input === "object" && urlOf(input as Request) !== undefined;
  } catch {
    return false;
  }
}

/** Does what `fetch` does, past the rules. The request is made here so that a bad one rejects and does not throw. */
export async function send(make: () => Request): Promise<Response> {
  let request = make();
  const packing = /^(gzip|deflate)$/.exec(request.headers.get("content-encoding") ?? "")?.[0] as CompressionFormat;
  const sent = await bytesOf(clone(request));
  if (sent.byteLength === 0) return nativeFetch(request);
  const body = packing ? await through(sent, new DecompressionStream(packing)).catch(() => sent) : sent;
  const isForm = matches(/^application\/x-www-form-urlencoded/i, request.headers.get("content-type") ?? "");
  const verdict = await judge(urlOf(request), body, isForm);
  if (verdict.isStopped) {
    const headers = { "content-type": "application/json", "x-should-retry": "false" };
    return new NativeResponse(REFUSAL, { status: 403, statusText: "Forbidden", headers });
  }
  if (verdict.text !== null) {
    const body = packing ? await through(verdict.text, new CompressionStream(packing)) : verdict.text;
    const { referrer, referrerPolicy } = request;
    request = new NativeRequest(request, bare({ body, referrer, referrerPolicy }));
  }
  const response = await nativeFetch(request);
  if (!verdict.hasAnswer || response.status !== 200 || !response.body) return response;
  const isEvents = matches(/^text\/event-stream/i, response.headers.get("content-type") ?? "");
  const judged = new NativeResponse(filtered(response.body, filter(verdict.exchange, isEvents)), response);
  for (const key of ["url", "type", "redirected"] as const) defineProperty(judged, key, { value: response[key] });
  return judged;
}

function through(content: BlobPart, stream: GenericTransformStream): Promise<ArrayBuffer> {
  return new NativeResponse(new Blob([content]).stream().pipeThrough(stream)).arrayBuffer();
}

function filtered(source: ReadableStream<Uint8Array>, pass: Filter): ReadableStream<Uint8Array> {
  const [reader, decoder, encoder] = [source.getReader(), new TextDecoder(), new TextEncoder()];
  let isCancelled = false;
  // What has come of an answer is judged and recorded even if it breaks off.
  const cancel = (reason: unknown): void => {
    isCancelled = true;
    reader.cancel(reason).catch(() => undefined);
    void pass("", "cut");
  };
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    try {
      for (let text: string | null = ""; !text;) {
        const { done, value } = await reader.read();
        text = await pass(decoder.decode(value, { stream: !done }), done ? "whole" : null);
        if (isCancelled) return;
        if (text === null) throw new TypeError("Blocked by Picket.");
        if (text) controller.enqueue(encoder.encode(text));
        if (done) return controller.close();
      }
    } catch (error) {
      cancel(error);
      throw error;
    }
  }
  return new ReadableStream({ pull, cancel });
}
