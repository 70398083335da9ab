//! Why a request fails, in the one shape that every route uses; start at [`Error`].

use std::fmt::Display;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::app;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error, Serialize, JsonSchema)]
#[error("{message}")]
pub(crate) struct Error {
    #[serde(skip)]
    status: StatusCode,
    /// A stable name for this kind of failure.
    code: &'static str,
    message: String,
    /// For `invalid_rule`, its `diagnostics`. For `invalid`, the `field`.
    details: Value,
    /// In seconds.
    #[serde(skip)]
    retry_after: Option<u64>,
}

/// The body of any answer whose status is 400 or above.
#[derive(Serialize, JsonSchema)]
pub(super) struct Failure {
    error: Error,
}

impl Error {
    pub(crate) fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        Self { status, code, message: message.into(), details: Value::Null, retry_after: None }
    }

    pub(crate) fn invalid(field: &str, complaint: impl Display) -> Self {
        Self::new(422, "invalid", format!("`{field}`: {complaint}")).with(json!({"field": field}))
    }

    pub(crate) fn forbidden(message: impl Into<String>) -> Self {
        Self::new(403, "forbidden", message)
    }

    pub(crate) fn missing(what: &str) -> Self {
        Self::new(404, "not_found", format!("there is no such {what}"))
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(409, "conflict", message)
    }

    /// Only the log has the cause.
    pub(crate) fn fault(cause: impl Display) -> Self {
        app::log(format_args!("error: {cause}"));
        Self::new(500, "internal_error", "the server met a fault of its own; its log has the cause")
    }

    pub(crate) fn with(self, details: Value) -> Self {
        Self { details, ..self }
    }

    pub(crate) fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::Tls(_) => {
                app::log(format_args!("error: {error}"));
                Self::new(503, "unavailable", "the database does not answer").retry_after(5)
            }
            sqlx::Error::Database(it)
                if it.is_unique_violation() || it.is_foreign_key_violation() =>
            {
                Self::conflict("somebody else has just changed this; try again")
            }
            _ => Self::fault(error),
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, retry_after) = (self.status, self.retry_after);
        let body = serde_json::to_vec(&Failure { error: self }).unwrap_or_default();
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/json")], body).into_response();
        let headers = response.headers_mut();
        headers
            .extend(retry_after.map(|seconds| (header::RETRY_AFTER, HeaderValue::from(seconds))));
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
