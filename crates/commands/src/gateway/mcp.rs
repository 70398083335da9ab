//! MCP's Streamable HTTP transport, at `/mcp/NAME`; start at [`exchange`].

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Response};
use picket_event::SourceType;
use picket_host::outbox::Usage;
use picket_proxy::mcp::{Conversation, Relayed, Side};
use picket_proxy::{Origin, Recent, sse};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Gateway;
use super::request::Call;
use crate::carrier::body::{self, Body};
use crate::carrier::refusal::Refusal;
use crate::carrier::stream::{self, Filter};
use crate::carrier::upstream::Outbound;
use crate::resident::locked;
use crate::resident::server::text;

/// How many sessions are remembered, at least.
const SESSIONS: usize = 1024;
/// A server's own stream is silent for as long as it has nothing to say.
const SILENCE: Duration = Duration::from_hours(24);
const JSON: &str = "application/json";

/// By caller, server and session.
pub(super) struct Conversations(Mutex<Recent<Arc<Mutex<Conversation>>>>, RandomState);

impl Default for Conversations {
    fn default() -> Self {
        Self(Recent::new(SESSIONS).into(), RandomState::new())
    }
}

/// What a server sends in answer to one request.
struct Relay {
    gateway: Arc<Gateway>,
    conversation: Arc<Mutex<Conversation>>,
    /// The client's request, as a model for what the server is told in its place.
    outbound: Outbound,
    url: String,
    /// What the client is told of the part of its batch that was blocked.
    refusals: Option<String>,
}

/// `place` is the server's.
pub(super) async fn exchange(
    Call { gateway, caller, origin, mut outbound, body }: Call,
    place: usize,
) -> Result<Response<Body>, Refusal> {
    let (config, server) = (&gateway.config, &gateway.config.servers[place]);
    let check = |tool| caller.as_ref().map_or(Ok(()), |it| it.grant.check_tool(&server.name, tool));
    check(None)?;
    outbound.path.clear();
    // The server would refuse the gateway's own origin, which has been checked here.
    outbound.headers.remove(header::ORIGIN);
    let url = outbound.address(server, None)?;
    let conversation = gateway.conversations.of(origin, &server.name, &server.base.join(""));
    let mut relay =
        Relay { gateway: Arc::clone(&gateway), conversation, outbound, url, refusals: None };
    let (mut sent, mut tools, began) = (Bytes::new(), Vec::new(), Instant::now());
    if !body.bytes.is_empty() {
        let encoding = relay.outbound.headers.remove(header::CONTENT_ENCODING);
        let encoding = encoding.as_ref().and_then(|it| it.to_str().ok()).unwrap_or_default();
        let bytes = body::decoded(&body.bytes, encoding, config.limits.body_bytes)?;
        let bytes =
            bytes.ok_or_else(|| Refusal::Invalid("the body's encoding is not known".into()))?;
        if locked(&gateway.roster).is_some() {
            tools = called_tools(&bytes)?;
            tools.iter().try_for_each(|tool| check(Some(tool)))?;
        }
        match relay.judge(Side::Client, bytes.into_owned()).await? {
            Relayed { onward: Some(onward), back } => {
                (sent, relay.refusals) = (onward.into(), back);
            }
            Relayed { back: Some(back), .. } => return Ok(body::response(200, JSON, back)),
            Relayed { .. } => return Ok(body::response(202, JSON, "")),
        }
    }
    let outbound = relay.outbound.clone();
    let response = gateway
        .carrier
        .client
        .send(outbound, &relay.url, sent.clone(), config.limits.silence)
        .await?;
    for tool in &tools {
        let (mcp_server, mcp_tool) = (server.name.clone(), picket_event::text::preview(tool));
        let duration_ms = began.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        gateway.note_usage(
            caller.as_deref(),
            Usage { mcp_server, mcp_tool, duration_ms, ..Usage::default() },
        );
    }
    if !matches!(text(response.headers(), &header::CONTENT_ENCODING), "" | "identity") {
        return Err(Refusal::Upstream("its answer is compressed, which was not asked for".into()));
    } else if !response.status().is_success() {
        return relay.of_failure(sent, response).await;
    } else if stream::is_stream(response.headers()) {
        return stream::respond(Arc::clone(&gateway.carrier), response, relay, SILENCE, false)
            .await;
    }
    let (mut head, source) = response.into_parts();
    let mut bytes =
        relay.of_server(body::read_answer(&gateway.carrier, source).await?.bytes.into()).await?;
    if let Some(refusals) = relay.refusals {
        bytes = joined(&refusals, &String::from_utf8_lossy(&bytes)).into();
        head.status = hyper::StatusCode::OK;
        head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
    }
    Ok(Response::from_parts(head, body::whole(bytes)))
}

/// One list of both. Only a batch is blocked in part, so the server's answer is a list or nothing.
fn joined(refusals: &str, answer: &str) -> String {
    let lists = [refusals, answer].map(serde_json::from_str::<Vec<&RawValue>>);
    let all: Vec<_> = lists.into_iter().flatten().flatten().map(RawValue::get).collect();
    format!("[{}]", all.join(","))
}

/// The names of the tools that a message or a batch calls. A key that is there twice is refused,
/// since the server might read the other.
fn called_tools(body: &[u8]) -> Result<Vec<String>, Refusal> {
    #[derive(Deserialize)]
    struct Message {
        method: Option<String>,
        params: Option<Box<RawValue>>,
    }
    #[derive(Deserialize)]
    struct Params {
        name: String,
    }
    let read = || {
        let text = picket_event::json::repair(body);
        let messages: Vec<Message> = if text.trim_start().starts_with('[') {
            serde_json::from_str(&text)?
        } else {
            vec![serde_json::from_str(&text)?]
        };
        let calls = messages.iter().filter(|it| it.method.as_deref() == Some("tools/call"));
        let params = calls.map(|it| {
            serde_json::from_str::<Params>(it.params.as_deref().map_or("", RawValue::get))
        });
        params.map(|it| Ok(it?.name)).collect::<serde_json::Result<_>>()
    };
    read()
        .map_err(|_| Refusal::Invalid("the body does not say plainly which tools it calls".into()))
}

impl Conversations {
    /// A server that keeps no sessions has one conversation with each caller.
    fn of(&self, origin: Origin, server: &str, url: &str) -> Arc<Mutex<Conversation>> {
        let user = origin.user.as_ref().map(|it| &it.name);
        let key = self.1.hash_one((user, server, &origin.session_id)).into();
        let mut all = locked(&self.0);
        all.get(key).unwrap_or_else(|| {
            // The id is a credential.
            let (source_type, session_id) = (SourceType::Mcp, format!("mcp-{key:016x}"));
            let origin = Origin { source_type, session_id, server_url: url.into(), ..origin };
            let conversation = Conversation::new(origin, server, url);
            let conversation = Arc::new(Mutex::new(conversation));
            all.insert(key, Arc::clone(&conversation), 1);
            conversation
        })
    }
}

impl Relay {
    async fn judge(&self, from: Side, message: Vec<u8>) -> Result<Relayed, Refusal> {
        let conversation = Arc::clone(&self.conversation);
        Ok(self
            .gateway
            .carrier
            .desk
            .ask(move |guard| guard.relay(&mut locked(&conversation), from, message))
            .await?)
    }

    async fn of_failure(
        self,
        request: Bytes,
        response: Response<Incoming>,
    ) -> Result<Response<Body>, Refusal> {
        let (Self { gateway, conversation, .. }, (head, source)) = (self, response.into_parts());
        let said = body::read_answer(&gateway.carrier, source).await?.bytes;
        let judged = gateway.carrier.desk.ask(move |guard| {
            let other = guard.relay_failure(&mut locked(&conversation), &request, &said);
            other.map_or(said, Bytes::from)
        });
        Ok(Response::from_parts(head, body::whole(judged.await?)))
    }

    /// What the client gets of a message. A request that is blocked is answered in its place.
    async fn of_server(&self, message: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        let Relayed { onward, back } = self.judge(Side::Server, message).await?;
        if let Some(back) = back {
            let mut outbound = self.outbound.clone();
            outbound.method = Method::POST;
            outbound.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
            outbound.headers.insert(
                header::ACCEPT,
                HeaderValue::from_static("application/json, text/event-stream"),
            );
            self.gateway
                .carrier
                .client
                .send(outbound, &self.url, back.into(), self.gateway.config.limits.body_time)
                .await?;
        }
        Ok(onward.unwrap_or_default())
    }
}

impl Filter for Relay {
    async fn push(&mut self, frames: Vec<Vec<u8>>) -> Result<Vec<u8>, Refusal> {
        let mut bytes = self
            .refusals
            .take()
            .map(|it| format!("data: {it}\n\n").into_bytes())
            .unwrap_or_default();
        for frame in frames {
            let data = sse::data(&frame);
            match self.of_server(data.clone().into()).await? {
                onward if onward == data.as_bytes() => bytes.extend(frame),
                onward if onward.is_empty() => {}
                onward => bytes.extend(sse::with_data(&frame, &String::from_utf8_lossy(&onward))),
            }
        }
        Ok(bytes)
    }

    async fn end(&mut self, _: bool) -> Result<Vec<u8>, Refusal> {
        Ok(Vec::new())
    }

    /// A client resumes a stream that ends early, as it would without the gateway.
    fn error(&self, _: &Refusal) -> String {
        String::new()
    }

    fn heartbeat(&self) -> &'static [u8] {
        b""
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn refusals_join_whatever_the_server_answers() {
        for (answer, both) in [(" [2, 3]\n", "[1,2,3]"), ("[ ]", "[1]"), ("", "[1]")] {
            assert_eq!(super::joined("[1]", answer), both);
        }
    }
}
