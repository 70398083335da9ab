//! Why the gateway answers a request itself; start at [`Refusal`].

use hyper::Response;
use hyper::header::{self, HeaderValue};
use picket_proxy::{Provider, Stop};
use tokio::sync::oneshot::error::RecvError;

use super::body::{self, Body};
use crate::resident::sender::Foreign;

/// No message holds a key, or any of a body.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("{}", .0.message)]
    Stopped(Stop),
    #[error("this token may not use the model `{0}`")]
    Model(String),
    #[error("this token may not use `{0}` over MCP")]
    Tool(String),
    #[error("this gateway passes on only the requests that it can read")]
    Unreadable,
    #[error("the gateway's token is missing or wrong")]
    Token,
    #[error(transparent)]
    Foreign(#[from] Foreign),
    #[error("the limit on {0} is spent")]
    Limit(&'static str, u64),
    #[error("nothing is served here")]
    Path,
    #[error("WebSocket is not served; send the request by POST")]
    Upgrade,
    #[error("{0}")]
    Invalid(String),
    #[error("the body is larger than {0} bytes")]
    TooLarge(usize),
    #[error("the body did not arrive in time")]
    TooSlow,
    #[error("the gateway holds too many large bodies; try again")]
    Busy,
    #[error("the upstream failed: {0}")]
    Upstream(String),
    #[error("the upstream said nothing for too long")]
    Silent,
    #[error("Picket met a fault of its own")]
    Fault(#[from] RecvError),
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Refusal {
    pub(super) fn status(&self) -> u16 {
        match self {
            Self::Invalid(_) => 400,
            Self::Token => 401,
            Self::Stopped(_)
            | Self::Model(_)
            | Self::Tool(_)
            | Self::Unreadable
            | Self::Foreign(_) => 403,
            Self::Path => 404,
            Self::TooSlow => 408,
            Self::TooLarge(_) => 413,
            Self::Upgrade => 426,
            Self::Limit(..) => 429,
            Self::Fault(_) => 500,
            Self::Upstream(_) => 502,
            Self::Busy => 503,
            Self::Silent => 504,
        }
    }

    /// In the shape of the provider's own errors.
    pub(super) fn response(&self, provider: Provider) -> Response<Body> {
        let error = provider.error(self.status(), &self.to_string()).to_string();
        let mut response = body::response(self.status(), "application/json", error);
        let headers = response.headers_mut();
        match self {
            Self::Limit(_, seconds) => _ = headers.insert(header::RETRY_AFTER, (*seconds).into()),
            // The SDKs of Anthropic and OpenAI obey it.
            Self::Stopped(_) => {
                _ = headers.insert("x-should-retry", HeaderValue::from_static("false"));
            }
            _ => {}
        }
        response
    }
}
