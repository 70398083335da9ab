// The content script, which a page cannot reach: it carries the wrappers' questions, and shows notices.

import { chatAt } from "../sites";
import { CALL, OFFER, type Notice, type Question } from "../wire";
import { ask } from "./ask";
import { guardInput } from "./input";
import { show } from "./notice";

const { port1: port, port2: theirs } = new MessageChannel();
/** It keeps this frame's exchanges apart from every other's. */
const frame = crypto.getRandomValues(new Uint32Array(4)).join("-");

port.onmessage = async ({ data: { id, question } }: MessageEvent<{ id: number; question: Question }>) => {
  if (question.type === "text") return;
  const own = "exchange" in question ? { ...question, exchange: `${frame}/${question.exchange}` } : question;
  port.postMessage({ id, ...(await ask(own)) });
};

// Either script may be the first to run. Both do before the page's, so those never see the port.
const offer = (): boolean => dispatchEvent(new MessageEvent(OFFER, { ports: [theirs], cancelable: true }));
if (offer()) addEventListener(CALL, offer, { once: true });

if (window === top) chrome.runtime.onMessage.addListener((notice: Notice) => show(notice));
if (chatAt(URL.parse(origin)?.hostname ?? "")) guardInput();
