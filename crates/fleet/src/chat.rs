//! Asks a language model once, without streaming; start at [`Chat::ask`].

use picket_rules::policy::JudgeApi;
use serde_json::{Value, json};
use ureq::Agent;

/// A model at an OpenAI-compatible or Anthropic endpoint, and what it is told first.
#[derive(Clone, Copy, Debug)]
pub struct Chat<'a> {
    pub api: JudgeApi,
    pub url: &'a str,
    pub model: &'a str,
    /// Empty means that it needs none.
    pub key: &'a str,
    pub system: &'a str,
    pub answer_tokens: u32,
    /// The JSON Schema of the answer, with its name, for an API that can hold a model to one.
    pub schema: Option<(&'a str, &'a Value)>,
}

/// It never quotes the server, which may quote the key.
#[derive(Debug, thiserror::Error)]
pub enum ChatError {
    #[error(" cannot be reached: {0}")]
    Unreachable(#[from] ureq::Error),
    #[error("'s server answered {0}")]
    Refused(ureq::http::StatusCode),
}

impl Chat<'_> {
    /// The text of its answer. The `turns` are the user's and its own, by turns. An error reads on
    /// from what the caller calls the model.
    pub fn ask(&self, agent: &Agent, turns: &[String]) -> Result<String, ChatError> {
        let Self { api, url, model, key, system, answer_tokens, schema } = *self;
        let roles = ["user", "assistant"].into_iter().cycle();
        let turns = roles.zip(turns).map(|(role, text)| json!({"role": role, "content": text}));
        let (path, header, body) = match api {
            JudgeApi::OpenAi => {
                let messages =
                    [json!({"role": "system", "content": system})].into_iter().chain(turns);
                let mut body = json!({
                    "model": model, "messages": messages.collect::<Value>(), "max_completion_tokens": answer_tokens,
                });
                if let Some((name, schema)) = schema {
                    let schema = json!({"name": name, "strict": true, "schema": schema});
                    body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
                }
                ("chat/completions", ("authorization", format!("Bearer {key}")), body)
            }
            JudgeApi::Anthropic => {
                let messages: Value = turns.collect();
                let body = json!({"model": model, "system": system, "messages": messages, "max_tokens": answer_tokens});
                ("messages", ("x-api-key", key.into()), body)
            }
        };
        let has_version =
            url.matches('/').count() > 2 && (api == JudgeApi::OpenAi || url.ends_with("/v1"));
        let version = if has_version { "" } else { "/v1" };
        let mut request =
            agent.post(format!("{url}{version}/{path}")).content_type("application/json");
        if !key.is_empty() {
            request = request.header(header.0, header.1);
        }
        if api == JudgeApi::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        let mut response = request.send(body.to_string())?;
        if !response.status().is_success() {
            return Err(ChatError::Refused(response.status()));
        }
        let reply: Value = response.body_mut().read_to_string()?.parse().unwrap_or_default();
        let blocks = reply["content"].as_array().into_iter().flatten().map(|block| &block["text"]);
        Ok(blocks
            .chain([&reply["choices"][0]["message"]["content"]])
            .filter_map(Value::as_str)
            .collect())
    }
}
