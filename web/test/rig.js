// What the browser tests stand on: a throw-away home, the real executables, and Chromium.
//
// PICKET names the executable, CHROMIUM the browser if it is not on PATH, and SCREENSHOTS a folder to
// keep pictures in.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";

const HERE = import.meta.dirname;
const PICKET = path.resolve(process.env.PICKET ?? path.join(HERE, "../../target/debug/picket"));

/** A user's folders, with a policy that loads these files of `rules`. */
export class Machine {
  constructor(...rules) {
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "picket-web-")));
    this.home = path.join(this.folder, "home");
    this.project = path.join(this.home, "shop");
    fs.mkdirSync(this.project, { recursive: true });
    this.options = { env: { HOME: this.home, USER: "dev" }, cwd: this.home, encoding: "utf8" };
    for (const name of rules) this.write(`rules/${name}`, fs.readFileSync(path.join(HERE, "rules", name)));
    if (rules.length) this.write(".picket/policy.yaml", "version: 1\nrules_dirs: [~/rules]\n");
  }

  write(name, content) {
    const file = path.join(this.home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  picket(...words) {
    return execFileSync(PICKET, words, { ...this.options, stdio: "pipe" });
  }

  /** Calls the hook as Claude Code does, and gives its reply. */
  hook(name, fields) {
    const input = JSON.stringify({ hook_event_name: name, cwd: this.project, ...fields });
    const hook = path.join(path.dirname(PICKET), "picket-hook");
    return execFileSync(hook, [name, "--agent", "claude", "--enforce"], { ...this.options, input, stdio: "pipe" });
  }

  /** The same with the command that Picket has written to Claude Code's settings. */
  installedHook(name, fields) {
    const input = JSON.stringify({ hook_event_name: name, cwd: this.project, ...fields });
    const { hooks } = JSON.parse(fs.readFileSync(path.join(this.home, ".claude/settings.json")));
    const [{ command, args }] = hooks[name][0].hooks;
    return execFileSync(command, args, { ...this.options, input, stdio: "pipe" });
  }

  /** Starts `picket watch`, and gives the link that it prints. */
  watch(address = "127.0.0.1:0") {
    return this.start(PICKET, ["watch", "--listen", address]);
  }

  /** Starts `picket-server`, and gives the link that creates its owner. */
  serve() {
    const server = path.join(path.dirname(PICKET), "picket-server");
    return this.start(server, ["--listen", "127.0.0.1:0", "--outbound", "loopback"]);
  }

  start(program, words) {
    this.server = spawn(program, words, { ...this.options, stdio: ["ignore", "ignore", "pipe"] });
    return new Promise((resolve, reject) => {
      let said = "";
      this.server.stderr.on("data", (text) => {
        said += text;
        const link = /(http:\S+token=\S+)\s/.exec(said);
        if (link) resolve(link[1]);
      });
      this.server.on("error", reject).on("close", () => reject(new Error(`${program} ended: ${said}`)));
    });
  }

  async stop() {
    if (this.server?.kill()) await once(this.server, "exit");
  }

  async remove() {
    await this.stop();
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function launch() {
  return chromium.launch({ executablePath: executable() });
}

/** The machine's own Chromium, with the extension that is installed there. It finds `hosts` at a local port, and no others. */
export function launchWithExtension(machine, hosts, port) {
  const names = [...hosts.map((host) => `MAP ${host} 127.0.0.1:${port}`), "MAP * ~NOTFOUND"];
  return chromium.launchPersistentContext(path.join(machine.home, ".config/chromium"), {
    executablePath: executable(),
    env: { ...machine.options.env, PATH: "/usr/bin:/bin" },
    viewport: { width: 900, height: 420 },
    ignoreDefaultArgs: ["--disable-extensions"],
    args: [
      `--load-extension=${path.join(machine.home, ".picket/browser/chromium")}`,
      `--host-resolver-rules=${names.join(", ")}`,
      "--disable-background-networking",
      "--ignore-certificate-errors",
    ],
  });
}

function executable() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const usual = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((it) => path.join(it, name)),
  );
  const executablePath = process.env.CHROMIUM || usual.find((it) => fs.existsSync(it));
  if (!executablePath) throw new Error("no Chromium is on PATH; install it, or set CHROMIUM to its executable");
  return executablePath;
}

/** A page of a new profile. Its `faults` are what it threw, what its policy refused, and what it asked of others. */
export async function open(browser, link) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, locale: "en-GB" });
  page.setDefaultTimeout(30_000);
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("console", (it) => it.text().includes("Content Security Policy") && page.faults.push(it.text()));
  page.on("request", (it) => new URL(it.url()).origin !== new URL(link).origin && page.faults.push(it.url()));
  await page.goto(link);
  return page;
}

export async function screenshots(page, name) {
  for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
    await page.emulateMedia({ colorScheme });
    await page.getByRole("progressbar").first().waitFor({ state: "detached" });
    await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
}

/** The names along the kill chain that is shown, the last being its outcome. */
export async function stages(page) {
  const track = page.getByRole("list", { name: "Stages" });
  await track.waitFor();
  return track.locator("strong").allTextContents();
}
