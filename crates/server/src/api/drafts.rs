//! Compiles and tries rules that have not been saved; start at [`compile`].

use picket_commands::draft::{self, Draft, Sample};
use picket_fleet::protocol::Mode;
use picket_rules::{Problem, policy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::catalog::{RuleFormat, Source};
use crate::http::{Call, Error, Reply, Result};

const TEXT_BYTES: usize = 128 << 10;
const ID_BYTES: usize = 128;
/// They follow `/rules/` in other routes.
const RESERVED_IDS: [&str; 3] = ["validate", "try", "generate"];

/// A problem at a place. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct Diagnostic {
    /// `rule` or `tests`.
    pub(super) file: String,
    /// `error` or `warning`.
    pub(super) level: &'static str,
    code: &'static str,
    pub(super) message: String,
    pub(super) help: Option<String>,
    pub(super) line: usize,
    pub(super) column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Validation {
    pub(super) valid: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// What the rule says, if it compiles.
    id: Option<String>,
    format: Option<RuleFormat>,
    pub(super) cases: usize,
    failed_cases: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    yaml: String,
    /// Companion tests.
    #[serde(default)]
    tests: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Trial {
    yaml: String,
    /// By default, as the text says.
    mode: Option<Mode>,
    /// Shell text, as an agent would ask to run it.
    command: Option<String>,
    /// Or else events in JSON Lines, as companion tests have them. The last is judged.
    events: Option<String>,
}

/// A text that has been compiled and tested.
pub(super) struct Compiled {
    pub(super) draft: Draft,
    pub(super) validation: Validation,
    source: Option<Source>,
}

impl Compiled {
    /// What is to be saved, or else all that is wrong.
    pub(super) fn source(&self) -> Result<&Source> {
        self.source
            .as_ref()
            .filter(|_| self.validation.valid)
            .ok_or_else(|| self.refusal("the rule is not valid"))
    }

    pub(super) fn refusal(&self, start: &str) -> Error {
        let diagnostics = &self.validation.diagnostics;
        let first = diagnostics.iter().find(|it| it.level == "error");
        let first = first.map(|it| {
            format!(": {}, line {}, column {}: {}", it.file, it.line, it.column, it.message)
        });
        Error::new(422, "invalid_rule", format!("{start}{}", first.unwrap_or_default()))
            .with(json!({"diagnostics": diagnostics}))
    }
}

/// With `mode`, it is tried in that. Line ends become LF, as the editor has them.
pub(super) async fn compile(
    app: &App,
    yaml: &str,
    tests: &str,
    mode: Option<Mode>,
) -> Result<Compiled> {
    for (field, text) in [("yaml", yaml), ("tests", tests)] {
        if text.len() > TEXT_BYTES {
            return Err(Error::invalid(
                field,
                format!("it has more than {} KiB", TEXT_BYTES >> 10),
            ));
        }
    }
    let [yaml, tests] =
        [yaml, tests].map(|text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    app.compiling.run(move || checked(yaml, tests, mode)).await
}

fn checked(yaml: String, tests: String, mode: Option<Mode>) -> Compiled {
    let mut draft = Draft::check(&yaml, &tests);
    draft.mode = mode.and_then(|it| policy::Mode::parse(it.as_str()));
    let problem = |code, message: &str, span| {
        let diagnostic = picket_expr::Diagnostic::error(code, message, span);
        Problem { source: picket_rules::Source::new(draft::RULE, &yaml), diagnostic }
    };
    // An id is part of a path, a pattern of modes and a file's name.
    let is_fit = |id: &str| {
        id.len() <= ID_BYTES
            && id.starts_with(|it: char| it.is_ascii_alphanumeric())
            && id.chars().all(|it| it.is_ascii_alphanumeric() || "._-:".contains(it))
            && !RESERVED_IDS.contains(&id)
    };
    let unfit = "an id here has up to 128 letters, digits and `._-:`, and is not `validate`, `try` or `generate`";
    draft.problems.extend(
        draft
            .rules
            .iter()
            .filter(|it| !is_fit(&it.id))
            .map(|it| problem("invalid-id", unfit, it.id_span.clone())),
    );
    if draft.rules.is_empty() && !draft.problems.iter().any(Problem::is_error) {
        draft.problems.push(problem("no-rules", "the text holds no rule", 0..0));
    }
    let source = (!draft.rules.is_empty()).then(|| Source::of(yaml, tests, &draft.rules));
    let validation = Validation {
        valid: draft.is_valid(),
        diagnostics: draft.problems.iter().take(100).map(Diagnostic::of).collect(),
        id: source.as_ref().map(|it| it.ids[0].clone()),
        format: source.as_ref().map(|it| it.format),
        cases: draft.cases,
        failed_cases: draft.failed_cases,
    };
    Compiled { draft, validation, source }
}

impl Diagnostic {
    fn of(Problem { source, diagnostic: it }: &Problem) -> Self {
        let [start, end] = [it.span.start, it.span.end].map(|offset| source.position(offset));
        Self {
            file: source.path.to_string_lossy().into(),
            level: it.level.as_str(),
            code: it.code,
            message: it.message.clone(),
            help: it.help.clone().or_else(|| it.label.clone()),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}

pub(super) async fn validate(call: Call, Text { yaml, tests }: Text) -> Result<Reply<Validation>> {
    Ok(compile(&call.app, &yaml, &tests, None).await?.validation.into())
}

/// The answer is that of `picket explain --format json`.
pub(super) async fn try_out(
    call: Call,
    Trial { yaml, mode, command, events }: Trial,
) -> Result<Reply<Map<String, Value>>> {
    let compiled = compile(&call.app, &yaml, "", mode).await?;
    compiled.source()?;
    let explain = move || {
        let sample =
            command.as_deref().map(Sample::Command).xor(events.as_deref().map(Sample::Events));
        let answer = compiled.draft.explain(
            sample.ok_or_else(|| Error::invalid("command", "give either this or `events`"))?,
        );
        serde_json::from_value(answer.map_err(|cause| Error::invalid("events", cause))?)
            .map_err(Error::fault)
    };
    call.app.compiling.run(explain).await?.map(Map::into)
}
