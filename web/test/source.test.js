// Writing one key of a rule's YAML, on layouts and values that are made from a seed.

import assert from "node:assert/strict";
import path from "node:path";
import { it } from "node:test";
import { runnerImport } from "vite";
import { parse } from "yaml";

const file = path.join(import.meta.dirname, "../src/console/rule/source.ts");
const { withKey, withMode, modeAfter } = (await runnerImport(file, { configFile: false })).module;

const ENTRIES = [
  ["id: a.b"],
  ["title: Plain", "title: 'Quoted: #1' # why", "title:", "title: # later", "title: >\n  Folded\n  twice", ""],
  ["description: |-\n  One.\n\n  Two.", "description: |+\n  Kept.\n", 'description: "a\n  b" # why', ""],
  ["severity: low # why", "severity: low"],
  ["enforce: true", "enforce:   false", ""],
  ["enabled: false", ""],
  ["expr: |\n  true\n# the end", "sequence:\n  steps: []"],
];
const PIECES = ["a", " ", "\n", ": ", "#", "'", '"', "true", "7", "- ", "|", "é😀", "---"];

it("changes that key and no other", () => {
  let seed = 1;
  const below = (size) => (seed = (seed * 48271) % 2147483647) % size;
  const pick = (all) => all[below(all.length)];
  for (let round = 0; round < 3000; round += 1) {
    const entries = ENTRIES.map((it) => [below(100), pick(it)]).sort((a, b) => a[0] - b[0]);
    const yaml = pick(["", "# About\n"]) + entries.flatMap((it) => it[1] || []).join("\n") + "\n";
    const [key, value] = [
      pick(["title", "description"]),
      Array.from({ length: below(5) }, () => pick(PIECES)).join(""),
    ];
    const edited = withKey(yaml, key, value);
    assert.deepEqual(parse(edited), { ...parse(yaml), [key]: value }, `${yaml}\nbecame\n${edited}`);

    const mode = pick(["monitor", "ask", "enforce", "disabled"]);
    const { enabled = true, enforce = false, ...rest } = parse(withMode(yaml, mode));
    assert.deepEqual([enabled, enforce], [mode !== "disabled", mode === "ask" || mode === "enforce"]);
    assert.deepEqual({ ...parse(yaml), enabled, enforce }, { ...rest, enabled, enforce });
    assert.equal(modeAfter(yaml, edited, mode), mode);
  }
});
