// The extension in Chromium, as `picket browser install` writes it, with `picket` as its host and local stand-ins
// for the sites. The tests share one browser, and run in order.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, beforeEach, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchWithExtension, Machine, screenshots } from "./rig.js";
import { HOSTS, serve, SITES } from "./sites.js";

const CARD = "4111 1111 1111 1111";
const HIDDEN = "[REDACTED:card_number]";
const SECRET = "Write the press release for Project Nightjar.";
const POLICY = "version: 1\nrules_dirs: [~/rules]\npacks: [sigma]\n";
const CHATGPT = SITES["chatgpt.com"];

describe("the browser extension", () => {
  const machine = new Machine("browser.yaml", "states.yaml");
  const own = (name) => path.join(machine.home, ".picket/browser", name);
  let sites, browser, worker, page, devtools, launcher;

  async function until(check) {
    for (let tries = 0; tries < 400; tries += 1, await sleep(25)) if (await check()) return;
    assert.fail(`it never held that ${check}`);
  }
  /** All the text of the page, with that in closed shadow roots. */
  async function shown() {
    const text = (node) => node.nodeValue + [...(node.shadowRoots ?? []), ...(node.children ?? [])].map(text).join("");
    return text((await devtools.send("DOM.getDocument", { depth: -1, pierce: true })).root);
  }
  const sees = (text) => until(async () => (await shown()).includes(text));
  const sent = () => sites.received.splice(0).map((it) => it.body);
  const visit = (host) => page.goto(`https://${host}/`);
  const field = () => page.getByLabel("Message");
  const badge = () => worker.evaluate(() => globalThis.chrome.action.getBadgeText({}));
  const post = (url, body, type = "application/json") =>
    page.evaluate(
      async ([url, body, type]) => {
        const response = await fetch(url, { method: "POST", body, headers: { "content-type": type } });
        return { status: response.status, text: await response.text().catch(String) };
      },
      [url, body, type],
    );
  const chat = (text) => post(CHATGPT.path, CHATGPT.body(text));
  /** Ends the host that the browser has started. */
  async function killHost() {
    process.kill(Number(fs.readFileSync(own("pid"))), "SIGKILL");
    await until(async () => (await badge()) === "!");
  }
  async function popup() {
    const opened = await browser.newPage();
    await opened.goto(new URL("popup.html", worker.url()).href);
    return opened;
  }

  before(async () => {
    machine.write(".picket/policy.yaml", POLICY);
    machine.picket("browser", "install", "--browser", "chromium", "--site", "chat.corp.example/api/chat");
    launcher = fs.readFileSync(own("host"), "utf8").replace("\nexec", () => `\necho $$ >'${own("pid")}'\nexec`);
    fs.writeFileSync(own("host"), launcher);
    sites = await serve();
    browser = await launchWithExtension(machine, HOSTS, sites.port);
    worker = browser.serviceWorkers()[0] ?? (await browser.waitForEvent("serviceworker"));
    await browser.grantPermissions(["clipboard-read", "clipboard-write"]);
    page = await browser.newPage();
    devtools = await browser.newCDPSession(page);
  });
  beforeEach(async () => {
    Object.assign(sites, { received: [], says: "Hello.", pause: undefined });
    await visit("chatgpt.com");
  });
  after(async () => {
    await browser?.close();
    sites?.close();
    await machine.remove();
  });

  it("redacts a card number that is typed into a chat page", async () => {
    await field().pressSequentially(`Pay with ${CARD}.`);
    await page.getByRole("button", { name: "Send" }).click();
    await sees("Status 200");
    assert.deepEqual(sent(), [`{"messages":[{"content":{"parts":["Pay with ${HIDDEN}."]}}]}`]);
    await sees("Redacted by Picket");
    assert.match(machine.picket("log"), /redacted.*card/is);
  });

  it("shows a block with its reason, as text that the page cannot read", async () => {
    await field().fill(SECRET);
    await page.getByRole("button", { name: "Send" }).click();
    await sees("Status 403");
    await sees("Unreleased product named (rule acme-codename). Keep it <b>out</b> of AI tools");
    await screenshots(page, "blocked");
    assert.doesNotMatch((await page.content()) + (await chat(SECRET)).text, /acme|launch/);
    assert.deepEqual(sent(), []);
  });

  for (const [host, site] of Object.entries(SITES)) {
    it(`changes only the match in a prompt and an answer of ${host}`, async () => {
      const text = (card) => `"Über" 😀\n${card} and more`;
      await visit(host.startsWith("api.") ? "app.example" : host);
      sites.says = text(CARD);
      const answer = await post(`https://${host}${site.path}`, site.body(text(CARD)), site.type);
      assert.deepEqual(sent(), [site.body(text(HIDDEN))]);
      assert.equal(site.words(answer.text), text(HIDDEN));
      assert.doesNotMatch(answer.text, /1111/);

      sites.says = "Nothing to hide here.";
      const clean = await post(`https://${host}${site.path}`, site.body("salaries"), site.type);
      if (host === "grok.com") assert.equal(clean.status, 403);
      else assert.equal(clean.text, site.answer(sites.says.match(/.{1,7}/g)).join(""));
    });
  }

  it("ends an answer that a rule blocks", async () => {
    sites.says = SECRET;
    assert.match((await chat("Hi")).text, /^TypeError/);
    await sees("Unreleased product named");
  });

  it("gives an XMLHttpRequest a long answer as it comes", async () => {
    sites.says = `${"word ".repeat(400)}${CARD}`;
    sites.pause = page.waitForFunction(() => window.hasBegun);
    const [states, text] = await page.evaluate(
      ([url, body]) =>
        new Promise((resolve) => {
          const [xhr, states] = [new XMLHttpRequest(), new Set()];
          xhr.onreadystatechange = () => states.add(`${xhr.readyState}:${xhr.status}`);
          xhr.onprogress = () => (window.hasBegun = xhr.responseText.includes("word"));
          xhr.onload = () => resolve([[...states], xhr.responseText]);
          xhr.open("POST", url);
          xhr.send(body);
        }),
      [CHATGPT.path, CHATGPT.body(CARD)],
    );
    assert.deepEqual([states, sent()], [["1:0", "2:200", "3:200", "4:200"], [CHATGPT.body(HIDDEN)]]);
    assert.equal(CHATGPT.words(text), sites.says.replace(CARD, HIDDEN));
  });

  it("judges both ways of a WebSocket", async () => {
    const message = (text) => JSON.stringify({ event: "send", content: [{ type: "text", text }] });
    await visit("copilot.microsoft.com");
    sites.says = `It is ${CARD}.`;
    const answer = await page.evaluate(
      (messages) =>
        new Promise((resolve) => {
          const [socket, texts] = [new WebSocket("/c/api/chat?api-version=2"), []];
          socket.onopen = () => messages.forEach((it) => socket.send(it));
          socket.onmessage = ({ data }) => (data.includes("done") ? socket.close() : texts.push(JSON.parse(data).text));
          socket.onclose = () => resolve(texts.join(""));
        }),
      [message(SECRET), message(CARD)],
    );
    assert.deepEqual([sent(), answer], [[message(HIDDEN)], `It is ${HIDDEN}.`]);
  });

  it("holds a beacon, a packed Request, and the fetch of a new frame", async () => {
    await page.evaluate(
      async ([url, body]) => {
        navigator.sendBeacon(url, body);
        const packed = await new Response(new Blob([body]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
        await fetch(new Request(url, { method: "POST", body: packed, headers: { "content-encoding": "gzip" } }));
        await document.body
          .appendChild(document.createElement("iframe"))
          .contentWindow.fetch(url, { method: "POST", body });
      },
      [CHATGPT.path, CHATGPT.body(CARD)],
    );
    await until(() => sites.received.length === 3);
    assert.deepEqual(sent(), Array(3).fill(CHATGPT.body(HIDDEN)));
  });

  it("reads all of a request whose shape has changed, and leaves other requests alone", async () => {
    const body = (card) => JSON.stringify({ turn: { words: card.replaceAll(" ", "") } });
    await post(CHATGPT.path, body(CARD));
    await post("/checkout", body(CARD));
    assert.deepEqual(sent(), [body(HIDDEN), body(CARD)]);
    await sees("a form that Picket does not know");
  });

  it("judges what is pasted before the page gets it", async () => {
    for (const text of [SECRET, "Use ", CARD]) {
      await page.evaluate((it) => navigator.clipboard.writeText(it), text);
      await field().press("ControlOrMeta+V");
      await (text === SECRET ? sees("Blocked by Picket") : until(() => field().inputValue()));
    }
    await sees("Redacted by Picket");
    await until(async () => (await field().inputValue()) === `Use ${HIDDEN}`);
  });

  it("judges a text file that is picked or dropped, and passes other files on", async () => {
    const file = (content) => machine.write("notes.csv", content);
    const uploaded = async (content) => {
      await until(() => sites.received.length);
      assert.deepEqual(sites.received.splice(0), [{ url: `/upload?size=${content.length}`, body: content }]);
    };
    await page.getByLabel("File").setInputFiles(file(SECRET));
    await sees("Blocked by Picket");
    // The reply is longer than one message from a host may be.
    const padding = "1,two,3\n".repeat(160_000);
    await page.getByLabel("File").setInputFiles(file(`${padding}card,${CARD}`));
    await uploaded(`${padding}card,${HIDDEN}`);
    await page.getByLabel("File").setInputFiles(machine.write("a.png", `\0 ${CARD}`));
    await uploaded(`\0 ${CARD}`);

    const [{ x, y }, data] = [await field().boundingBox(), { items: [], files: [file(CARD)], dragOperationsMask: 1 }];
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await devtools.send("Input.dispatchDragEvent", { type, x: x + 9, y: y + 9, data });
    }
    await uploaded(HIDDEN);

    const chooser = page.waitForEvent("filechooser");
    await page.evaluate(() => {
      const input = Object.assign(document.createElement("input"), { type: "file" });
      input.onchange = () => window.upload(input.files[0]);
      input.click();
    });
    await (await chooser).setFiles(file(CARD));
    await uploaded(HIDDEN);
  });

  it("gives a page no way to hear it, answer for it or reach its host", async () => {
    const found = await page.evaluate(
      async ([url, body]) => {
        const { heard } = window;
        const { port1, port2 } = new MessageChannel();
        const verdict = { isStopped: false, isUnjudged: true, text: null };
        port1.onmessage = ({ data }) => (heard.push("asked"), port1.postMessage({ id: data.id, ...verdict }));
        const before = [...heard];
        dispatchEvent(new MessageEvent("picket-offer", { ports: [port2] }));
        dispatchEvent(new Event("picket-call"));
        MessagePort.prototype.postMessage = () => heard.push("posted");
        Object.defineProperty(MessageEvent.prototype, "data", { get: () => (heard.push("read"), verdict) });
        Object.defineProperty(URL.prototype, "hostname", { get: () => "app.example" });
        const { exec } = RegExp.prototype;
        RegExp.prototype.exec = () => null;
        const response = fetch(url, { method: "POST", body });
        RegExp.prototype.exec = exec;
        return { before, status: (await response).status, heard, api: typeof window.chrome?.runtime };
      },
      [CHATGPT.path, CHATGPT.body(SECRET)],
    );
    assert.deepEqual(found, { before: [], status: 403, heard: ["picket-offer", "picket-call"], api: "undefined" });
    assert.deepEqual(sent(), []);
  });

  it("lists the rules that are loaded, skipped and failed", async () => {
    const opened = await popup();
    const rules = (state) => opened.locator("details", { hasText: `${state}: ` }).textContent();
    await opened.getByText("Protected", { exact: true }).waitFor();
    await opened.getByText("Capabilities: session, llm, tool, skill").waitFor();
    assert.match(await rules("Loaded"), /acme-codename · enforce/);
    assert.match(await rules("Skipped"), /acme-skipped · .*`connect`/);
    assert.match(await rules("Failed"), /^Failed: 1.*acme-broken/);
    await screenshots(opened, "popup");
    await opened.close();
  });

  it("starts a host that has died again, and follows an open policy if it cannot", async () => {
    await killHost();
    assert.equal((await chat(SECRET)).status, 403);
    assert.equal(await badge(), "");

    // It dies for good while it holds back the end of an answer.
    let resume;
    [sites.says, sites.pause] = ["word ".repeat(400), new Promise((resolve) => (resume = resolve))];
    const answer = page.evaluate(
      async ([url, body]) => {
        window.text = "";
        const response = await fetch(url, { method: "POST", body });
        for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) window.text += chunk;
        return window.text;
      },
      [CHATGPT.path, CHATGPT.body("Hi")],
    );
    await page.waitForFunction(() => window.text?.includes("word"));
    fs.writeFileSync(own("host"), "#!/bin/sh\nexit 1\n");
    await killHost();
    resume();
    assert.equal(CHATGPT.words(await answer), sites.says);
    await sees("Picket has not checked this: `picket` has ended");
    await chat(CARD);
    assert.equal(sent().at(-1), CHATGPT.body(CARD));
  });

  it("blocks without a host once it has known a closed policy", async () => {
    machine.write(".picket/policy.yaml", `${POLICY}on_error: closed\n`);
    fs.writeFileSync(own("host"), launcher);
    const opened = await popup();
    await opened.getByText("What cannot be checked is blocked").waitFor();
    fs.rmSync(path.join(machine.home, ".config/chromium/NativeMessagingHosts"), { recursive: true });
    await killHost();
    assert.deepEqual([(await chat("Hi")).status, sent()], [403, []]);
    await sees("could not be checked: its host is missing");
    await opened.getByRole("button", { name: "Refresh" }).click();
    await opened.getByText("Not protected").waitFor();
    assert.deepEqual(await worker.evaluate(() => globalThis.chrome.storage.local.get()), { isClosed: true });
  });
});
