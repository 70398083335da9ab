// Holds what an `XMLHttpRequest` sends. Start at `wrapXhr`.
//
// Its answer cannot be held back or changed. So a request in the table is made with `fetch`, and the object is given
// the properties and events that it would have had.

import { apply, defineProperty, deleteProperty, method } from "../natives";
import { ask } from "./channel";
import { NativeRequest, send } from "./fetch";
import { bare, held, wrap } from "./wrap";

interface Call {
  url: string;
  verb: string;
  isAsync: boolean;
  headers: Headers;
  /** There is one once it has been sent. */
  control?: AbortController;
  abort?: () => void;
  /** The properties that have been put on the object. */
  keys: string[];
}

const calls = new WeakMap<XMLHttpRequest, Call | undefined>();
const callOf = method<typeof calls, [XMLHttpRequest], Call | undefined>(calls.get);
const setCall = method<typeof calls, [XMLHttpRequest, Call | undefined], unknown>(calls.set);

export function wrapXhr(): void {
  const { prototype } = XMLHttpRequest;
  wrap(prototype, "open", (native, xhr: XMLHttpRequest, values: [string, string, boolean?]) => {
    const [earlier, verb, target] = [callOf(calls, xhr), values[0], held(values[1], values[0])];
    earlier?.control?.abort();
    earlier?.keys.forEach((key) => deleteProperty(xhr, key));
    const isAsync = values.length < 3 || Boolean(values[2]);
    setCall(calls, xhr, target && bare({ url: target.url, verb, isAsync, headers: new Headers(), keys: [] }));
    apply(native, xhr, values);
  });
  wrap(prototype, "setRequestHeader", (native, xhr: XMLHttpRequest, values: [string, string]) => {
    apply(native, xhr, values);
    callOf(calls, xhr)?.headers.append(values[0], values[1]);
  });
  wrap(prototype, "send", (native, xhr: XMLHttpRequest, values: [XMLHttpRequestBodyInit?]) => {
    const call = callOf(calls, xhr);
    if (!call) return apply(native, xhr, values);
    if (call.control) throw new DOMException("The request has been sent already.", "InvalidStateError");
    if (call.isAsync) return void perform(xhr, call, values[0]);
    void ask({ type: "unreadable", url: call.url, flaw: "synchronous" });
    throw new DOMException("Picket cannot check a synchronous request.", "NetworkError");
  });
  wrap(prototype, "abort", (native, xhr: XMLHttpRequest) =>
    (callOf(calls, xhr)?.abort ?? (() => apply(native, xhr, [])))(),
  );
}

async function perform(xhr: XMLHttpRequest, call: Call, body?: XMLHttpRequestBodyInit): Promise<void> {
  const control = (call.control = new AbortController());
  const { signal } = control;
  const set = (properties: object): void => {
    for (const [key, value] of Object.entries(properties)) {
      if (!call.keys.includes(key)) call.keys.push(key);
      defineProperty(xhr, key, { value, configurable: true });
    }
  };
  let loaded = 0;
  const fire = (target: EventTarget, ...types: string[]): void =>
    types.forEach((type) => target.dispatchEvent(new ProgressEvent(type, { loaded })));
  // A listener may abort the request, or open another.
  const enter = (readyState: number): void => {
    signal.throwIfAborted();
    set({ readyState });
    fire(xhr, "readystatechange");
    signal.throwIfAborted();
  };
  const fail = (type: string): void => {
    if (signal.aborted || xhr.readyState === xhr.DONE) return;
    control.abort();
    set({ readyState: xhr.DONE, status: 0, statusText: "" });
    fire(xhr, "readystatechange", type, "loadend");
  };
  const timer = xhr.timeout ? setTimeout(fail, xhr.timeout, "timeout") : undefined;
  call.abort = () => fail("abort");
  fire(xhr, "loadstart");
  try {
    const credentials = xhr.withCredentials ? "include" : "same-origin";
    const init = bare<RequestInit>({ method: call.verb, headers: call.headers, body, credentials, signal });
    const response = await send(() => new NativeRequest(call.url, init));
    const { status, statusText, url, headers } = response;
    signal.throwIfAborted();
    if (body) fire(xhr.upload, "loadstart", "progress", "load", "loadend");
    set({
      status,
      statusText,
      responseURL: url,
      getResponseHeader: (name: string) => headers.get(name),
      getAllResponseHeaders: () => [...headers].map(([name, value]) => `${name}: ${value}\r\n`).join(""),
    });
    enter(xhr.HEADERS_RECEIVED);
    if (xhr.responseType === "" || xhr.responseType === "text") {
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let text = "", chunk; (chunk = await reader?.read()) && !chunk.done;) {
        text += chunk.value;
        loaded = text.length;
        set({ response: text, responseText: text });
        enter(xhr.LOADING);
        fire(xhr, "progress");
      }
    } else {
      set({ response: await whole(response, xhr.responseType) });
    }
    enter(xhr.DONE);
    fire(xhr, "load", "loadend");
  } catch {
    fail("error");
  } finally {
    clearTimeout(timer);
  }
}

async function whole(response: Response, type: XMLHttpRequestResponseType): Promise<unknown> {
  const blob = await response.blob();
  if (type === "json") return new Response(blob).json().catch(() => null);
  return type === "blob" ? blob : type === "arraybuffer" ? blob.arrayBuffer() : null;
}
