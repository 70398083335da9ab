//! What a rule does once it has matched; start at [`Behaviour`].

use std::ops::RangeInclusive;

use picket_event::{Severity, words};
use picket_expr::Pattern;
use picket_expr::pattern::escape;
use picket_yaml::{Entry, Keys, Report, cited};
use rkyv::{Archive, Deserialize, Serialize};

use crate::Correlation;

const DEFAULT_INTERVAL: u32 = 30;
const INTERVALS: RangeInclusive<u32> = 5..=24 * 60 * 60;

/// All that a host needs of a Sigma rule, besides its condition and the keys of any rule.
#[derive(Clone, Debug, PartialEq, Archive, Serialize, Deserialize)]
#[rkyv(derive(Debug))]
pub struct Behaviour {
    pub action: Action,
    /// The seconds between the runs of a periodic rule.
    pub interval: Option<u32>,
    pub correlation: Option<Correlation>,
}

/// An action with its parameters.
#[derive(Clone, Debug, PartialEq, Archive, Serialize, Deserialize)]
#[rkyv(derive(Debug))]
pub enum Action {
    Block,
    Report,
    Allow,
    Redact(Redaction),
    /// A classifier decides, or with a prompt a model.
    Scan {
        prompt: Option<String>,
        fallbacks: Fallbacks,
        redaction: Redaction,
    },
    Execute {
        script: String,
        fallbacks: Fallbacks,
        redaction: Redaction,
    },
    BlockModel,
    /// Each is the source of a pattern for a whole name.
    AllowModel {
        models: Vec<String>,
    },
    ReplaceModel {
        model: Option<String>,
        base_url: Option<String>,
        headers: Headers,
    },
    Redirect {
        base_url: String,
        status_code: u16,
    },
    Inject {
        headers: Headers,
    },
    Replace {
        base_url: Option<String>,
        set_headers: Headers,
        delete_headers: Vec<String>,
    },
}

words! {
    /// The name of an [`Action`].
    pub enum ActionKind {
        Block = "block",
        Report = "report",
        Allow = "allow",
        Redact = "redact",
        Scan = "scan",
        Execute = "execute",
        BlockModel = "blockmodel",
        AllowModel = "allowmodel",
        ReplaceModel = "replacemodel",
        Redirect = "redirect",
        Inject = "inject",
        Replace = "replace",
    }
}

/// Names and values, in the order written.
pub type Headers = Vec<(String, String)>;

/// What takes the place of a match. The lengths count characters.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Serialize, Deserialize)]
#[rkyv(derive(Debug))]
pub struct Redaction {
    pub replace: String,
    pub keep_first: u32,
    pub keep_last: u32,
}

/// What the rule says should happen if a script or a scan gives no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Serialize, Deserialize)]
#[rkyv(derive(Debug))]
pub struct Fallbacks {
    pub on_error: Option<Fallback>,
    pub on_timeout: Option<Fallback>,
}

words! {
    /// A value of `on_error` or `on_timeout`.
    #[derive(Archive, Serialize, Deserialize)]
    #[rkyv(derive(Debug))]
    pub enum Fallback {
        Allow = "allow",
        Report = "report",
        Block = "block",
    }
}

impl ActionKind {
    /// Whether it can come to a block of a tool call.
    pub fn can_block(self) -> bool {
        matches!(self, Self::Block | Self::Scan | Self::Execute)
    }
}

impl Action {
    pub fn kind(&self) -> ActionKind {
        match self {
            Self::Block => ActionKind::Block,
            Self::Report => ActionKind::Report,
            Self::Allow => ActionKind::Allow,
            Self::Redact(_) => ActionKind::Redact,
            Self::Scan { .. } => ActionKind::Scan,
            Self::Execute { .. } => ActionKind::Execute,
            Self::BlockModel => ActionKind::BlockModel,
            Self::AllowModel { .. } => ActionKind::AllowModel,
            Self::ReplaceModel { .. } => ActionKind::ReplaceModel,
            Self::Redirect { .. } => ActionKind::Redirect,
            Self::Inject { .. } => ActionKind::Inject,
            Self::Replace { .. } => ActionKind::Replace,
        }
    }

    /// The action among a document's keys, or else that of its level.
    pub(crate) fn read(keys: &Keys<'_>, level: Severity, report: &mut Report) -> Option<Self> {
        let kind = match keys.get("action") {
            Some(entry) => entry.word(ActionKind::NAMES, ActionKind::parse, report)?,
            None if level >= Severity::High => ActionKind::Block,
            None => ActionKind::Report,
        };
        let text = |key, report: &mut Report| keys.get(key)?.filled(report).map(str::to_owned);
        let base_url = |report: &mut Report| url(keys.get("base_url")?, report);
        let headers = |key, report: &mut Report| {
            keys.get(key).and_then(|entry| headers(entry, report)).unwrap_or_default()
        };
        Some(match kind {
            ActionKind::Block => Self::Block,
            ActionKind::Report => Self::Report,
            ActionKind::Allow => Self::Allow,
            ActionKind::Redact => Self::Redact(redaction(keys, report)),
            ActionKind::Scan => Self::Scan {
                prompt: text("prompt", report),
                fallbacks: fallbacks(keys, report),
                redaction: redaction(keys, report),
            },
            ActionKind::Execute => Self::Execute {
                fallbacks: fallbacks(keys, report),
                redaction: redaction(keys, report),
                script: keys.require("script", report)?.filled(report)?.into(),
            },
            ActionKind::BlockModel => Self::BlockModel,
            ActionKind::AllowModel => {
                let models = keys.require("models", report)?.one_or_more().into_iter();
                Self::AllowModel { models: models.filter_map(|it| model(it, report)).collect() }
            }
            ActionKind::ReplaceModel => {
                keys.require_any(&["model", "base_url"], report);
                let (model, base_url) = (text("model", report), base_url(report));
                Self::ReplaceModel { model, base_url, headers: headers("headers", report) }
            }
            ActionKind::Redirect => {
                let status = keys.get("status_code").and_then(|entry| {
                    const CODES: &[&str] = &["301", "302", "307", "308"];
                    entry.word(CODES, |it| it.parse().ok().filter(|_| CODES.contains(&it)), report)
                });
                let base_url = url(keys.require("base_url", report)?, report)?;
                Self::Redirect { base_url, status_code: status.unwrap_or(302) }
            }
            ActionKind::Inject => {
                keys.require("inject_headers", report)?;
                Self::Inject { headers: headers("inject_headers", report) }
            }
            ActionKind::Replace => {
                keys.require_any(&["base_url", "set_headers", "delete_headers"], report);
                let deleted = keys.get("delete_headers").into_iter().flat_map(Entry::one_or_more);
                let name = |it: Entry<'_>| header_name(it.filled(report)?, it, report);
                Self::Replace {
                    delete_headers: deleted.filter_map(name).collect(),
                    base_url: base_url(report),
                    set_headers: headers("set_headers", report),
                }
            }
        })
    }
}

/// How often a periodic rule runs.
pub(crate) fn interval(keys: &Keys<'_>, report: &mut Report) -> Option<u32> {
    let Some(entry) = keys.get("interval") else { return Some(DEFAULT_INTERVAL) };
    seconds(entry, report).and_then(|seconds| match seconds {
        _ if INTERVALS.contains(&seconds) => Some(seconds),
        _ => report.refuse(entry.error("out-of-range", "must be from `5s` to `24h`")),
    })
}

/// A whole number and its unit.
pub(crate) fn seconds(entry: Entry<'_>, report: &mut Report) -> Option<u32> {
    let written = entry.text(report)?;
    let units = [('s', 1), ('m', 60), ('h', 60 * 60), ('d', 24 * 60 * 60)];
    let length =
        |(unit, seconds)| written.strip_suffix(unit)?.parse::<u32>().ok()?.checked_mul(seconds);
    units.into_iter().find_map(length).filter(|seconds| *seconds > 0).or_else(|| {
        let complaint = format!("must be a duration above zero, not {}", cited(written));
        let help = "write a whole number and a unit: `90s`, `5m`, `2h` or `1d`";
        report.refuse(entry.error("invalid-duration", &complaint).help(help))
    })
}

fn redaction(keys: &Keys<'_>, report: &mut Report) -> Redaction {
    let replace = keys.get("replace").and_then(|entry| entry.text(report));
    let mut kept = |key| keys.get(key).and_then(|it| it.number(0..=65_535, report)).unwrap_or(0);
    Redaction {
        replace: replace.unwrap_or("[REDACTED]").into(),
        keep_first: kept("keep_first"),
        keep_last: kept("keep_last"),
    }
}

fn fallbacks(keys: &Keys<'_>, report: &mut Report) -> Fallbacks {
    let mut read = |key| keys.get(key)?.word(Fallback::NAMES, Fallback::parse, report);
    Fallbacks { on_error: read("on_error"), on_timeout: read("on_timeout") }
}

fn model(entry: Entry<'_>, report: &mut Report) -> Option<String> {
    let text = entry.filled(report)?;
    let Some(source) = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return Some(format!("(?i)^{}$", escape(text)));
    };
    let whole = format!("^(?:{source})$");
    match Pattern::parse(source).and_then(|_| Pattern::parse(&whole)) {
        Ok(_) => Some(whole),
        Err(flaw) => {
            report.refuse(entry.error("invalid-pattern", &format!("must be valid: {flaw}")))
        }
    }
}

fn url(entry: Entry<'_>, report: &mut Report) -> Option<String> {
    let text = entry.filled(report)?;
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://")).unwrap_or_default();
    let is_stray = |char: char| char.is_whitespace() || char.is_control();
    if rest.is_empty() || rest.starts_with('/') || rest.contains(is_stray) {
        return report.refuse(entry.error("invalid-value", "must be an `http` or `https` URL"));
    }
    Some(text.into())
}

fn headers(entry: Entry<'_>, report: &mut Report) -> Option<Headers> {
    let entries = Keys::open(entry.node, "headers", report)?.entries();
    let header = |entry: Entry<'_>| {
        let (name, value) = (header_name(entry.key, entry, report)?, entry.text(report)?);
        if value.contains(char::is_control) {
            return report.refuse(entry.error("invalid-value", "must be one line"));
        }
        Some((name, value.to_owned()))
    };
    Some(entries.filter_map(header).collect())
}

fn header_name(name: &str, entry: Entry<'_>, report: &mut Report) -> Option<String> {
    let is_fit = |char: char| char.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(char);
    if name.is_empty() || !name.chars().all(is_fit) {
        let message = format!("{} cannot be the name of a header", cited(name));
        return report.refuse(picket_yaml::error("invalid-value", message, entry.key_span));
    }
    Some(name.into())
}
