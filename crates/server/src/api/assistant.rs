//! Has a model write a rule and its tests; start at [`generate`].
//!
//! The draft is compiled and tested, and what is wrong goes back to the model. A person sees only a
//! draft that works.

use std::fmt::Write;
use std::time::Duration;

use picket_fleet::chat::Chat;
use picket_rules::policy::JudgeApi;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::audit::{self, Author};
use super::drafts::{self, Validation};
use super::language::Vocabulary;
use super::settings::{Assistant, ModelApi};
use crate::access::attempts::DRAFTS;
use crate::http::{Call, Error, Reply, Result};

const ATTEMPTS: usize = 3;
const PROMPT_BYTES: usize = 8 << 10;
const ANSWER_TOKENS: u32 = 8192;
const PATIENCE: Duration = Duration::from_mins(2);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    /// What the rule is to find, or what is to change. At most 8 KiB.
    prompt: String,
    #[serde(default)]
    current_yaml: String,
    #[serde(default)]
    current_tests: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Generated {
    /// What the model said of it.
    reply: String,
    yaml: String,
    tests: String,
    /// How many answers it took.
    attempts: usize,
    validation: Validation,
}

/// The parts of an answer.
#[derive(Debug, Default, PartialEq, Eq)]
struct Answer {
    reply: String,
    yaml: String,
    tests: String,
}

pub(super) async fn generate(call: Call, request: Request) -> Result<Reply<Generated>> {
    let advice = "the assistant has no model; an owner names one under Settings, or in `assistant` of `PUT /api/v1/settings`";
    let model = call
        .organisation()
        .await?
        .settings
        .assistant
        .clone()
        .ok_or_else(|| Error::new(428, "no_model", advice))?;
    if request.prompt.trim().is_empty() || request.prompt.len() > PROMPT_BYTES {
        return Err(Error::invalid(
            "prompt",
            format!("it must say something, in at most {} KiB", PROMPT_BYTES >> 10),
        ));
    }
    DRAFTS.spend(&call.app.db, &call.member()?.user_id).await?;
    let mut turns = vec![question(&request)];
    audit::note(&call.app.db, &Author::of(&call), "rule.generate", &model.model, json!({})).await?;
    for attempts in 1.. {
        let said = ask(&call, &model, &turns).await?;
        let Answer { reply, yaml, tests } = Answer::read(&said);
        let compiled = drafts::compile(&call.app, &yaml, &tests, None).await?;
        if compiled.validation.valid && compiled.validation.cases > 0 {
            return Ok(
                Generated { reply, yaml, tests, attempts, validation: compiled.validation }.into()
            );
        } else if attempts == ATTEMPTS {
            return Err(compiled.refusal(&format!(
                "the model gave no rule with tests that pass in {ATTEMPTS} attempts"
            )));
        }
        // An API may refuse a turn that is empty.
        turns.extend([
            if said.trim().is_empty() { "…".into() } else { said },
            complaint(&compiled.validation),
        ]);
    }
    unreachable!("the attempts end")
}

fn question(Request { prompt, current_yaml, current_tests }: &Request) -> String {
    let mut question = String::new();
    for (name, text) in [("rule is", current_yaml), ("tests are", current_tests)]
        .into_iter()
        .filter(|it| !it.1.trim().is_empty())
    {
        let text = picket_records::mask(text.trim_end());
        _ = write!(question, "The current {name}:\n\n```yaml\n{text}\n```\n\n");
    }
    question + &picket_records::mask(prompt)
}

fn complaint(validation: &Validation) -> String {
    let mut text = String::from("That does not work yet.\n\n");
    for it in validation.diagnostics.iter().filter(|it| it.level == "error").take(20) {
        let help = it.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        _ = writeln!(
            text,
            "- {}, line {}, column {}: {}{help}",
            it.file, it.line, it.column, it.message
        );
    }
    if validation.valid {
        text.push_str("- There are no tests.\n");
    }
    text + "\nAnswer again with the whole rule and all its tests, in two code blocks."
}

async fn ask(call: &Call, model: &Assistant, turns: &[String]) -> Result<String> {
    let (agent, model, turns) =
        (call.app.options.outbound.agent(&model.url, PATIENCE), model.clone(), turns.to_vec());
    let ask = move || {
        let chat = Chat {
            api: if model.api == ModelApi::Anthropic {
                JudgeApi::Anthropic
            } else {
                JudgeApi::OpenAi
            },
            url: model.url.trim_end_matches('/'),
            model: &model.model,
            key: model.key.as_deref().unwrap_or_default(),
            system: &format!("{}\n{}", include_str!("assistant.md"), json!(Vocabulary::new())),
            answer_tokens: ANSWER_TOKENS,
            schema: None,
        };
        chat.ask(&agent, &turns)
    };
    call.app
        .calling
        .run(ask)
        .await?
        .map_err(|error| Error::new(502, "model_failed", format!("the model{error}")))
}

impl Answer {
    /// The tests are the last block that has `cases`, and the rule is the last other one. A fence
    /// that is indented is part of a block.
    fn read(said: &str) -> Self {
        let (mut answer, mut block) = (Self::default(), None::<String>);
        for line in said.lines() {
            match (line.starts_with("```"), block.take()) {
                (true, None) => block = Some(String::new()),
                (true, Some(text)) if text.lines().any(|it| it.starts_with("cases:")) => {
                    answer.tests = text;
                }
                (true, Some(text)) => answer.yaml = text,
                (false, Some(text)) => block = Some(text + line + "\n"),
                (false, None) if answer.reply.is_empty() => {
                    answer.reply = crate::text::cut(line.trim(), 512);
                }
                (false, None) => {}
            }
        }
        answer
    }
}

#[cfg(test)]
mod tests {
    use picket_commands::draft::Draft;

    use super::*;

    #[test]
    fn the_example_that_the_model_is_shown_works() {
        let Answer { yaml, tests, .. } = Answer::read(include_str!("assistant.md"));
        let draft = Draft::check(&yaml, &tests);
        assert_eq!((draft.problems, draft.cases), (Vec::new(), 2));
    }

    #[test]
    fn no_part_of_a_question_holds_a_secret() {
        let [prompt, current_yaml, current_tests] =
            ["a", "b", "c"].map(|it| format!("ghp_{}", format!("{it}1").repeat(18)));
        let question = question(&Request { prompt, current_yaml, current_tests });
        assert_eq!(question.matches("[redacted]").count(), 3, "{question}");
    }

    #[test]
    fn the_blocks_are_told_apart_in_any_order() {
        let answer = Answer::read(
            "\r\nDone.\r\n```\r\ncases: []\r\n```\r\nAnd:\r\n```yaml\r\nid: a\r\n  ```\r\n```\r\n```cut off",
        );
        assert_eq!(
            answer,
            Answer {
                reply: "Done.".into(),
                yaml: "id: a\n  ```\n".into(),
                tests: "cases: []\n".into()
            }
        );
    }
}
