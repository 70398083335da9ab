-- For SQLite and PostgreSQL alike. Times are RFC 3339 in UTC with milliseconds, so they sort as
-- text. A truth is 0 or 1, and a list or an object is JSON. A released migration never changes.

-- Its one row is locked by whatever changes a bundle, which also raises the serial.
CREATE TABLE organisation (
  id BIGINT PRIMARY KEY,
  serial BIGINT NOT NULL,
  signing_seed TEXT NOT NULL,
  settings TEXT NOT NULL
);

CREATE TABLE users (
  id TEXT PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  auto_groups TEXT NOT NULL,
  is_service_user BIGINT NOT NULL,
  is_blocked BIGINT NOT NULL,
  created_at TEXT NOT NULL,
  password_hash TEXT,
  oidc_subject TEXT UNIQUE
);

-- Cookies, and the links that set a password. The link that makes the owner has no user.
CREATE TABLE logins (
  hash TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  user_id TEXT REFERENCES users (id) ON DELETE CASCADE,
  expires_at TEXT NOT NULL
);

CREATE TABLE attempts (
  name TEXT PRIMARY KEY,
  attempts BIGINT NOT NULL,
  expires_at TEXT NOT NULL
);

CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
  role TEXT NOT NULL,
  scopes TEXT NOT NULL,
  created_at TEXT NOT NULL,
  expires_at TEXT NOT NULL,
  last_used_at TEXT
);

CREATE TABLE "groups" (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  description TEXT NOT NULL
);

-- For a default rule, a text or a mode that is null is the built-in one.
CREATE TABLE rules (
  id TEXT PRIMARY KEY,
  revision BIGINT NOT NULL,
  source TEXT,
  mode TEXT,
  group_ids TEXT NOT NULL,
  updated_at TEXT NOT NULL,
  updated_by TEXT NOT NULL
);

CREATE TABLE rule_revisions (
  rule_id TEXT NOT NULL REFERENCES rules (id) ON DELETE CASCADE,
  revision BIGINT NOT NULL,
  summary TEXT NOT NULL,
  yaml TEXT NOT NULL,
  tests TEXT NOT NULL,
  mode TEXT NOT NULL,
  group_ids TEXT NOT NULL,
  created_at TEXT NOT NULL,
  author TEXT NOT NULL,
  PRIMARY KEY (rule_id, revision)
);

CREATE TABLE filters (
  id TEXT PRIMARY KEY,
  revision BIGINT NOT NULL,
  terms TEXT NOT NULL
);

CREATE TABLE exceptions (
  id TEXT PRIMARY KEY,
  rule_id TEXT NOT NULL,
  "when" TEXT,
  until TEXT,
  reason TEXT NOT NULL,
  group_ids TEXT NOT NULL,
  client_id TEXT,
  created_at TEXT NOT NULL,
  author TEXT NOT NULL
);

CREATE TABLE enrollment_keys (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  type TEXT NOT NULL,
  kind TEXT NOT NULL,
  usage_limit BIGINT NOT NULL,
  used_times BIGINT NOT NULL,
  auto_groups TEXT NOT NULL,
  user_id TEXT REFERENCES users (id) ON DELETE CASCADE,
  ephemeral BIGINT NOT NULL,
  revoked BIGINT NOT NULL,
  created_at TEXT NOT NULL,
  expires_at TEXT NOT NULL
);

CREATE TABLE clients (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  hostname TEXT NOT NULL,
  os TEXT NOT NULL,
  kind TEXT NOT NULL,
  version TEXT NOT NULL,
  user_id TEXT REFERENCES users (id) ON DELETE SET NULL,
  "groups" TEXT NOT NULL,
  ephemeral BIGINT NOT NULL,
  revoked BIGINT NOT NULL,
  created_at TEXT NOT NULL,
  last_seen TEXT NOT NULL,
  reported_health TEXT NOT NULL,
  status TEXT NOT NULL
);
CREATE INDEX clients_by_hostname ON clients (hostname, id);

-- An id starts with the time, so it is the order and the cursor. What clients have sent names no
-- other row by a foreign key, since it outlives them.
CREATE TABLE alerts (
  id TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL UNIQUE,
  client_id TEXT NOT NULL,
  user_id TEXT,
  session_id TEXT,
  rule_id TEXT NOT NULL,
  severity TEXT NOT NULL,
  outcome TEXT NOT NULL,
  agent TEXT NOT NULL,
  status TEXT NOT NULL,
  words TEXT NOT NULL,
  finding TEXT NOT NULL,
  note TEXT,
  triaged_at TEXT,
  triaged_by TEXT
);
CREATE INDEX alerts_by_client ON alerts (client_id, id);
CREATE INDEX alerts_by_user ON alerts (user_id, id) WHERE user_id IS NOT NULL;
CREATE INDEX alerts_by_session ON alerts (session_id, id) WHERE session_id IS NOT NULL;
CREATE INDEX alerts_by_rule ON alerts (rule_id, id);
CREATE INDEX alerts_by_severity ON alerts (severity, id);
CREATE INDEX alerts_by_outcome ON alerts (outcome, id) WHERE outcome <> 'reported';
CREATE INDEX alerts_by_status ON alerts (status, id) WHERE status <> 'open';

-- The findings of each hour and of each day, so that no chart reads `alerts`.
CREATE TABLE alert_counts (
  span TEXT NOT NULL,
  start TEXT NOT NULL,
  rule_id TEXT NOT NULL,
  severity TEXT NOT NULL,
  outcome TEXT NOT NULL,
  status TEXT NOT NULL,
  findings BIGINT NOT NULL,
  PRIMARY KEY (span, start, rule_id, severity, outcome, status)
);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  client_id TEXT NOT NULL,
  hostname TEXT NOT NULL,
  user_id TEXT,
  user_email TEXT,
  graph_id TEXT NOT NULL,
  agent TEXT NOT NULL,
  parent_id TEXT NOT NULL,
  project TEXT NOT NULL,
  started_at TEXT NOT NULL,
  last_seen TEXT NOT NULL,
  events BIGINT NOT NULL,
  findings BIGINT NOT NULL,
  gravity BIGINT NOT NULL
);
CREATE INDEX sessions_by_time ON sessions (last_seen, id);
CREATE INDEX sessions_by_client ON sessions (client_id);
CREATE INDEX sessions_by_user ON sessions (user_id) WHERE user_id IS NOT NULL;
CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id <> '';

CREATE TABLE observations (
  fingerprint TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  nanoseconds BIGINT NOT NULL,
  observation TEXT NOT NULL
);
CREATE INDEX observations_by_session ON observations (session_id, nanoseconds);
CREATE INDEX observations_by_time ON observations (nanoseconds);

-- For each day and for each week, so that a month is ten rows of a client's and not thirty.
CREATE TABLE activity (
  span TEXT NOT NULL,
  start TEXT NOT NULL,
  client_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  agent TEXT NOT NULL,
  mcp_server TEXT NOT NULL,
  calls BIGINT NOT NULL,
  findings BIGINT NOT NULL,
  blocks BIGINT NOT NULL,
  PRIMARY KEY (span, start, client_id, user_id, agent, mcp_server)
);

CREATE TABLE usage (
  span TEXT NOT NULL,
  start TEXT NOT NULL,
  client_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  provider TEXT NOT NULL,
  model TEXT NOT NULL,
  mcp_server TEXT NOT NULL,
  mcp_tool TEXT NOT NULL,
  requests BIGINT NOT NULL,
  input_tokens BIGINT NOT NULL,
  output_tokens BIGINT NOT NULL,
  duration_ms BIGINT NOT NULL,
  PRIMARY KEY (span, start, client_id, user_id, provider, model, mcp_server, mcp_tool)
);

-- The requests that `usage` has counted.
CREATE TABLE usage_receipts (
  fingerprint TEXT PRIMARY KEY,
  received_at TEXT NOT NULL
);
CREATE INDEX usage_receipts_by_time ON usage_receipts (received_at);

CREATE TABLE audit (
  id TEXT PRIMARY KEY,
  time TEXT NOT NULL,
  author TEXT NOT NULL,
  address TEXT NOT NULL,
  action TEXT NOT NULL,
  target TEXT NOT NULL,
  details TEXT NOT NULL
);

CREATE TABLE webhooks (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  url TEXT NOT NULL,
  events TEXT NOT NULL,
  enabled BIGINT NOT NULL,
  created_at TEXT NOT NULL,
  secret TEXT
);

-- One that is due has neither been delivered nor given up.
CREATE TABLE deliveries (
  id TEXT PRIMARY KEY,
  webhook_id TEXT NOT NULL,
  event TEXT NOT NULL,
  body TEXT NOT NULL,
  created_at TEXT NOT NULL,
  due_at TEXT,
  attempts BIGINT NOT NULL,
  state TEXT NOT NULL,
  answer TEXT NOT NULL
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, id);
CREATE INDEX deliveries_due ON deliveries (webhook_id, due_at) WHERE due_at IS NOT NULL;
