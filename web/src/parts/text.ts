// Makes what an agent wrote safe to read, and counts things.

/** Spells out the characters that would hide text or turn it around. */
export function visible(text: string): string {
  return text.replace(/(?![\n\t\u200d]|\r\n)[\p{Cc}\p{Cf}]/gu, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
}

/** Keeps both ends, since hosts and paths differ at either. */
export function shorten(text: string, most: number): string {
  const characters = Array.from(text);
  const half = Math.floor(most / 2);
  return characters.length <= most ? text : [...characters.slice(0, half), "…", ...characters.slice(1 - half)].join("");
}

/** Whether the texts hold every word of the query between them, in any case. */
export function matches(query: string, ...texts: string[]): boolean {
  const all = texts.join("\n").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/** The end of a session's own key, which tells it from others: many keys start with the time. */
export function sessionKey(id: string): string {
  return visible(id.slice(id.lastIndexOf("/") + 1).slice(-8));
}
