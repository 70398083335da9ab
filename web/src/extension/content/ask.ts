// Asks the background script, and follows the policy if that cannot answer. Start at `ask`.

import { failure, MAX_LENGTH, PATIENCE, type Question, type Verdict } from "../wire";
import { show } from "./notice";

/** Kept here too, since a script whose extension has been reloaded or removed can read no storage. */
let isClosed = false;

function recall(): void {
  void chrome.storage.local.get("isClosed").then((stored) => (isClosed = stored.isClosed ?? false));
}

recall();

export async function ask(question: Question): Promise<Verdict> {
  if ((question.type === "prompt" || question.type === "text") && question.text.length > MAX_LENGTH) {
    return ask({ type: "unreadable", url: question.type === "prompt" ? question.url : null, flaw: "large" });
  }
  let timer: number | undefined;
  try {
    const late = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, PATIENCE + 5000)));
    const verdict = await Promise.race([chrome.runtime.sendMessage<Verdict | undefined>(question), late]);
    if (question.type !== "answer") recall();
    if (verdict) return verdict;
  } catch {
    // It is told below.
  } finally {
    clearTimeout(timer);
  }
  const [verdict, notice] = failure("its extension does not answer; reload this page", isClosed);
  show(notice);
  return verdict;
}
