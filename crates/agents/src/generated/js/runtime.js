// Hands the agent's events to `picket-hook`; start at `report` and `judge`.
//
// A plugin runs inside its agent, which takes an exception for a refusal and waits for as long as a
// handler does. So nothing here throws, and every wait has an end. A fault allows the action, and
// the person hears of it.

import { spawn, spawnSync } from "node:child_process";

// How long a call waits for the one before it. A sequence needs its events in order, but a hook
// that is stuck must not keep the next action from being judged.
const TURN_MS = 2000;
// How long a hook may run. With its turn, that is under the 10 s after which OpenClaw blocks.
const RUN_MS = 7000;
// A reply may hold a whole result.
const REPLY_CHARACTERS = 16 << 20;
const REMEMBERED = 4096;
const ENFORCE = "--enforce";

// The calls whose turn has not come, oldest first.
const waiting = new Set();
// Settles when the newest call has ended.
let newest = Promise.resolve();
const toldOfFault = new Map();

// Passes an event on without waiting for it. `tell` shows a line to the person, not to the model.
function report(phase, payload, tell) {
  const flags = LAUNCH.arguments.filter((argument) => argument !== ENFORCE);
  void send(phase, flags, payload, tell);
}

// The hook's reply to a tool call or its result, or `{}`. Only a hook that enforces is waited for.
async function judge(payload, tell, phase = "pre-tool") {
  const reply = send(phase, LAUNCH.arguments, payload, tell);
  return LAUNCH.arguments.includes(ENFORCE) ? reply : {};
}

// Waits a little for the calls so far, before the agent ends.
function settle() {
  return within(TURN_MS, newest);
}

// A handler that gives `fallback` where `handler` would throw.
function guarded(handler, fallback) {
  return async (...parameters) => {
    try {
      return await handler(...parameters);
    } catch {
      return fallback;
    }
  };
}

// Sets a key, and forgets the oldest in a map that is full: some agents run for months.
function remember(map, key, value) {
  map.set(key, value);
  if (map.size > REMEMBERED) map.delete(map.keys().next().value);
}

// The text of a message, which is a string or a list of blocks.
function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  const blocks = content.filter((block) => block?.type === "text" && !block.synthetic);
  return blocks.map((block) => block.text).join("\n");
}

// The same of a result, which has more text for the model than a message does.
function resultOf(content) {
  if (!Array.isArray(content)) return textOf(content);
  return content.filter(hasText).map((block) => block.text ?? block.resource.text).join("\n");
}

function hasText(block) {
  return (block?.text ?? block?.resource?.text) !== undefined;
}

// The blocks of a result once the hook has replaced its text. A redaction leaves the images.
function replaced(content, { result, withheld }) {
  const others = Array.isArray(content) && !withheld ? content.filter((it) => !hasText(it)) : [];
  return [{ type: "text", text: result }, ...others];
}

async function send(phase, flags, payload, tell) {
  const say = guarded(tell);
  try {
    const words = [phase, "--agent", LAUNCH.agent, ...flags];
    const reply = await inTurn({ words, input: encode(payload) });
    if (typeof reply.notice === "string") void say(reply.notice);
    return reply;
  } catch (fault) {
    if (!toldOfFault.has(payload.session_id)) {
      remember(toldOfFault, payload.session_id, true);
      void say(`Picket is not checking this agent: ${fault?.message}. Run \`picket doctor\`.`);
    }
    return {};
  }
}

// Done at once, since the agent may change its objects. A tool's result can be anything, and the
// rest is worth having without it.
function encode(payload) {
  const stamped = { timestamp: new Date().toISOString(), ...payload };
  try {
    return JSON.stringify(stamped);
  } catch {
    return JSON.stringify({ ...stamped, tool_response: undefined });
  }
}

function inTurn(call) {
  if (waiting.size === 0) process.on("exit", flush);
  waiting.add(call);
  const reply = within(TURN_MS, newest).then(() => {
    waiting.delete(call);
    if (waiting.size === 0) process.off("exit", flush);
    return run(call);
  });
  newest = reply.catch(() => {});
  return reply;
}

// An agent that exits as soon as it has answered would take its last events with it.
function flush() {
  const end = Date.now() + TURN_MS;
  for (const { words, input } of waiting) {
    const timeout = end - Date.now();
    if (timeout <= 0) return;
    const stdio = ["pipe", "ignore", "ignore"];
    const options = { input, stdio, timeout, killSignal: "SIGKILL", windowsHide: true };
    void guarded(spawnSync)(LAUNCH.executable, words, options);
  }
}

function within(milliseconds, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    void promise.then(() => resolve(clearTimeout(timer)));
  });
}

async function run({ words, input }) {
  const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
  const hook = spawn(LAUNCH.executable, words, options);
  const output = await new Promise((resolve, reject) => {
    let text = "";
    const timer = setTimeout(() => giveUp(`did not answer in ${RUN_MS / 1000} s`), RUN_MS);
    const giveUp = (what) => {
      clearTimeout(timer);
      reject(new Error(`${LAUNCH.executable} ${what}`));
      hook.stdout?.destroy();
      if (hook.pid) hook.kill("SIGKILL");
    };
    hook.on("error", (error) => giveUp(`cannot be started (${error.code})`));
    hook.on("close", (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(text);
      else reject(new Error(`${LAUNCH.executable} ended with ${signal ?? `status ${code}`}`));
    });
    hook.stdout?.setEncoding("utf8").on("data", (chunk) => {
      text += chunk;
      if (text.length > REPLY_CHARACTERS) giveUp("said too much");
    });
    // A hook that ends without reading closes the pipe, and how it ended says the rest.
    hook.stdin?.on("error", () => {}).end(input);
  });
  try {
    return Object(JSON.parse(output.trim() || "{}"));
  } catch {
    throw new Error(`${LAUNCH.executable} did not answer in JSON`);
  }
}
