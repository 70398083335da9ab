//! The model APIs: which one a path belongs to, and how each says no; start at [`Endpoint::of`].

use picket_event::words;
use serde_json::{Value, json};

words! {
    /// A family of APIs that one server speaks.
    pub enum Provider {
        Anthropic = "anthropic",
        OpenAi = "openai",
        Gemini = "gemini",
    }
}

words! {
    /// A wire format.
    pub enum Api {
        Messages = "messages",
        Chat = "chat",
        Responses = "responses",
        Gemini = "gemini",
        /// Amazon's `Converse`, and a model's own format inside `InvokeModel`.
        Bedrock = "bedrock",
    }
}

/// How a path ends, in lower case, its format, and whether a model answers it with words.
const ENDPOINTS: &[(&str, Api, bool)] = &[
    ("/v1/messages", Api::Messages, true),
    ("/v1/messages/count_tokens", Api::Messages, false),
    ("/completions", Api::Chat, true),
    ("/embeddings", Api::Chat, false),
    ("/moderations", Api::Chat, false),
    ("/responses", Api::Responses, true),
    ("/responses/compact", Api::Responses, false),
    ("/responses/input_tokens", Api::Responses, false),
    (":generatecontent", Api::Gemini, true),
    (":streamgeneratecontent", Api::Gemini, true),
    (":counttokens", Api::Gemini, false),
    (":embedcontent", Api::Gemini, false),
    (":batchembedcontents", Api::Gemini, false),
];
/// The `type` of every error that a rule causes.
const POLICY: &str = "picket_policy";

/// A path whose requests can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub api: Api,
    /// Whether its answers are judged too.
    pub has_answer: bool,
}

impl Endpoint {
    /// The path has been percent-decoded. Servers differ on case and slashes, so neither counts.
    pub fn of(path: &str) -> Option<Self> {
        let parts = path.split('/').filter(|part| !part.is_empty());
        let path = parts.flat_map(|part| ["/", part]).collect::<String>().to_ascii_lowercase();
        let (_, api, has_answer) = *ENDPOINTS.iter().find(|(end, ..)| path.ends_with(end))?;
        Some(Self { api, has_answer })
    }
}

impl Api {
    pub fn provider(self) -> Provider {
        match self {
            Self::Messages | Self::Bedrock => Provider::Anthropic,
            Self::Chat | Self::Responses => Provider::OpenAi,
            Self::Gemini => Provider::Gemini,
        }
    }

    /// The body of a refusal with this status.
    pub fn error(self, status: u16, message: &str) -> Value {
        let mut error = self.provider().error(status, message);
        if self == Self::Bedrock {
            // Amazon's SDKs look there, and Anthropic's in their own place.
            error["message"] = message.into();
        }
        error
    }

    /// What ends a stream that has begun, so that the API's clients raise an error.
    pub fn stream_error(self, status: u16, message: &str) -> String {
        let error = self.provider().error(status, message);
        match self {
            Self::Messages | Self::Bedrock => format!("event: error\ndata: {error}\n\n"),
            Self::Chat => format!("data: {error}\n\n"),
            Self::Responses => {
                // Codex tries again after any other code.
                let code = if status == 403 { "invalid_prompt" } else { "server_error" };
                let failure = json!({"code": code, "message": message});
                let response = json!({"object": "response", "status": "failed", "error": failure});
                // The SDKs raise only for a member `error`.
                let event = json!({"type": "response.failed", "response": response, "error": error["error"]});
                format!("event: response.failed\ndata: {event}\n\n")
            }
            // Its server does not make an event of an error, and its SDKs look for none.
            Self::Gemini => format!("{error}\n"),
        }
    }
}

impl Provider {
    /// The body of a refusal with this status.
    pub fn error(self, status: u16, message: &str) -> Value {
        let (of_anthropic, of_google) = match status {
            401 => ("authentication_error", "UNAUTHENTICATED"),
            403 => ("permission_error", "PERMISSION_DENIED"),
            404 => ("not_found_error", "NOT_FOUND"),
            413 => ("request_too_large", "INVALID_ARGUMENT"),
            429 => ("rate_limit_error", "RESOURCE_EXHAUSTED"),
            504 => ("timeout_error", "DEADLINE_EXCEEDED"),
            500.. => ("api_error", "UNAVAILABLE"),
            _ => ("invalid_request_error", "INVALID_ARGUMENT"),
        };
        match self {
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": of_anthropic, "message": message}})
            }
            Self::OpenAi => {
                let kind = if status == 403 { POLICY } else { of_anthropic };
                json!({"error": {"message": message, "type": kind, "param": null, "code": kind}})
            }
            Self::Gemini => {
                json!({"error": {"code": status, "message": message, "status": of_google}})
            }
        }
    }
}
