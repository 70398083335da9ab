//! The types of node and the kinds of edge, with their properties.
//!
//! It is the language of scripts, so it also has what no hook or transcript can show.

/// Each `_type` with its keys, besides `id`, `_type` and `first_seen`.
pub const NODES: &[(&str, &[&str])] = &[
    (
        "Session",
        &[
            "last_seen",
            "callid",
            "kind",
            "key",
            "aliases",
            "parent",
            "program",
            "path",
            "name",
            "agent",
            "owner",
            "user",
            "device",
            "source",
            "ended",
            "pid",
            "start",
        ],
    ),
    ("Program", &["last_seen", "callid", "path", "name", "agent", "cmdline"]),
    ("User", &["name", "email", "groups"]),
    ("Agent", &["name", "email", "groups"]),
    ("Device", &["peer"]),
    ("LLM", &["last_seen", "callid", "provider", "model"]),
    ("Tool", &["last_seen", "callid", "server", "name", "is_ztna_host"]),
    ("URL", &["last_seen", "callid", "scheme", "host", "path", "fetch_count", "is_ztna_host"]),
    ("Host", &["last_seen", "callid", "protocol", "host", "port", "is_ztna_host"]),
    ("Skill", &["last_seen", "callid", "host", "name", "source", "is_ztna_host"]),
    ("FileSystem", &["last_seen", "callid", "session", "proc_name", "proc_path"]),
];

const MERGED: &[&str] = &["first_ts", "last_ts", "count", "callid", "risk_context"];

/// Each `kind` with its keys, besides `kind`, `from`, `to` and `dir`.
pub const EDGES: &[(&str, &[&str])] = &[
    ("RUNS", &["ts"]),
    ("ON_BEHALF_OF", &["ts"]),
    ("INSTANCE_OF", &["ts"]),
    ("ON_DEVICE", &["ts"]),
    ("SPAWNED", &["ts", "cmdline"]),
    ("LLM_REQUEST", &["ts", "callid", "risk_context", "request_id"]),
    ("LLM_RESPONSE", &["ts", "callid", "risk_context", "request_id", "duration_ms"]),
    ("TOOL_CALL", &["ts", "callid", "risk_context", "call_id"]),
    ("TOOL_RESULT", &["ts", "callid", "risk_context", "call_id", "duration_ms"]),
    ("HTTP_REQUEST", &["first_ts", "last_ts", "count", "callid", "risk_context", "method"]),
    (
        "HTTP_RESPONSE",
        &["first_ts", "last_ts", "count", "callid", "risk_context", "method", "last_status"],
    ),
    ("CONNECTS", MERGED),
    ("ACQUIRED_SKILL", MERGED),
    ("READ_FILE", MERGED),
    ("WRITE_FILE", MERGED),
    ("CREATE_FILE", MERGED),
    ("DELETE_FILE", MERGED),
    ("RENAME_FILE", MERGED),
];
