//! Why a request is answered here, and not by its server; start at [`Refusal`].

use hyper::Response;
use hyper::header::{self, HeaderValue};
use picket_proxy::{Provider, Stop};
use tokio::sync::oneshot::error::RecvError;

use super::body::{self, Body};
use crate::resident::sender::Foreign;

/// No message holds a key, or any of a body.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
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
    #[error("the proxy's token is missing or wrong")]
    ProxyToken,
    #[error("the request names another host than the one it is sent to")]
    Misdirected,
    #[error("{0}")]
    Invalid(String),
    #[error("the body is larger than {0} bytes")]
    TooLarge(usize),
    #[error("the body did not arrive in time")]
    TooSlow,
    #[error("Picket holds too many large bodies; try again")]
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
    pub(crate) fn status(&self) -> u16 {
        match self {
            Self::Invalid(_) => 400,
            Self::Token => 401,
            Self::Stopped(_)
            | Self::Model(_)
            | Self::Tool(_)
            | Self::Unreadable
            | Self::Foreign(_) => 403,
            Self::Path => 404,
            Self::ProxyToken => 407,
            Self::TooSlow => 408,
            Self::TooLarge(_) => 413,
            Self::Misdirected => 421,
            Self::Upgrade => 426,
            Self::Limit(..) => 429,
            Self::Fault(_) => 500,
            Self::Upstream(_) => 502,
            Self::Busy => 503,
            Self::Silent => 504,
        }
    }

    /// In the shape of the provider's own errors.
    pub(crate) fn response(&self, provider: Provider) -> Response<Body> {
        let error = provider.error(self.status(), &self.to_string()).to_string();
        self.response_with("application/json", error)
    }

    pub(crate) fn response_with(&self, media_type: &'static str, text: String) -> Response<Body> {
        let mut response = body::response(self.status(), media_type, text);
        let headers = response.headers_mut();
        match self {
            Self::Limit(_, seconds) => _ = headers.insert(header::RETRY_AFTER, (*seconds).into()),
            // The SDKs of Anthropic and OpenAI obey it.
            Self::Stopped(_) => {
                _ = headers.insert("x-should-retry", HeaderValue::from_static("false"));
            }
            // Git sends the token only once it is asked.
            Self::ProxyToken => {
                let challenge = HeaderValue::from_static(r#"Basic realm="picket""#);
                headers.insert(header::PROXY_AUTHENTICATE, challenge);
            }
            _ => {}
        }
        response
    }
}
