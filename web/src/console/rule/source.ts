// Reads and writes single keys of a rule's YAML, and leaves the rest as it was typed.

import { isMap, isNode, isScalar, parseAllDocuments, stringify } from "yaml";
import type { Mode } from "../../wire/server";

export const EXAMPLE = `# Replace this with a rule in CEL or Sigma, or describe one below.
#
# id: acme.release.npm_publish
# version: "1.0"
# title: Package published
# description: The agent publishes an npm package.
# severity: high
# deny_message: Releases go through CI. Ask your user.
# expr: |-
#   effects.exists(e, e.program == "npm" && "publish" in e.operands)
`;

/** The parser goes on after a fault, so a text that is being typed has its keys too. */
function topOf(yaml: string) {
  const maps = parseAllDocuments(yaml).map((it) => it.contents);
  return maps.find((it) => isMap(it));
}

/** The keys of the first rule, with their values if those are plain. */
export function keysOf(yaml: string): Map<unknown, unknown> {
  const plain = (node: unknown) => (isScalar(node) ? node.value : undefined);
  return new Map(topOf(yaml)?.items.map(({ key, value }) => [plain(key), plain(value)]));
}

export function withKey(text: string, name: string, value: string | boolean): string {
  const yaml = /(^|\n)$/.test(text) ? text : `${text}\n`;
  const top = topOf(yaml);
  // Blanks at the ends of a block would run into what follows it.
  const isPadded = String(value) !== String(value).trim();
  const entry = isPadded ? `${name}: ${JSON.stringify(value)}\n` : stringify({ [name]: value }, { lineWidth: 0 });
  if (!top) return yaml + entry;
  if (top.flow) return yaml;
  const lineEnd = (at: number) => yaml.indexOf("\n", at - 1) + 1;
  const rangeOf = (name: string) => {
    const { key, value } = top.items.find((it) => isScalar(it.key) && it.key.value === name) ?? {};
    return isNode(key) ? { from: key.range[0], to: (value ?? key).range[1] } : undefined;
  };
  const old = rangeOf(name);
  if (!old) {
    const at = lineEnd(rangeOf(typeof value === "string" ? "title" : "severity")?.to ?? top.range[1]);
    return yaml.slice(0, at) + entry + yaml.slice(at);
  }
  const comment = yaml.slice(old.to, lineEnd(old.to)).trim();
  const commented = comment ? entry.replace("\n", () => ` ${comment}\n`) : entry;
  return yaml.slice(0, old.from) + commented + yaml.slice(lineEnd(old.to));
}

const isCel = (keys: Map<unknown, unknown>) => keys.has("expr") || keys.has("sequence");

/** Only a rule in CEL has its mode in its text. */
export function withMode(yaml: string, mode: Mode): string {
  const keys = keysOf(yaml);
  const wanted = { enabled: mode !== "disabled", enforce: mode === "ask" || mode === "enforce" };
  const had = { enabled: keys.get("enabled") ?? true, enforce: keys.get("enforce") ?? false };
  const changed = (["enforce", "enabled"] as const).filter((key) => isCel(keys) && had[key] !== wanted[key]);
  return changed.reduce((text, key) => withKey(text, key, wanted[key]), yaml);
}

/** The mode after an edit. It stays unless `enabled` or `enforce` has changed. The text cannot say whether it `asks`. */
export function modeAfter(before: string, after: string, mode: Mode, asks: boolean): Mode {
  const [old, now] = [before, after].map(keysOf);
  if (["enabled", "enforce"].every((key) => old?.get(key) === now?.get(key))) return mode;
  if (now?.get("enabled") === false) return "disabled";
  return now?.get("enforce") !== true ? "monitor" : asks ? "ask" : "enforce";
}
