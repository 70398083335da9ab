// The connection to `picket browser host`. Start at `askHost`, which always answers, and in time.
//
// The browser starts the host for the first question, and again for the first one after it has ended. An open
// connection also keeps this script from being put to sleep.

import { PATIENCE, type Reply } from "../wire";

const HOST = "dev.picket.host";

/** A long reply comes in parts. */
type Message = Reply & { id: number; part?: string; is_last?: boolean };

const waiting = new Map<number, { parts: string; settle: (reply: Reply) => void }>();
let port: chrome.Port | undefined;
let lastId = 0;
let isClosed: boolean | undefined;

export function askHost(question: object): Promise<Reply> {
  return new Promise((resolve) => {
    const id = ++lastId;
    const timer = setTimeout(() => drop(`\`picket\` has not answered for ${PATIENCE / 1000} seconds`), PATIENCE);
    const settle = (reply: Reply): void => {
      clearTimeout(timer);
      waiting.delete(id);
      resolve(reply);
    };
    waiting.set(id, { parts: "", settle });
    try {
      (port ??= connect()).postMessage({ ...question, id });
    } catch (error) {
      drop(`\`picket\` cannot be reached (${String(error)})`);
    }
  });
}

/** Whether the policy stops what cannot be judged, as the host last said. */
export async function failsClosed(): Promise<boolean> {
  return isClosed ?? (await chrome.storage.local.get("isClosed")).isClosed ?? false;
}

function connect(): chrome.Port {
  const opened = chrome.runtime.connectNative(HOST);
  opened.onMessage.addListener(receive);
  opened.onDisconnect.addListener(() => {
    const said = (opened.error ?? chrome.runtime.lastError)?.message ?? "";
    const isMissing = /not found|no such native|forbidden/i.test(said);
    if (port === opened) drop(isMissing ? "its host is missing; run `picket browser install`" : "`picket` has ended");
  });
  return opened;
}

function receive(message: Message): void {
  const question = waiting.get(message.id);
  if (!question) return;
  question.parts += message.part ?? "";
  if (message.is_last === false) return;
  const reply = message.is_last ? (JSON.parse(question.parts) as Reply) : message;
  if (typeof reply.is_closed === "boolean") {
    if (reply.is_closed !== isClosed) void chrome.storage.local.set({ isClosed: reply.is_closed });
    isClosed = reply.is_closed;
  }
  showState(reply.error ?? "");
  question.settle(reply);
}

function drop(error: string): void {
  port?.disconnect();
  port = undefined;
  showState(error);
  waiting.forEach((question) => question.settle({ error }));
}

let shown: string | undefined;

function showState(error: string): void {
  if (error === shown) return;
  shown = error;
  void chrome.action.setBadgeBackgroundColor({ color: "#c42b3e" });
  void chrome.action.setBadgeText({ text: error && "!" });
  void chrome.action.setTitle({ title: error ? `Picket is not working: ${error}` : "Picket" });
}
