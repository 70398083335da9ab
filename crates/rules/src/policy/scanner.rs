//! The models that `scan` rules ask; start at [`Scanner`].

use picket_event::words;
use serde::{Deserialize, Serialize};

use crate::report::{Report, cited};
use crate::yaml::{Entry, Keys};

const CLASSIFIER: &str = "protectai/deberta-v3-base-prompt-injection-v2";

/// A policy's `scanner`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scanner {
    /// `OWNER/NAME` on the Hugging Face hub, or a folder that starts with `~` or is absolute.
    pub classifier: String,
    /// The probability of an injection from which the classifier blocks.
    pub threshold: f64,
    pub judge: Option<JudgeModel>,
}

/// The model that a `scan` with a `prompt` asks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JudgeModel {
    pub url: String,
    pub api: JudgeApi,
    pub model: String,
    /// The variable that holds its key. Empty means that it needs none.
    pub key_env: String,
}

words! {
    #[derive(Default, Serialize, Deserialize)]
    pub enum JudgeApi {
        #[default]
        OpenAi = "openai",
        Anthropic = "anthropic",
    }
}

impl Default for Scanner {
    fn default() -> Self {
        Self { classifier: CLASSIFIER.into(), threshold: 0.5, judge: None }
    }
}

impl Scanner {
    /// Whether the classifier is named by its place on the hub, and not by a folder.
    pub fn is_on_hub(&self) -> bool {
        let is_name = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
        };
        self.classifier.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
    }

    pub(super) fn read(entry: Entry<'_>, report: &mut Report) -> Option<Self> {
        let keys =
            Keys::of(entry.node, "`scanner`", &["classifier", "threshold", "judge"], report)?;
        let mut scanner = Self::default();
        if let Some(entry) = keys.get("classifier") {
            scanner.classifier = entry.filled(report)?.into();
            let path = std::path::Path::new(&scanner.classifier);
            if !(scanner.is_on_hub() || path.has_root() || path.starts_with("~")) {
                let complaint = "must be `OWNER/NAME` on the hub, or a folder from `/` or `~`";
                report.add(entry.error("invalid-model", complaint));
            }
        }
        if let Some(entry) = keys.get("threshold") {
            let text = entry.text(report)?;
            match text.parse().ok().filter(|it| *it > 0.0 && *it <= 1.0) {
                Some(threshold) => scanner.threshold = threshold,
                None => report.add(entry.error(
                    "invalid-number",
                    &format!("must be above 0 and at most 1, not {}", cited(text)),
                )),
            }
        }
        scanner.judge = keys.get("judge").and_then(|entry| JudgeModel::read(entry, report));
        Some(scanner)
    }
}

impl JudgeModel {
    fn read(entry: Entry<'_>, report: &mut Report) -> Option<Self> {
        let keys = Keys::of(entry.node, "`judge`", &["url", "api", "model", "key_env"], report)?;
        let api = keys.get("api").and_then(|it| it.word(JudgeApi::NAMES, JudgeApi::parse, report));
        let key_env = keys.get("key_env").and_then(|it| it.filled(report)).unwrap_or_default();
        let model = keys.require("model", report).and_then(|it| it.filled(report));
        let entry = keys.require("url", report)?;
        let url = entry.filled(report)?;
        if !url.starts_with("http://") && !url.starts_with("https://") {
            return report
                .refuse(entry.error("invalid-url", "must start with `http://` or `https://`"));
        }
        let (url, api) = (url.trim_end_matches('/').into(), api.unwrap_or_default());
        Some(Self { url, api, model: model?.into(), key_env: key_env.into() })
    }
}
