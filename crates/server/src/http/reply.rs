//! What a route answers when all is well; start at [`Reply`].

use std::borrow::Cow;

use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Usually a `T` as JSON. That of `()` is no body.
pub(crate) struct Reply<T> {
    content: Content<T>,
    headers: Vec<(HeaderName, String)>,
}

enum Content<T> {
    Json(T),
    Text(&'static str, String),
    Status(StatusCode),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    #[default]
    Json,
    Csv,
}

impl<T> From<T> for Reply<T> {
    fn from(value: T) -> Self {
        Self { content: Content::Json(value), headers: Vec::new() }
    }
}

impl<T: Serialize> Reply<T> {
    pub(crate) fn text(media_type: &'static str, text: String) -> Self {
        Self { content: Content::Text(media_type, text), headers: Vec::new() }
    }

    pub(crate) fn status(status: StatusCode) -> Self {
        Self { content: Content::Status(status), headers: Vec::new() }
    }

    pub(crate) fn header(mut self, name: HeaderName, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// With what `If-Match` takes.
    pub(crate) fn at_revision(self, revision: i64) -> Self {
        self.header(header::ETAG, format!("\"{revision}\""))
    }

    pub(super) fn into_response(self, success: StatusCode) -> Response {
        let mut response = match self.content {
            Content::Json(_) if success == StatusCode::NO_CONTENT || success.is_redirection() => {
                success.into_response()
            }
            Content::Json(value) => {
                let body = serde_json::to_vec(&value).unwrap_or_default();
                (success, [(header::CONTENT_TYPE, "application/json")], body).into_response()
            }
            Content::Text(media_type, text) => {
                ([(header::CONTENT_TYPE, media_type)], text).into_response()
            }
            Content::Status(status) => status.into_response(),
        };
        for (name, value) in self.headers {
            if let Ok(value) = HeaderValue::try_from(value) {
                response.headers_mut().append(name, value);
            }
        }
        response
    }
}

/// A file to save, whose first row is the headings. A spreadsheet takes none of it for a formula.
pub(crate) fn csv<T: Serialize>(
    name: &str,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Reply<T> {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    for row in rows {
        _ = writer.write_record(row.iter().map(|cell| inert(cell).into_owned()));
    }
    let text = String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default();
    let reply = Reply::text("text/csv; charset=utf-8", text);
    reply.header(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\""))
}

fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.starts_with(['\t', '\r'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}
