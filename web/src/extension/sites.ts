// The table of sites: which requests are held, and where their words are. Start at `routeOf`.
//
// No chat site publishes its format. Each row cites the public client from which it is known; `gpt4free` is
// github.com/xtekky/gpt4free at eef67f8c, below g4f/Provider. crates/proxy/src/page/walk.rs says how paths are spelt.

import { matches } from "./natives";
import type { Shape } from "./wire";

export interface Route {
  host: RegExp;
  path: RegExp;
  provider: string;
  /** People chat there, so what they paste and upload is judged too. */
  isChat?: boolean;
  /** Without one, a request is read as a model's API has it, or else whole. */
  shape?: Shape;
  /** On a WebSocket, what tells a prompt from other messages, and the message that ends its answer. */
  socket?: { prompt: RegExp; end: RegExp };
}

/** `picket browser install` puts the user's sites in its place. */
const OWN_SITES = "PICKET_OWN_SITES";

const literal = (text: string): string => text.replaceAll(".", "\\.");
const hosts = (...names: string[]): RegExp => new RegExp(`^(${names.map(literal).join("|")})\\.?$`);
const api = (provider: string, host: string, path = /^/): Route => ({ provider, host: hosts(host), path });

function own(site: string): Route {
  const [host = "", ...path] = site.split("/");
  return { provider: host, host: hosts(host), path: new RegExp(`^/${literal(path.join("/"))}`), isChat: true };
}

const CHATGPT = { provider: "openai", host: hosts("chatgpt.com", "chat.openai.com"), isChat: true };
const CLAUDE = { provider: "anthropic", host: hosts("claude.ai"), isChat: true };

const ROUTES: Route[] = [
  // gpt4free: needs_auth/OpenaiChat.py and openai/har_file.py.
  {
    ...CHATGPT,
    path: /^\/backend-\w+\/(f\/)?conversation\/?$/,
    shape: {
      prompt: ["/messages/*/content/parts/*"],
      deltas: ["/v", "@/message/content/parts/*", "@/message/content/thoughts/*/content"],
      wholes: ["/message/content/parts/*", "/v/message/content/parts/*"],
    },
  },
  { ...CHATGPT, path: /^\/backend-\w+\/(f\/)?conversation\/prepare$/ },
  // github.com/st1vms/unofficial-claude-api: claude_api/client.py. Newer answers are those of the Messages API.
  {
    ...CLAUDE,
    path: /\/chat_conversations\/[^/]+\/(retry_)?completion$/,
    shape: {
      prompt: ["/prompt", "/attachments/*/extracted_content"],
      deltas: ["/completion", "/delta/text", "/delta/thinking", "/delta/partial_json"],
    },
  },
  // A conversation's name is made from its first prompt.
  { ...CLAUDE, path: /\/chat_conversations(\/|$)/ },
  // gpt4free: needs_auth/Gemini.py and gemini_utils.py.
  {
    provider: "gemini",
    host: hosts("gemini.google.com"),
    isChat: true,
    path: /BardFrontendService\/StreamGenerate$/,
    shape: { field: "f.req", prompt: ["/1/0/0"], wholes: ["/*/2/4/*/1/*"] },
  },
  // gpt4free: Perplexity.py.
  {
    provider: "perplexity",
    host: hosts("www.perplexity.ai", "perplexity.ai"),
    isChat: true,
    path: /^\/rest\/sse\/perplexity_ask$/,
    shape: {
      prompt: ["/query_str", "/params/dsl_query"],
      deltas: ["/chunks/*", "@/chunks/*", "/blocks/*/markdown_block/chunks/*"],
      wholes: ["/answer", "@/answer", "/blocks/*/markdown_block/answer"],
    },
  },
  // gpt4free: needs_auth/Grok.py.
  {
    provider: "xai",
    host: hosts("grok.com"),
    isChat: true,
    path: /^\/rest\/app-chat\/conversations\/(new|[^/]+\/responses)$/,
    shape: {
      prompt: ["/message"],
      deltas: ["/result/token", "/result/response/token"],
      wholes: ["/result/modelResponse/message", "/result/response/modelResponse/message"],
    },
  },
  // gpt4free: needs_auth/DeepSeek.py.
  {
    provider: "deepseek",
    host: hosts("chat.deepseek.com"),
    isChat: true,
    path: /^\/api\/v0\/chat\/completion$/,
    shape: {
      prompt: ["/prompt"],
      deltas: [
        "/v",
        "/v/response/fragments/*/content",
        "response/fragments/*/content",
        "@response/fragments/*/content",
        "@response/content",
      ],
    },
  },
  // gpt4free: Copilot.py.
  {
    provider: "microsoft",
    host: hosts("copilot.microsoft.com"),
    isChat: true,
    path: /^\/c\/api\/chat$/,
    shape: { prompt: ["/content/*/text"], deltas: ["/text"] },
    socket: { prompt: /"event":\s*"send"/, end: /"event":\s*"(done|error)"/ },
  },
  api("anthropic", "api.anthropic.com", /^\/v1\//),
  api("openai", "api.openai.com"),
  api("azure", "[^.]+.openai.azure.com"),
  api("gemini", "generativelanguage.googleapis.com"),
  api("deepseek", "api.deepseek.com"),
  api("groq", "api.groq.com"),
  api("mistral", "api.mistral.ai"),
  api("openrouter", "openrouter.ai", /^\/api\/v1\//),
  api("perplexity", "api.perplexity.ai"),
  api("xai", "api.x.ai"),
  ...OWN_SITES.split(" ").filter(Boolean).map(own),
];

/** It runs among a page's scripts, so it uses no method that they could replace. */
export function routeOf(host: string, path: string): Route | undefined {
  for (let at = 0; at < ROUTES.length; at += 1) {
    const route = ROUTES[at];
    if (route && matches(route.host, host) && matches(route.path, path)) return route;
  }
}

export function chatAt(host: string): Route | undefined {
  return ROUTES.find((route) => route.isChat && route.host.test(host));
}
