// The popup: whether the host works, and what has become of each rule.

import type { Reply, Rule } from "../wire";

const STATES: [Rule["state"], string][] = [
  ["loaded", "Loaded"],
  ["skipped", "Skipped"],
  ["failed", "Failed"],
];

document.querySelector("button")?.addEventListener("click", refresh);
void refresh();

async function refresh(): Promise<void> {
  const main = document.querySelector("main");
  main?.replaceChildren(state("grey", "Asking picket…", ""));
  const reply = await chrome.runtime.sendMessage<Reply>({ type: "status" }).catch((it): Reply => ({ error: `${it}` }));
  document.querySelector("h1 small")?.replaceChildren(reply.status?.version ?? "");
  main?.replaceChildren(...sections(reply));
}

function sections({ status, error, is_closed: isClosed }: Reply): HTMLElement[] {
  const unchecked = `What cannot be checked is ${isClosed ? "blocked" : "sent as it is"}.`;
  if (!status) return [state("red", "Not protected", `Picket is not working: ${error}. ${unchecked}`)];
  const lists = STATES.map(([kind, name]) => {
    const rules = status.rules.filter((rule) => rule.state === kind);
    const items = rules.map(({ id, title, note }) => element("li", title || id, element("small", `${id} · ${note}`)));
    const list = element("details", element("summary", `${name}: ${rules.length}`), element("ul", ...items));
    list.open = kind === "failed" && rules.length > 0;
    return list;
  });
  return [
    state("green", "Protected", `Prompts, pasted text, text files and answers are checked. ${unchecked}`),
    ...status.problems.map((problem) => state("yellow", "Problem", problem)),
    element("p", element("b", "Capabilities: "), status.capabilities.join(", ")),
    ...lists,
  ];
}

function state(tone: string, title: string, text: string): HTMLElement {
  return Object.assign(element("p", element("strong", title), text), { className: `state ${tone}` });
}

function element<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (Node | string)[]) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
