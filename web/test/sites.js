// Stand-ins for the chat sites and a model's API, on one local port. Start at `serve`.
//
// Each has a chat page, keeps what it is sent, and answers in its site's format, a few characters at a time.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

const events = (...all) => all.map((it) => `data: ${JSON.stringify(it)}\n\n`);
const parsed = (text) => [...text.matchAll(/^(?:data: )?({.*)$/gm)].map((it) => JSON.parse(it[1]));
const joined = (words) => (text) => parsed(text).map(words).join("");

function framed(text) {
  const line = JSON.stringify([["wrb.fr", null, JSON.stringify([null, ["c_1"], null, null, [["rc_1", [text]]]])]]);
  return `${line.length + 2}\n${line}\n`;
}

/** For each: where a prompt goes, its body, the chunks for an answer's pieces, and the words of such chunks. */
export const SITES = {
  "chatgpt.com": {
    path: "/backend-api/f/conversation",
    body: (text) => `{"action": "next", "messages": [{"content": {"parts": [${JSON.stringify(text)}]}}], "n": 1.0}`,
    answer: ([first, ...rest]) => [
      ...events("v1", { p: "", o: "add", v: { message: { content: { parts: [""] } } } }),
      ...events({ p: "/message/content/parts/0", o: "append", v: first }, ...rest.map((v) => ({ v }))),
      "data: [DONE]\n\n",
    ],
    words: joined((it) => (typeof it.v === "string" ? it.v : "")),
  },
  "claude.ai": {
    path: "/api/organizations/o/chat_conversations/c/completion",
    body: (text) => JSON.stringify({ prompt: "", attachments: [{ extracted_content: text }] }),
    answer: (pieces) => events(...pieces.map((text) => ({ delta: { type: "text_delta", text } }))),
    words: joined((it) => it.delta.text),
  },
  "gemini.google.com": {
    path: "/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate",
    type: "application/x-www-form-urlencoded;charset=UTF-8",
    body: (text) =>
      `f.req=${encodeURIComponent(JSON.stringify([null, JSON.stringify([[text, 0], ["en"]])]))}&at=a%3a1&`,
    answer: (pieces) => [")]}'\n\n", ...pieces.map((_, at) => framed(pieces.slice(0, at + 1).join("")))],
    words: (text) => {
      const frames = [...text.matchAll(/^(\d+)\n(.*)$/gm)];
      const isSound = frames.every(([, length, line]) => Number(length) === line.length + 2);
      return isSound && JSON.parse(JSON.parse(frames.at(-1)[2])[0][2])[4][0][1][0];
    },
  },
  "www.perplexity.ai": {
    path: "/rest/sse/perplexity_ask",
    body: (text) => JSON.stringify({ params: { dsl_query: text }, query_str: text }),
    answer: (pieces) =>
      events(
        ...pieces.map((value, at) => ({ blocks: [{ diff_block: { patches: [{ path: `/chunks/${at}`, value }] } }] })),
      ),
    words: joined((it) => it.blocks[0].diff_block.patches[0].value),
  },
  "grok.com": {
    path: "/rest/app-chat/conversations/new",
    body: (message) => JSON.stringify({ message }),
    answer: (pieces) =>
      [...pieces.map((token) => ({ token })), { modelResponse: { message: pieces.join("") } }].map(
        (response) => `${JSON.stringify({ result: { response } })}\n`,
      ),
    words: (text) => parsed(text).at(-1).result.response.modelResponse.message,
  },
  "chat.deepseek.com": {
    path: "/api/v0/chat/completion",
    body: (prompt) => JSON.stringify({ prompt }),
    answer: ([v, ...rest]) => events({ p: "response/fragments/-1/content", v }, ...rest.map((v) => ({ v }))),
    words: joined((it) => it.v),
  },
  "api.openai.com": {
    path: "/v1/chat/completions",
    body: (content) => JSON.stringify({ model: "m", messages: [{ role: "user", content }] }),
    answer: (pieces) => events(...pieces.map((content) => ({ choices: [{ delta: { content } }] }))),
    words: joined((it) => it.choices[0].delta.content),
  },
};
SITES["chat.corp.example"] = { ...SITES["api.openai.com"], path: "/api/chat/completions" };

export const HOSTS = [...Object.keys(SITES), "copilot.microsoft.com", "app.example"];

const PAGE = `<!doctype html><title>Chat</title>
<script>window.heard = []; for (const type of ["message", "picket-offer", "picket-call"]) addEventListener(type, () => heard.push(type), true)</script>
<body style="font: 15px system-ui; margin: 32px; width: 400px">
<h2>A chat page</h2>
<textarea aria-label="Message" rows=6 style="width: 100%; font: inherit"></textarea>
<p><button>Send</button> <input type=file aria-label="File"></p><output></output>
<script>
const [field, button, picker] = document.querySelectorAll("textarea, button, input");
button.onclick = async () => {
  const body = JSON.stringify({ messages: [{ content: { parts: [field.value] } }] });
  const response = await fetch("/backend-api/f/conversation", { method: "POST", body });
  await response.text();
  document.querySelector("output").value = "Status " + response.status;
};
window.upload = (file) => file && fetch("/upload?size=" + file.size, { method: "PUT", body: file });
picker.onchange = () => upload(picker.files[0]);
field.ondragover = (event) => event.preventDefault();
field.ondrop = (event) => upload(event.dataTransfer.files[0]);
</script>`;

/** Set `says` to the next answer. An answer does not end before `pause` settles. */
export async function serve() {
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in -keyout -";
  const pem = execFileSync("openssl", words.split(" "), { stdio: "pipe" });
  const sites = { received: [], says: "Hello.", pause: undefined };
  const pieces = () => sites.says.match(/.{1,7}/gsu);
  const server = https.createServer({ key: pem, cert: pem }, async (request, response) => {
    const { method, url, headers } = request;
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
    if (method === "GET" || method === "OPTIONS") return response.setHeader("content-type", "text/html").end(PAGE);
    const bytes = await buffer(request);
    sites.received.push({ url, body: String(headers["content-encoding"] ? gunzipSync(bytes) : bytes) });
    response.setHeader("content-type", "text/event-stream");
    for (const chunk of SITES[headers.host]?.answer(pieces()) ?? []) response.write(chunk);
    await sites.pause;
    response.end();
  });
  server.on("upgrade", (request, socket) => talk(request, socket, sites, pieces));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(sites, { port: server.address().port, close: () => server.close().closeAllConnections() });
}

/** Copilot's WebSocket, for messages of less than 126 bytes that come one at a time. */
function talk(request, socket, sites, pieces) {
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = `Sec-WebSocket-Accept: ${createHash("sha1").update(key).digest("base64")}`;
  socket.write(`HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n${accept}\r\n\r\n`);
  socket.on("error", () => socket.destroy());
  socket.on("data", (frame) => {
    if (frame[0] !== 0x81) return socket.end();
    sites.received.push({ body: String(frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)])) });
    for (const message of [...pieces().map((text) => ({ event: "appendText", text })), { event: "done" }]) {
      const bytes = Buffer.from(JSON.stringify(message));
      socket.write(Buffer.concat([Buffer.of(0x81, bytes.length), bytes]));
    }
  });
}
