// The background script: puts a frame's question to the host, and tells the person what came of it.
//
// The tab and the site come from the browser and the shape from the table, so a frame can claim none of them.

import { chatAt, routeOf } from "../sites";
import { failure, MAX_LENGTH, type Flaw, type Notice, type Question, type Reply, type Verdict } from "../wire";
import { askHost, failsClosed } from "./host";

const FLAWS: Record<Flaw, string> = {
  binary: "it is not text",
  large: `it is larger than ${MAX_LENGTH >> 20} MiB`,
  synchronous: "the page cannot wait for a verdict",
};

// So that the badge is right and the policy known before the first prompt.
chrome.runtime.onInstalled.addListener(status);
chrome.runtime.onStartup.addListener(status);

chrome.runtime.onMessage.addListener((question: Question, sender, respond) => {
  if (sender.url?.startsWith(chrome.runtime.getURL(""))) void status().then(respond);
  else void judge(question, sender).then(respond);
  return true;
});

async function status(): Promise<Reply> {
  return { ...(await askHost({ type: "status" })), is_closed: await failsClosed() };
}

async function judge(question: Question, sender: chrome.Sender): Promise<Verdict> {
  const tab = sender.tab?.id ?? -1;
  const site = URL.parse(sender.origin ?? sender.url ?? "")?.hostname || "unknown";
  const message = forHost(question, tab, site);
  const reply = message ? await askHost(message) : { error: "the request is to no site that it knows" };
  const [verdict, notice] = reply.error ? failure(reply.error, await failsClosed()) : outcome(question, reply);
  // The frame that asks may be out of sight.
  if (notice && sender.tab) chrome.tabs.sendMessage(tab, notice, { frameId: 0 }).catch(() => undefined);
  return verdict;
}

function forHost(question: Question, tab: number, site: string): object | undefined {
  if (question.type === "answer") {
    const { type, exchange, text, isEvents, end } = question;
    return { type, exchange, text, is_events: isEvents, end };
  }
  const address = question.type === "text" ? null : question.url;
  const url = URL.parse(address ?? `https://${site}/`);
  const route = url && (address === null ? chatAt(site) : routeOf(url.hostname, url.pathname));
  if (!url || !route) return undefined;
  const place = { tab, site, url: url.origin + url.pathname, provider: route.provider };
  switch (question.type) {
    case "unreadable":
      return { type: "unreadable", place, cause: FLAWS[question.flaw], is_limit: question.flaw === "large" };
    case "text":
      return { type: "prompt", place, exchange: "", text: question.text, shape: { prompt: [""] } };
    case "prompt": {
      const { type, exchange, text, isForm } = question;
      const shape = route.socket?.prompt.test(text) === false ? undefined : route.shape;
      return { type, place, exchange, text, is_form: isForm, shape };
    }
  }
}

function outcome(question: Question, reply: Reply): [Verdict, Notice?] {
  const text = reply.text ?? null;
  const verdict = { isStopped: Boolean(reply.stop), isUnjudged: false, text, hasAnswer: reply.has_answer ?? false };
  if (reply.stop) return [verdict, { kind: "blocked", text: reply.stop.replace(/^Picket blocked this: /, "") }];
  if (reply.warning) return [verdict, { kind: "warning", text: reply.warning }];
  if (text === null || question.type === "answer") return [verdict];
  const what = question.type === "text" ? "what you pasted or attached" : "your message before it was sent";
  return [verdict, { kind: "redacted", text: `A rule changed part of ${what}. \`picket why\` shows which.` }];
}
