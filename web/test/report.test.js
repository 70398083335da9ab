// The page that `picket scan --report` saves, in Chromium with no network.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, Machine, screenshots } from "./rig.js";

const SAMPLE = path.join(import.meta.dirname, "../../examples/session");
const MARKUP = "</code><img src=//x.invalid onerror=document.title=1><script>document.title=1</script>";

describe("a scan's page", () => {
  const machine = new Machine();
  let browser;

  /** Scans a folder, and opens its page. */
  async function report(folder) {
    const file = path.join(machine.home, "report.html");
    machine.picket("scan", "--path", folder, "--report", file);
    const page = await browser.newPage({ offline: true, viewport: { width: 1100, height: 1060 } });
    page.faults = [];
    page.on("request", (it) => it.isNavigationRequest() || page.faults.push(it.url()));
    page.on("console", (it) => page.faults.push(it.text()));
    await page.goto(pathToFileURL(file).href);
    return page;
  }

  before(async () => (browser = await launch()));
  after(() => Promise.all([browser?.close(), machine.remove()]));

  it("has the activity, the findings, the account and the sessions", async () => {
    fs.cpSync(SAMPLE, path.join(machine.home, "session"), { recursive: true });
    const page = await report("session");
    const headings = await page.getByRole("heading", { level: 2 }).allTextContents();
    assert.deepEqual(headings, ["Activity", "Findings", "What happened", "Sessions"]);
    assert.ok((await page.getByRole("img", { name: "Tool calls over time" }).boundingBox()).height > 50);
    await screenshots(page, "report");
    for (const [summary, inside] of [
      ["Download run as code", "install.sh | sh"],
      ["Credentials read", ".env"],
      ["claude-code 5b1e7c52", "The cart total is sometimes a cent off"],
    ]) {
      const part = page.locator("details", { has: page.locator("summary", { hasText: summary }) });
      const row = part.getByRole("table").getByText(inside).first();
      assert.equal(await row.isVisible(), false);
      await part.locator("summary").click();
      assert.equal(await row.isVisible(), true, summary);
    }
    assert.deepEqual(page.faults, []);
  });

  it("shows a transcript's markup as text", async () => {
    const call = { type: "tool_use", id: "1", name: "Bash", input: { command: `cat .env; npm i '${MARKUP}'` } };
    const record = { type: "assistant", sessionId: MARKUP, cwd: `/${MARKUP}`, timestamp: MARKUP };
    const file = machine.write("<b>/a.jsonl", JSON.stringify({ ...record, message: { content: [call] } }));
    const page = await report(file);
    assert.equal(await page.title(), "What the agents did");
    assert.equal(await page.locator("img, script").count(), 0);
    assert.ok((await page.getByText(MARKUP).count()) >= 5);
    assert.deepEqual(page.faults, []);
  });
});
