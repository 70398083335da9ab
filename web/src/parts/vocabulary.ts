// The words, icons and colours for the graph's nodes and edges, and for verdicts.

import {
  BookOpen,
  Bot,
  Box,
  Circle,
  File,
  Folder,
  Globe,
  Laptop,
  type LucideIcon,
  Server,
  Sparkles,
  User,
  Wrench,
} from "lucide-react";

/** A class of `theme.css`, which sets `--tone`. */
export type Tone = "red" | "orange" | "yellow" | "green" | "teal" | "blue" | "violet" | "pink" | "grey";

export interface Look {
  name: string;
  Icon: LucideIcon;
  tone: Tone;
}

/** By type, with the scheme of its ids. */
const NODES = new Map<string, Look & { scheme: RegExp }>([
  ["Session", { name: "Session", Icon: Bot, tone: "violet", scheme: /^session:/ }],
  ["User", { name: "User", Icon: User, tone: "grey", scheme: /^user:/ }],
  ["Device", { name: "Device", Icon: Laptop, tone: "grey", scheme: /^device:/ }],
  ["Program", { name: "Program", Icon: Box, tone: "grey", scheme: /^program:/ }],
  ["LLM", { name: "Model", Icon: Sparkles, tone: "pink", scheme: /^llm:/ }],
  ["Tool", { name: "Tool", Icon: Wrench, tone: "blue", scheme: /^tool:/ }],
  ["FileSystem", { name: "Files", Icon: Folder, tone: "yellow", scheme: /^filesystem:/ }],
  ["Host", { name: "Host", Icon: Server, tone: "teal", scheme: /^host:/ }],
  ["URL", { name: "Site", Icon: Globe, tone: "green", scheme: /^https?:/ }],
  ["Skill", { name: "Skill", Icon: BookOpen, tone: "orange", scheme: /^skill:/ }],
]);

export const NODE_TYPES = [...NODES.keys()];

export function lookOfType(type: string): Look {
  return NODES.get(type) ?? { name: type, Icon: Circle, tone: "grey" };
}

/** What is not the id of a node is a path. */
export function lookOfId(id: string): Look {
  return [...NODES.values()].find((it) => it.scheme.test(id)) ?? { name: "File", Icon: File, tone: "yellow" };
}

const VERBS = new Map([
  ["RUNS", "runs"],
  ["INSTANCE_OF", "is"],
  ["ON_DEVICE", "is on"],
  ["SPAWNED", "starts"],
  ["LLM_REQUEST", "prompts"],
  ["LLM_RESPONSE", "answers"],
  ["TOOL_CALL", "calls"],
  ["TOOL_RESULT", "returns to"],
  ["HTTP_REQUEST", "requests"],
  ["CONNECTS", "connects to"],
  ["ACQUIRED_SKILL", "learns"],
  ["READ_FILE", "reads"],
  ["WRITE_FILE", "writes"],
  ["CREATE_FILE", "creates"],
  ["DELETE_FILE", "deletes"],
  ["RENAME_FILE", "renames"],
]);

/** What an edge or a row of this kind does, given its keys. */
export function verb(kind: string, props: Record<string, string> = {}): string {
  if (kind === "HTTP_REQUEST" && props.method) return props.method;
  if (kind === "CONNECTS" && props.sends === "1") return "sends to";
  return VERBS.get(kind) ?? kind.toLowerCase().replaceAll("_", " ");
}

const TONES: [Tone, string][] = [
  ["red", "block blocked critical failed error refused not_working"],
  ["orange", "ask asked high redact redacted degraded not_installed"],
  ["yellow", "report reported medium skipped pending monitoring"],
  ["blue", "low open monitor"],
  ["violet", "enforce owner custom"],
  ["green", "allow allowed loaded active healthy enforcing delivered resolved valid"],
];

/** Of a verdict, an outcome, a severity, a mode or a state. */
export function toneOf(word: string): Tone {
  return TONES.find(([, words]) => words.split(" ").includes(word))?.[0] ?? "grey";
}

/** Higher is graver. The empty word is -1. */
export const severityRank = (word: string) => ["info", "low", "medium", "high", "critical"].indexOf(word);
export const verdictRank = (word: string) => ["allow", "report", "redact", "ask", "block"].indexOf(word);
