//! Tells the model APIs among all the places that a program talks to; start at [`provider_at`].
//!
//! A gateway is only ever sent model traffic. A proxy is sent everything, and a path that ends in
//! `/responses` may as well be a survey's.

use picket_rules::policy::fits;

use crate::{Api, Endpoint};

/// What rules call a provider, and patterns for its hosts.
const PROVIDERS: &[(&str, &str)] = &[
    ("anthropic", "api.anthropic.com"),
    // Codex goes to the second with an account.
    ("openai", "api.openai.com *.api.openai.com chatgpt.com"),
    // And Gemini CLI.
    ("gemini", "generativelanguage.googleapis.com cloudcode-pa.googleapis.com"),
    ("vertex", "aiplatform.googleapis.com *-aiplatform.googleapis.com"),
    ("copilot", "api.githubcopilot.com api.*.githubcopilot.com"),
    ("bedrock", "bedrock-runtime.*.amazonaws.com bedrock-runtime-fips.*.amazonaws.com"),
    ("azure", "*.openai.azure.com *.services.ai.azure.com *.cognitiveservices.azure.com"),
    ("openrouter", "openrouter.ai"),
    ("qwen", "dashscope.aliyuncs.com dashscope-intl.aliyuncs.com portal.qwen.ai"),
    ("deepseek", "api.deepseek.com"),
    ("groq", "api.groq.com"),
    ("mistral", "api.mistral.ai"),
    ("xai", "api.x.ai"),
];
/// The paths at which the clouds serve models, in lower case, beside those of [`Endpoint::of`].
const CLOUD_PATHS: &[(&str, Api, bool)] = &[
    ("*/publishers/anthropic/models/count-tokens:rawpredict", Api::Messages, false),
    ("*/publishers/anthropic/models/*rawpredict", Api::Messages, true),
    ("*/model/*/invoke", Api::Bedrock, true),
    ("*/model/*/invoke-with-response-stream", Api::Bedrock, true),
    ("*/model/*/converse", Api::Bedrock, true),
    ("*/model/*/converse-stream", Api::Bedrock, true),
];

/// Whose model API is at this host, which is in lower case.
pub fn provider_at(host: &str) -> Option<&'static str> {
    let row = PROVIDERS.iter().find(|(_, hosts)| hosts.split(' ').any(|it| fits(it, host)));
    row.map(|(provider, _)| *provider)
}

impl Endpoint {
    /// The same as [`Self::of`], with the paths of Bedrock and of Claude on Vertex AI.
    pub fn of_any_cloud(path: &str) -> Option<Self> {
        let lower = path.to_ascii_lowercase();
        let row = CLOUD_PATHS.iter().find(|(pattern, ..)| fits(pattern, &lower));
        row.map(|&(_, api, has_answer)| Self { api, has_answer }).or_else(|| Self::of(path))
    }
}
