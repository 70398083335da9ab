//! The `finding` record: the rule, what was observed, and where to look it up.

use std::collections::{BTreeMap, BTreeSet};

use picket_event::{Actor, Confidence, EventType, Severity, Text};

use super::{Evidence, Origin, preview};
use crate::{ActionOutcome, Finding, Ruling, Schema, id, mask, timestamp};

wire_struct! {
    /// A rule matched. That does not mean that anything was blocked.
    pub(crate) struct Record {
        finding_id: &'a str,
        detected_at: String,
        rule_id: &'a str,
        rule_version: &'a str,
        #[schemars(extend("enum" = Severity::NAMES))]
        severity: &'a str,
        title: &'a str,
        #[schemars(extend("enum" = Confidence::NAMES))]
        confidence: &'a str,
        cited_event_ids: Vec<Text<'a>>,
        evidence_refs: Vec<Evidence<'a>>,
        redacted: bool,
        #[schemars(extend("enum" = EventType::NAMES))]
        observed_event_type: &'a str,
        @optional
        #[schemars(extend("enum" = Actor::NAMES))]
        observed_actor: &'a str,
        observed_command: Text<'a>,
        observed_file_path: Text<'a>,
        observed_url: Text<'a>,
        observed_mcp_server: Text<'a>,
        observed_mcp_tool: Text<'a>,
        observed_content_preview: Text<'a>,
        observed_content_preview_truncated: bool,
        timestamp: &'a str,
        project_path_hash: Option<String>,
        tags: BTreeSet<&'a str>,
        #[schemars(extend("enum" = ["report", "ask", "block"]))]
        verdict: &'a str,
        #[schemars(extend("enum" = ["block", "redact", "redirect", "relay"]))]
        action: &'a str,
        enforced: Option<bool>,
        #[schemars(extend("enum" = ActionOutcome::NAMES))]
        action_outcome: &'a str,
        #[schemars(extend("enum" = ["policy", "allow", "pause"]))]
        excepted_by: &'a str,
        exception_reason: Text<'a>,
        execute_reason: Text<'a>,
        execute_meta_chain: Vec<BTreeMap<String, String>>,
        @flattened
        origin: Origin<'a>,
    }
}

impl<'a> Record<'a> {
    pub(crate) fn new(finding_id: &'a str, finding: &Finding<'a>, schema: Schema) -> Self {
        let Finding { event, cited, .. } = *finding;
        let ruling = if schema == Schema::Current { finding.ruling } else { Ruling::default() };
        let (preview, preview_truncated) = preview(event);
        let mut redacted = preview != event.content_preview;
        let mut observed = |original: &'a str| {
            let masked = mask(original);
            redacted |= masked != original;
            masked
        };
        Self {
            finding_id,
            detected_at: timestamp::now(),
            rule_id: finding.rule_id,
            rule_version: finding.rule_version,
            severity: finding.severity.as_str(),
            title: finding.title,
            confidence: finding.confidence.as_str(),
            cited_event_ids: cited.iter().map(|cited| id::masked(cited.event_id)).collect(),
            evidence_refs: cited.iter().map(|cited| cited.evidence.into()).collect(),
            observed_event_type: event.event_type.as_str(),
            observed_actor: event.actor.map_or("", Actor::as_str),
            observed_command: observed(&event.command),
            observed_file_path: observed(&event.file_path),
            observed_url: observed(&event.url),
            observed_mcp_server: observed(&event.mcp_server),
            observed_mcp_tool: observed(&event.mcp_tool),
            observed_content_preview: preview,
            observed_content_preview_truncated: preview_truncated,
            redacted,
            timestamp: if timestamp::is_valid(&event.timestamp) { &event.timestamp } else { "" },
            project_path_hash: id::project(&event.project_path),
            tags: event
                .tags
                .iter()
                .map(AsRef::as_ref)
                .chain(finding.tags.iter().copied())
                .collect(),
            verdict: ruling.verdict,
            action: ruling.action,
            enforced: (!ruling.action.is_empty()).then_some(ruling.enforced),
            action_outcome: if schema == Schema::Current { ruling.outcome.as_str() } else { "" },
            excepted_by: ruling.excepted_by,
            exception_reason: mask(ruling.exception_reason),
            execute_reason: mask(ruling.execute_reason),
            execute_meta_chain: serde_json::from_str(&mask(ruling.execute_chain))
                .unwrap_or_default(),
            origin: Origin::new(event, schema),
        }
    }
}
