//! One row of the API: who may call it, what it takes and gives, and its handler; start at [`Route`].
//!
//! The check of access and the `OpenAPI` document are both made from the row, so neither can be
//! forgotten. The libraries that derive a document from `axum`'s handlers know nothing of roles.

use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::Response;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{Call, Error, Paging, Reply, Result};
use crate::access::{self, Caller, Role, Scope};
use crate::app::App;

pub(super) const PREFIX: &str = "/api/v1";
const BODY_BYTES: usize = 1 << 20;
const BODY_TIME: Duration = Duration::from_mins(1);

/// Who may call a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Anybody,
    Client,
    /// A person with at least this role. A token needs the scope too.
    Member(Role, Scope),
}

/// The input of a route that takes none.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Nothing {}

type Describe = fn(&mut SchemaGenerator) -> Schema;
type Answer = Pin<Box<dyn Future<Output = Result<Response>> + Send>>;
/// It takes the query of a `GET` or a `DELETE`, and otherwise the body.
type Handler = Box<dyn Fn(Call, &[u8], StatusCode) -> Result<Answer> + Send + Sync>;

pub(crate) struct Route {
    pub(super) method: Method,
    pub(super) path: String,
    pub(super) summary: &'static str,
    pub(super) access: Access,
    pub(super) success: StatusCode,
    pub(super) is_paged: bool,
    /// The header that makes the request conditional, if one does.
    pub(super) condition: Option<&'static str>,
    /// What it can give besides JSON.
    pub(super) media_type: Option<&'static str>,
    pub(super) input: Describe,
    pub(super) output: Describe,
    body_bytes: usize,
    handler: Handler,
}

impl Route {
    /// `line` is the method and the path below `/api/v1`.
    pub(crate) fn new<I, O, F>(
        line: &'static str,
        access: Access,
        handler: fn(Call, I) -> F,
        summary: &'static str,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Serialize + JsonSchema,
        F: Future<Output = Result<Reply<O>>> + Send + 'static,
    {
        let (method, path) = line.split_once(' ').expect("a method and a path");
        let method: Method = method.parse().expect("a method");
        let has_body = has_body(&method);
        let handler = move |call, input: &[u8], success| -> Result<Answer> {
            let reply = handler(call, if has_body { from_json(input) } else { from_query(input) }?);
            Ok(Box::pin(async move { Ok(reply.await?.into_response(success)) }))
        };
        Self {
            method,
            path: format!("{PREFIX}{path}"),
            summary,
            access,
            success: if O::schema_id() == <()>::schema_id() {
                StatusCode::NO_CONTENT
            } else {
                StatusCode::OK
            },
            is_paged: O::schema_name().starts_with("PageOf"),
            condition: None,
            media_type: None,
            input: I::json_schema,
            output: SchemaGenerator::subschema_for::<O>,
            body_bytes: BODY_BYTES,
            handler: Box::new(handler),
        }
    }

    pub(crate) fn answering(self, success: StatusCode) -> Self {
        Self { success, ..self }
    }

    pub(crate) fn creating(self) -> Self {
        self.answering(StatusCode::CREATED)
    }

    pub(crate) fn conditional(self, header: &'static str) -> Self {
        Self { condition: Some(header), ..self }
    }

    pub(crate) fn also_giving(self, media_type: &'static str) -> Self {
        Self { media_type: Some(media_type), ..self }
    }

    pub(crate) fn taking(self, body_bytes: usize) -> Self {
        Self { body_bytes, ..self }
    }

    /// Outside `/api/v1`, where load balancers and Prometheus look.
    pub(crate) fn at_root(self) -> Self {
        Self { path: self.path[PREFIX.len()..].into(), ..self }
    }

    /// No body is read before the caller is known.
    pub(super) async fn answer(&self, app: Arc<App>, request: Request) -> Result<Response> {
        let (mut head, body) = request.into_parts();
        let parameters = RawPathParams::from_request_parts(&mut head, &())
            .await
            .map_err(|_| Error::missing("route"))?;
        let id = parameters.iter().map(|(_, value)| value).collect();
        let (address, caller, paging) = (address(&app, &head), Caller::Nobody, Paging::default());
        let mut call =
            Call { app: Arc::clone(&app), caller, address, headers: head.headers, id, paging };
        call.caller = access::admit(&call, self.access, &self.method).await?;
        if !has_body(&self.method) {
            let mut query =
                url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes())
                    .collect();
            if self.is_paged {
                call.paging = Paging::take(&mut query)?;
            }
            let query = serde_urlencoded::to_string(query).map_err(Error::fault)?;
            return (self.handler)(call, query.as_bytes(), self.success)?.await;
        }
        let size = body
            .size_hint()
            .exact()
            .map_or(self.body_bytes, |it| it.try_into().unwrap_or(usize::MAX));
        if size > self.body_bytes {
            return Err(self.too_large());
        } else if size > 0
            && !call
                .header(&header::CONTENT_TYPE)
                .is_some_and(|it| it.starts_with("application/json"))
        {
            return Err(Error::new(
                415,
                "not_json",
                "send the body with `Content-Type: application/json`",
            ));
        }
        // What anybody may send is small, and must not use up the room of those who are known.
        let room =
            if self.access == Access::Anybody { 0 } else { size.try_into().unwrap_or(u32::MAX) };
        let busy = |_| {
            Error::new(503, "busy", "the server holds too many bodies; try again").retry_after(5)
        };
        let _room = app.bodies.try_acquire_many(room).map_err(busy)?;
        let body = self.read(body).await?;
        (self.handler)(call, if body.is_empty() { b"{}" } else { &body }, self.success)?.await
    }

    async fn read(&self, body: Body) -> Result<axum::body::Bytes> {
        let read = timeout(BODY_TIME, axum::body::to_bytes(body, self.body_bytes)).await;
        read.map_err(|_| Error::new(408, "too_slow", "the body did not arrive in time"))?
            .map_err(|_| self.too_large())
    }

    fn too_large(&self) -> Error {
        Error::new(
            413,
            "too_large",
            format!("the body is larger than {} KiB", self.body_bytes >> 10),
        )
    }
}

pub(super) fn has_body(method: &Method) -> bool {
    [Method::POST, Method::PUT, Method::PATCH].contains(method)
}

fn address(app: &App, head: &Parts) -> IpAddr {
    let forwarded = || {
        let last = head.headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
        last.rsplit(',').next()?.trim().parse().ok()
    };
    let peer = head.extensions.get().map(|ConnectInfo::<SocketAddr>(peer)| peer.ip());
    forwarded()
        .filter(|_| app.options.behind_proxy)
        .or(peer)
        .unwrap_or(IpAddr::from([0; 4]))
        .to_canonical()
}

fn from_json<I: DeserializeOwned>(body: &[u8]) -> Result<I> {
    let malformed = |cause| Error::new(400, "bad_json", format!("the body is not JSON: {cause}"));
    let body = body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body);
    // It would be taken for the fields in their order, and `[]` for every default.
    if body.trim_ascii_start().starts_with(b"[") {
        return Err(Error::invalid("body", "it must be an object"));
    }
    let mut json = serde_json::Deserializer::from_slice(body);
    match serde_path_to_error::deserialize(&mut json) {
        Ok(input) => json.end().map(|()| input).map_err(malformed),
        Err(error) if error.inner().is_data() => Err(misfit(&error, "body")),
        Err(error) => Err(malformed(error.into_inner())),
    }
}

/// A misspelt filter is refused, since its answer would look right.
fn from_query<I: DeserializeOwned>(query: &[u8]) -> Result<I> {
    let query = serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query));
    serde_path_to_error::deserialize(query).map_err(|error| misfit(&error, "query"))
}

fn misfit(error: &serde_path_to_error::Error<impl std::fmt::Display>, whole: &str) -> Error {
    let (path, cause) = (error.path().to_string(), error.inner().to_string());
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    Error::invalid(
        if path == "." { whole } else { &path },
        crate::text::cut(&picket_records::mask(cause), 512),
    )
}
