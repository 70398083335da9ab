// Tells the person something, over the page. Start at `show`.
//
// It is in a closed shadow root, so the page can neither read nor style it. Styles are set on the elements, which no
// content security policy forbids.

import type { Notice } from "../wire";

const KINDS: Record<Notice["kind"], { title: string; colour: string; seconds?: number }> = {
  blocked: { title: "Blocked by Picket", colour: "#ff7b88" },
  redacted: { title: "Redacted by Picket", colour: "#a99cff", seconds: 10 },
  warning: { title: "Warning from Picket", colour: "#e8c35a" },
};
const MOST = 3;

const holder = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
const cards = new Map<string, HTMLElement>();
let stack: HTMLElement | undefined;

export function show({ kind, text }: Notice): void {
  const { title, colour, seconds } = KINDS[kind];
  const card = styled(
    "div",
    `display: grid; grid-template-columns: 1fr auto; gap: 2px 12px; margin-top: 8px; padding: 12px 16px;
     border-left: 4px solid ${colour}; border-radius: 8px; background: #14171e; box-shadow: 0 4px 20px #0005`,
  );
  const close = styled("button", "padding: 0; border: 0; font: inherit; color: #99a1b4; background: none", "Dismiss");
  const body = styled("div", "grid-column: 1 / 3; overflow-wrap: anywhere", text);
  card.role = "alert";
  card.append(styled("strong", `color: ${colour}`, title), close, body);
  close.onclick = () => dismiss(text);
  if (seconds) setTimeout(() => cards.get(text) === card && dismiss(text), seconds * 1000);

  dismiss(text);
  cards.set(text, card);
  [...cards.keys()].slice(0, -MOST).forEach(dismiss);
  stack ??= holder.attachShadow({ mode: "closed" }).appendChild(emptyStack());
  stack.append(card);
  holder.style.cssText = "all: initial !important";
  document.documentElement.append(holder);
  // The top layer is above the page's dialogs.
  stack.showPopover();
}

function dismiss(text: string): void {
  cards.get(text)?.remove();
  cards.delete(text);
}

function emptyStack(): HTMLElement {
  const element = styled(
    "div",
    `inset: 8px 16px auto auto; width: min(400px, 90vw); padding: 0; border: 0; overflow: visible; background: none;
     font: 14px/1.45 system-ui, sans-serif; color: #e7e9f0`,
  );
  element.popover = "manual";
  return element;
}

function styled(tag: string, style: string, text = ""): HTMLElement {
  const element = document.createElement(tag);
  element.style.cssText = style;
  element.textContent = text;
  return element;
}
