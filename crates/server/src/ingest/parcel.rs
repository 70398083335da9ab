//! Turns one uploaded event into its rows; start at [`Parcel::of`].
//!
//! Nothing that a client says is trusted to be short, or to be of the present.

use std::time::Duration;

use picket_commands::watch::api::Step;
use picket_event::{EventType, EventTypes};
use picket_fleet::protocol::{ClientKind, Upload, Uploaded, UploadedFinding, UploadedUsage};
use picket_history::graph::outermost;
use picket_history::{Observation, known_outcome};
use picket_records::ActionOutcome;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tables::{
    ACTIVITY, ALERT_COUNTS, ALERTS, DELIVERIES, OBSERVATIONS, SESSIONS, Span, USAGE,
    USAGE_RECEIPTS, counted,
};
use super::{Outcome, Severity};
use crate::api::alerts::{Alert, Triage};
use crate::api::clients::Client;
use crate::api::users::User;
use crate::db::{Cell, Table};
use crate::organisation::Organisation;
use crate::text::{cut, word};
use crate::time::Time;
use crate::{secret, webhooks};

/// A client's clock may be so far ahead. Any later time is taken for the present.
const SKEW: Duration = Duration::from_mins(5);
const TEXT_BYTES: usize = 16 << 10;
const LINE_BYTES: usize = 1 << 10;
const STEPS: usize = 500;

type Row = (&'static Table, Vec<Cell>);

pub(crate) struct Parcel {
    pub(super) fingerprint: String,
    pub(super) row: Row,
    /// Those that follow from it, if it is new.
    pub(super) rows: Vec<Row>,
    /// The call that it answers, or whose answer it waits for.
    pub(super) call_key: Option<String>,
}

/// What a rule has found, as its client has told it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[expect(clippy::struct_field_names, reason = "the API names it")]
pub(crate) struct Finding {
    pub(crate) time: Time,
    /// What `picket why` takes on that machine.
    pub(crate) finding_id: String,
    pub(crate) rule_id: String,
    pub(crate) rule_version: String,
    pub(crate) title: String,
    pub(crate) severity: Severity,
    pub(crate) outcome: Outcome,
    /// Whether the action was stopped or changed.
    pub(crate) enforced: bool,
    /// Why that became of it.
    pub(crate) explanation: String,
    /// What the rule's script said.
    pub(crate) reason: String,
    pub(crate) client_id: String,
    pub(crate) hostname: String,
    pub(crate) user_id: Option<String>,
    pub(crate) user_email: Option<String>,
    pub(crate) session_id: Option<String>,
    /// That of the event's rows in the session's timeline.
    pub(crate) callid: String,
    /// Where the rule ran, such as `hook` or `gateway`.
    pub(crate) source: String,
    pub(crate) agent: String,
    pub(crate) project: String,
    pub(crate) event_type: String,
    pub(crate) tool: String,
    pub(crate) command: String,
    pub(crate) file_path: String,
    pub(crate) url: String,
    pub(crate) chain: Vec<Step>,
}

/// Whose event it is.
struct Origin<'a> {
    client: &'a Client,
    user: Option<&'a User>,
    /// A gateway's caller, whose sessions are apart from another's of the same id.
    caller: &'a str,
    fingerprint: String,
}

/// What an event tells of its session.
struct Sighting<'a> {
    graph_id: &'a str,
    agent: &'a str,
    parent: Option<String>,
    project: &'a str,
    time: Time,
    severity: Option<Severity>,
}

impl Parcel {
    /// Fails with what is wrong with the event.
    pub(crate) fn of(
        upload: Upload,
        client: &Client,
        organisation: &Organisation,
    ) -> Result<Self, String> {
        if upload.id.is_empty() {
            return Err("it has no id".into());
        }
        let caller = if client.kind == ClientKind::Gateway { &*upload.user } else { "" };
        let user = organisation
            .user_by_email(caller)
            .or_else(|| organisation.user(client.user_id.as_ref()).filter(|_| caller.is_empty()));
        let origin = Origin {
            client,
            user,
            caller,
            fingerprint: secret::fingerprint(&[&client.id, &upload.id]),
        };
        let (row, rows, call_key) = match upload.event {
            Uploaded::Finding(finding) => origin.finding(*finding, organisation)?,
            Uploaded::Observation(observation) => origin.observation(*observation),
            Uploaded::Usage(usage) => origin.usage(&usage).map(|(row, rows)| (row, rows, None))?,
        };
        Ok(Self { fingerprint: origin.fingerprint, row, rows, call_key })
    }
}

impl Origin<'_> {
    fn finding(
        &self,
        it: UploadedFinding,
        organisation: &Organisation,
    ) -> Result<(Row, Vec<Row>, Option<String>), String> {
        let (time, graph_id) = (time(&it.time)?, cut(outermost(&it.session), LINE_BYTES));
        let severity = Severity::parse(&it.severity).ok_or("its severity is not known")?;
        let outcome = Outcome::parse(&it.outcome).ok_or("its outcome is not known")?;
        let (line, text) = (|text: &str| cut(text, LINE_BYTES), |text: &str| cut(text, TEXT_BYTES));
        let known = known_outcome(&it.action_outcome, &it.outcome, &it.event_type);
        let call_key =
            (known.is_none() && !it.call.is_empty()).then(|| self.call_key(&graph_id, &it.call));
        let step = |fields: std::collections::BTreeMap<String, String>| {
            picket_commands::watch::step(
                fields
                    .into_iter()
                    .take(64)
                    .map(|(key, value)| (word(&key), line(&value)))
                    .collect(),
            )
        };
        let finding = Finding {
            time,
            finding_id: word(&it.finding_id),
            rule_id: word(&it.rule_id),
            rule_version: word(&it.rule_version),
            title: line(&it.title),
            severity,
            outcome,
            enforced: outcome >= Outcome::Redacted,
            explanation: line(&it.explanation),
            reason: text(&it.reason),
            client_id: self.client.id.clone(),
            hostname: self.client.hostname.clone(),
            user_id: self.user.map(|it| it.id.clone()),
            user_email: self.email(),
            session_id: (!graph_id.is_empty()).then(|| self.session_id(&graph_id)),
            callid: line(&it.callid),
            source: word(&it.source),
            agent: word(&it.agent),
            project: line(&it.project),
            event_type: word(&it.event_type),
            tool: line(&it.tool),
            command: text(&it.command),
            file_path: text(&it.file_path),
            url: text(&it.url),
            chain: it.chain.into_iter().take(STEPS).map(step).collect(),
        };
        let Finding { rule_id, agent, project, .. } = &finding;
        let mut rows: Vec<Row> = counted(time, rule_id, (severity, outcome), Triage::Open, 1)
            .map(|it| (&ALERT_COUNTS, it))
            .into();
        rows.extend(self.activity(time, agent, "", [false, true, outcome == Outcome::Blocked]));
        let sighting = Sighting {
            graph_id: &graph_id,
            agent,
            parent: None,
            project,
            time,
            severity: Some(severity),
        };
        rows.extend((!graph_id.is_empty()).then(|| self.session(&sighting)));
        let id = time.key() + &self.fingerprint[..16];
        let words =
            [&finding.title, rule_id, &finding.hostname, &finding.tool, project, finding.action()];
        let row = vec![
            (&self.fingerprint).into(),
            (&id).into(),
            (&self.client.id).into(),
            finding.user_id.as_ref().into(),
            finding.session_id.as_ref().into(),
            rule_id.into(),
            severity.as_str().into(),
            outcome.as_str().into(),
            agent.into(),
            Triage::Open.as_str().into(),
            line(&words.map(String::as_str).join("\n")).to_ascii_lowercase().into(),
            serde_json::to_string(&finding).unwrap_or_default().into(),
            known.map(ActionOutcome::as_str).into(),
            call_key.as_ref().into(),
            time.nanoseconds().into(),
        ];
        rows.extend(
            webhooks::announcing(&Alert::new(id, finding, known), organisation)
                .into_iter()
                .map(|it| (&DELIVERIES, it)),
        );
        Ok(((&ALERTS, row), rows, call_key))
    }

    fn observation(&self, mut it: Observation) -> (Row, Vec<Row>, Option<String>) {
        let time = bounded(Time::at_nanosecond(it.time));
        it.time = time.nanoseconds() + it.time.max(0) % 1_000_000;
        let (acting, agent) = (it.agent_session(), &word(&it.source_agent));
        let graph_id = &cut(outermost(&acting), LINE_BYTES);
        let parent = it.parent_session().map(|parent| self.session_id(&parent));
        let sighting =
            Sighting { graph_id, agent, parent, project: &it.project_path, time, severity: None };
        let mut rows = vec![self.session(&sighting)];
        if EventType::parse(&it.event_type).is_some_and(|it| EventTypes::REQUESTS.contains(it)) {
            rows.extend(self.activity(time, agent, &it.mcp_server, [true, false, false]));
        }
        let body = serde_json::to_string(&it).unwrap_or_default();
        let (call, outcome) = it.answer().unzip();
        let call_key = call.map(|call| self.call_key(graph_id, &call));
        let row = vec![
            (&self.fingerprint).into(),
            self.session_id(graph_id).into(),
            it.time.into(),
            body.into(),
            outcome.map(ActionOutcome::as_str).into(),
            call_key.as_ref().into(),
        ];
        ((&OBSERVATIONS, row), rows, call_key)
    }

    fn usage(&self, it: &UploadedUsage) -> Result<(Row, Vec<Row>), String> {
        let names =
            [&it.provider, &it.model, &it.mcp_server, &it.mcp_tool].map(|name| word(name).into());
        let counts = [1, it.input_tokens, it.output_tokens, it.duration_ms]
            .map(|count| i64::from(count).into());
        let rows = self.spans(&USAGE, time(&it.time)?, &[names, counts].concat()).into();
        Ok(((&USAGE_RECEIPTS, vec![(&self.fingerprint).into(), Time::now().into()]), rows))
    }

    /// `counts` are whether it is a call, a finding and a block.
    fn activity(&self, time: Time, agent: &str, server: &str, counts: [bool; 3]) -> [Row; 2] {
        self.spans(
            &ACTIVITY,
            time,
            &[&[agent.into(), word(server).into()], &counts.map(Cell::from)[..]].concat(),
        )
    }

    fn spans(&self, table: &'static Table, time: Time, rest: &[Cell]) -> [Row; 2] {
        let whose = [
            (&self.client.id).into(),
            self.user.map_or_else(|| word(self.caller), |it| it.id.clone()).into(),
        ];
        [Span::Day, Span::Week].map(|span| (table, span.row(time, &[&whose, rest].concat())))
    }

    fn session(&self, it: &Sighting<'_>) -> Row {
        let row = vec![
            self.session_id(it.graph_id).into(),
            (&self.client.id).into(),
            (&self.client.hostname).into(),
            self.user.map(|it| &it.id).into(),
            self.email().into(),
            it.graph_id.into(),
            it.agent.into(),
            it.parent.clone().unwrap_or_default().into(),
            cut(it.project, LINE_BYTES).into(),
            it.time.into(),
            it.time.into(),
            it.severity.is_none().into(),
            it.severity.is_some().into(),
            it.severity.map_or(0, |it| it as usize + 1).into(),
        ];
        (&SESSIONS, row)
    }

    fn session_id(&self, graph_id: &str) -> String {
        secret::fingerprint(&[&self.client.id, self.caller, graph_id])
    }

    fn call_key(&self, graph_id: &str, call: &str) -> String {
        secret::fingerprint(&[&self.client.id, self.caller, graph_id, call])
    }

    /// A caller from a gateway's own settings is no user here, but still has a name.
    fn email(&self) -> Option<String> {
        self.user
            .map(|it| it.email.clone())
            .or_else(|| Some(word(self.caller)).filter(|it| !it.is_empty()))
    }
}

impl Finding {
    /// The command, path or address.
    pub(crate) fn action(&self) -> &String {
        [&self.command, &self.file_path].into_iter().find(|it| !it.is_empty()).unwrap_or(&self.url)
    }
}

fn time(text: &str) -> Result<Time, &'static str> {
    Time::parse(text).map(bounded).ok_or("its time is not RFC 3339")
}

fn bounded(time: Time) -> Time {
    let now = Time::now();
    if time > now.after(SKEW) { now } else { time }
}
