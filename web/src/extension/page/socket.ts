// Holds the messages of a `WebSocket` in the table, each way in their order. Start at `wrapSockets`.

import { apply, construct, getter, matches, method } from "../natives";
import type { Route } from "../sites";
import { filter, judge, type Filter } from "./channel";
import { bare, held, wrap } from "./wrap";

interface Line {
  url: string;
  route: Route;
  outgoing: Promise<unknown>;
  incoming: Promise<unknown>;
  /** It judges the answer that is under way. */
  pass?: Filter;
}

const lines = new WeakMap<WebSocket, Line>();
const lineOf = method<typeof lines, [WebSocket], Line | undefined>(lines.get);
const setLine = method<typeof lines, [WebSocket, Line], unknown>(lines.set);
const [urlOf, stateOf] = [getter(WebSocket.prototype, "url"), getter(WebSocket.prototype, "readyState")];
const { OPEN } = WebSocket;

export function wrapSockets(): void {
  const { prototype } = WebSocket;
  const handler: ProxyHandler<typeof WebSocket> = {
    construct: (native, values, kind) => watch(construct(native, values, kind)),
  };
  window.WebSocket = prototype.constructor = new Proxy(WebSocket, bare(handler));
  wrap(prototype, "send", (native, socket: WebSocket, values: [BlobPart]) => {
    const line = lineOf(lines, socket);
    if (!line || stateOf(socket) !== OPEN) return apply(native, socket, values);
    // The page may use its buffer again as soon as this returns.
    const data = typeof values[0] === "object" ? new Blob(values) : `${values[0]}`;
    line.outgoing = after(line.outgoing, async () => {
      const verdict = await judge(line.url, typeof data === "string" ? data : await data.arrayBuffer());
      if (verdict.isStopped) return;
      if (verdict.hasAnswer) line.pass = filter(verdict.exchange, false);
      const changed = verdict.text !== null && typeof data !== "string" ? new Blob([verdict.text]) : verdict.text;
      apply(native, socket, [changed ?? data]);
    });
  });
  wrap(prototype, "close", (native, socket: WebSocket, values: unknown[]) => {
    const line = lineOf(lines, socket);
    if (!line || stateOf(socket) !== OPEN) return apply(native, socket, values);
    line.outgoing = after(line.outgoing, () => apply(native, socket, values));
  });
}

/** Its listeners are the first, so they can keep an event from the page's and send a copy later. */
function watch(socket: WebSocket): WebSocket {
  const target = held(urlOf(socket));
  if (!target) return socket;
  const line: Line = bare({ ...target, outgoing: Promise.resolve(), incoming: Promise.resolve() });
  const end = target.route.socket?.end;
  setLine(lines, socket, line);
  if (!end) return socket;
  const deliver = (data: unknown, origin: string): boolean =>
    socket.dispatchEvent(new MessageEvent("message", { data, origin }));
  const intercept = <E extends Event>(event: E, later: (pass?: Filter) => unknown): void => {
    if (!event.isTrusted) return;
    const { pass } = line;
    event.stopImmediatePropagation();
    line.incoming = after(line.incoming, () => later(pass));
  };
  socket.addEventListener("message", (event) => {
    const { data, origin } = event;
    const isLast = typeof data === "string" && matches(end, data);
    intercept(event, async (pass) => {
      if (!pass || typeof data !== "string") return deliver(data, origin);
      // The host reads a message as a line. Between the tokens of JSON, a line break is a blank like any other.
      const shown = await pass(`${data.replaceAll("\n", " ")}\n`, isLast ? "whole" : null);
      // The page still hears that a blocked answer is over.
      for (const message of shown?.split("\n").slice(0, -1) ?? (isLast ? [data] : [])) deliver(message, origin);
    });
    if (isLast && event.isTrusted) line.pass = undefined;
  });
  socket.addEventListener("close", (event) =>
    intercept(event, async (pass) => {
      await pass?.("", "cut");
      socket.dispatchEvent(new CloseEvent("close", event));
    }),
  );
  return socket;
}

/** A step that fails does not hold up those after it. */
async function after(earlier: Promise<unknown>, step: () => unknown): Promise<void> {
  await earlier;
  try {
    await step();
  } catch (error) {
    reportError(error);
  }
}
