export const VERSION = 1;

export interface Problem {
  error: string;
}

export interface Status {
  api_version: number;
  version: string;
  user: string;
  device: string;
  started: string;
  now: string;
  runs_periodic_rules: boolean;
}

export interface Sessions {
  sessions: Session[];
  gaps: string[];
}

export interface Session {
  id: string;
  parent: string;
  name: string;
  agent: string;
  first_seen: string;
  last_seen: string;
  active: boolean;
  findings: number;
  severity: string;
}

export interface Timeline {
  session: Session;
  rows: Row[];
  more: boolean;
  gaps: string[];
}

export interface Row {
  ts: string;
  kind: string;
  session: string;
  callid: string;
  verdict: string;
  target: string;
  label: string;
  props: Record<string, string>;
}

export interface Graph {
  node_count: number;
  edge_count: number;
  nodes: Node[];
  edges: Edge[];
  gaps: string[];
}

export interface Node {
  id: string;
  type: string;
  label: string;
  first_seen: string;
  last_seen: string;
  props: Record<string, string>;
}

export interface Edge {
  from: string;
  to: string;
  kind: string;
  count: number;
  first_ts: string;
  last_ts: string;
  risk: Risk | null;
  props: Record<string, string>;
}

export interface Risk {
  rule: string;
  action: string;
  severity: string;
}

export interface Findings {
  findings: Finding[];
  more: boolean;
}

export interface Finding {
  id: string;
  ts: string;
  rule_id: string;
  title: string;
  severity: string;
  outcome: string;
  explanation: string;
  reason: string;
  session: string;
  callid: string;
  agent: string;
  project: string;
  event_type: string;
  tool: string;
  action: string;
  chain: Step[];
}

export interface Step {
  kind: string;
  from: string;
  to: string;
  from_label: string;
  to_label: string;
  ts: string;
  stage_id: string;
  stage_desc: string;
  props: Record<string, string>;
}

export interface Search {
  query: string;
  top_k: number;
  count: number;
  results: Hit[];
  gaps: string[];
}

export interface Hit {
  source: string;
  score: number;
  indexed_at: string;
  session: string;
  verdict: string;
  text: string;
}

export interface Rules {
  rules: Rule[];
  problems: string[];
}

export interface Rule {
  id: string;
  title: string;
  format: string;
  severity: string;
  mode: string;
  state: string;
  reason: string;
  matches: number;
  last_match: string;
  errors: number;
  timeouts: number;
  last_failure: string;
  last_failure_ts: string;
  periodic: Periodic | null;
}

export interface Periodic {
  interval_seconds: number;
  runs: number;
  last_run: string;
  repeats: number;
}

export interface Script {
  script: string;
}

export interface ScriptResult {
  action: string;
  reason: string;
  chain: Step[];
  output: string;
  error: string;
  line: number;
  column: number;
  duration_ms: number;
  gaps: string[];
}
