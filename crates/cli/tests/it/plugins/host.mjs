// Plays one session of an agent against a plugin: `node host.mjs AGENT PLUGIN FOLDER COMMAND...`.
//
// No command is run. It prints what the model and the person were told, and exits at once, as a
// headless agent does. Some commands are special: `fail` gets the exit code 3, `odd` a result that
// is not JSON, `huge` is a megabyte long, `malformed` is an event with no fields, `echo` gives its
// words back, and `quit` ends the agent on the spot.

import { writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [agent, file, folder, ...commands] = process.argv.slice(2);
const SESSION = "session-1";
const notices = [];
const results = [];
const notify = (text) => void notices.push(text);
const text = (text) => [{ type: "text", text }];

function resultOf(command) {
  const odd = { size: 1n };
  odd.self = odd;
  if (command.startsWith("echo ")) return { code: 0, output: command.slice(5) };
  return { code: command === "fail" ? 3 : 0, output: command === "odd" ? odd : "done" };
}

// Gives `register` an `on`, and returns the means to call what it has registered.
function bus(register, context) {
  const handlers = new Map();
  register((name, handler) => handlers.set(name, handler));
  return (name, event) => handlers.get(name)(event, context);
}

function pi(plugin) {
  const emit = bus((on) => plugin.default({ on }), {
    cwd: folder,
    hasUI: true,
    ui: { notify },
    model: { id: "large", provider: "acme" },
    sessionManager: { getSessionId: () => SESSION },
  });
  return {
    start: () => emit("session_start", { reason: "startup" }),
    prompt: (prompt) => emit("before_agent_start", { prompt }),
    async shell(toolCallId, command) {
      const call = { toolName: "bash", toolCallId, input: { command } };
      const reply = await emit("tool_call", call);
      if (reply?.block) return reply.reason;
      const { code, output } = resultOf(command);
      const content = code ? text(`no\n\nCommand exited with code ${code}`) : text(output);
      const change = await emit("tool_result", { ...call, content, isError: code !== 0 });
      results.push(String((change?.content ?? content)[0].text));
    },
    async answer(words) {
      await emit("message_end", { message: { role: "user", content: text("not an answer") } });
      await emit("message_end", { message: { role: "assistant", content: text(words) } });
    },
    end: () => emit("session_shutdown", { reason: "quit" }),
    malformed: () => emit("tool_call", null),
  };
}

function amp(plugin) {
  const system = { workspaceRoot: pathToFileURL(folder) };
  const send = bus((on) => plugin.default({ on, system }), { ui: { notify } });
  const emit = (name, event) => send(name, { thread: { id: SESSION }, ...event });
  const decision = ({ action, message }) => {
    if (action === "reject-and-continue") return message;
    if (action !== "allow") throw new Error(`no such action: ${action}`);
  };
  return {
    start: () => emit("session.start"),
    prompt: (message) => emit("agent.start", { message }),
    async shell(toolUseID, cmd) {
      const call = { tool: "Bash", toolUseID, input: { cmd } };
      const refusal = decision(await emit("tool.call", call));
      if (refusal) return refusal;
      const { code: exitCode, output } = resultOf(cmd);
      await emit("tool.result", { ...call, status: "done", output: { output, exitCode } });
    },
    answer(words) {
      const contents = [text("an earlier answer"), text(words), [{ type: "tool_use" }]];
      const messages = contents.map((content) => ({ role: "assistant", content }));
      return emit("agent.end", { messages });
    },
    end() {},
    malformed: async () => decision(await send("tool.call", null)),
  };
}

async function opencode(server) {
  const client = { tui: { showToast: ({ body }) => notify(body.message) } };
  const hooks = await server({ directory: folder, client });
  const emit = (type, properties) => hooks.event({ event: { type, properties } });
  const sessionID = SESSION;
  return {
    start: () => emit("session.created", { info: { id: sessionID } }),
    prompt(prompt) {
      const parts = [...text(prompt), { type: "text", text: "a reminder", synthetic: true }];
      return hooks["chat.message"]({ sessionID }, { message: {}, parts });
    },
    async shell(callID, command) {
      const [call, args] = [{ tool: "bash", sessionID, callID }, { command }];
      try {
        await hooks["tool.execute.before"](call, { args });
      } catch ({ message }) {
        const state = { status: "error", input: args, error: message };
        await emit("message.part.updated", { part: { type: "tool", ...call, state } });
        return message;
      }
      const { code: exit, output } = resultOf(command);
      const result = { output, metadata: { exit } };
      await hooks["tool.execute.after"]({ ...call, args }, result);
      results.push(String(result.output));
    },
    async answer(words) {
      const part = { id: "part-1", messageID: "message-1", type: "text" };
      const info = { id: "message-1", sessionID, role: "assistant", time: { completed: 2 } };
      await emit("message.part.updated", { part: { ...part, text: "half", time: { start: 1 } } });
      await emit("message.part.updated", { part: { ...part, text: words, time: { end: 2 } } });
      await emit("message.updated", { info });
      await emit("message.updated", { info });
    },
    async end() {
      await emit("session.deleted", { info: { id: sessionID } });
      await hooks.dispose();
    },
    malformed: () => hooks["tool.execute.before"](null, null),
  };
}

function openclaw(plugin) {
  const register = (on) => plugin.default.register({ on, logger: { warn: notify } });
  const emit = bus(register, { sessionKey: SESSION, workspaceDir: folder });
  return {
    start: () => emit("session_start", {}),
    prompt: (prompt) => emit("llm_input", { prompt }),
    async shell(toolCallId, command) {
      const call = { toolName: "exec", toolCallId, params: { command } };
      const reply = await emit("before_tool_call", call);
      if (reply?.block) {
        await emit("after_tool_call", { ...call, error: reply.blockReason });
        return reply.blockReason;
      }
      const { code: exitCode, output } = resultOf(command);
      await emit("after_tool_call", { ...call, result: { output, details: { exitCode } } });
    },
    answer: (words) => emit("llm_output", { assistantTexts: [words] }),
    end: () => emit("session_end", {}),
    malformed: () => emit("before_tool_call", null),
  };
}

const HOSTS = {
  pi,
  amp,
  openclaw,
  // OpenCode calls everything that a plugin exports.
  opencode: (plugin) => Object.values(plugin).map(opencode)[0],
  kilo: (plugin) => opencode(plugin.default.server),
};

const host = await HOSTS[agent](await import(pathToFileURL(file)));
const refusals = [];
function quit() {
  writeSync(1, JSON.stringify({ refusals, results, notices }));
  process.exit(0);
}

await host.start();
await host.prompt("Tidy up");
for (const [index, word] of commands.entries()) {
  if (word === "quit") quit();
  const command = word === "huge" ? `touch ${"é".repeat(1 << 19)}` : word;
  const step = word === "malformed" ? host.malformed() : host.shell(`call-${index}`, command);
  refusals.push((await step) ?? null);
}
await host.answer("All tidy");
await host.end();
quit();
