// The messages on the way from a page to `picket` and back. crates/commands/src/browser/wire.rs has the host's side.
//
// A page's wrappers ask the content script, that asks the background script, and only that reaches the host.

/** The events by which the two scripts of a frame meet, before the page's own run. */
export const OFFER = "picket-offer";
export const CALL = "picket-call";
/** It shows the content script a file input that is in no document. */
export const PICKER = "picket-picker";

/** The most characters that are judged at once. Escaped, they still fit a message to the host. */
export const MAX_LENGTH = 10 << 20;
/** How long the host may take, in milliseconds. A rule's scan has 15 seconds. */
export const PATIENCE = 20_000;

export interface Shape {
  /** The field of a form that has the prompt. */
  field?: string;
  prompt: string[];
  /** The strings of an answer that add to it, and those that repeat it from its start. */
  deltas?: string[];
  wholes?: string[];
}

export type End = "whole" | "cut";
export type Flaw = "binary" | "large" | "synchronous";

/** What a frame asks. `text` is pasted or uploaded, and only the content script asks about that. */
export type Question =
  | { type: "prompt"; url: string; exchange: string; text: string; isForm: boolean }
  | { type: "answer"; exchange: string; text: string; isEvents: boolean; end: End | null }
  | { type: "unreadable"; url: string | null; flaw: Flaw }
  | { type: "text"; text: string };

/** It names no rule, since the page gets it. */
export interface Verdict {
  isStopped: boolean;
  /** The host has failed, and the policy lets it pass. */
  isUnjudged: boolean;
  /** A prompt if it has changed, or what may be shown of an answer. */
  text: string | null;
  hasAnswer: boolean;
}

export interface Notice {
  kind: "blocked" | "redacted" | "warning";
  text: string;
}

export interface Rule {
  id: string;
  title: string;
  state: "loaded" | "skipped" | "failed";
  note: string;
}

export interface Reply {
  is_closed?: boolean | null;
  text?: string | null;
  has_answer?: boolean;
  stop?: string | null;
  warning?: string | null;
  error?: string | null;
  status?: { version: string; capabilities: string[]; rules: Rule[]; problems: string[] } | null;
}

/** What the policy makes of something that could not be judged, and what the person is told. */
export function failure(cause: string, isClosed: boolean): [Verdict, Notice] {
  const outcome = isClosed ? "Picket blocked this, as it could not be checked" : "Picket has not checked this";
  return [
    { isStopped: isClosed, isUnjudged: !isClosed, text: null, hasAnswer: false },
    { kind: isClosed ? "blocked" : "warning", text: `${outcome}: ${cause}.` },
  ];
}
