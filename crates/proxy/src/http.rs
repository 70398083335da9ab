//! Judges a connection and an HTTP request; start at [`Guard::judge_request`].

use std::slice;

use picket_engine::{Redactor, Relay, Route};
use picket_event::{Actor, Event, EventType, Text, tag};

use crate::{Guard, Origin, Stop, edit, services};

/// A larger body is not read.
pub const READ_BYTES: usize = 10_000_000;
/// A body is binary if so much of its start has a zero byte. Its type is only what a sender says.
const SNIFFED_BYTES: usize = 8_000;

/// A request, as rules are to see it.
#[derive(Debug, Default)]
pub struct Request<'a> {
    pub method: &'a str,
    /// With its query.
    pub url: &'a str,
    pub host: &'a str,
    pub port: u16,
    pub path: &'a str,
    /// Their names are in lower case, and may repeat.
    pub headers: Vec<(&'a str, Text<'a>)>,
    /// Without its `Content-Encoding`. There is none if it is not to be read.
    pub body: Option<&'a [u8]>,
    /// A change would break its signature, so none is made.
    pub is_signed: bool,
}

/// What becomes of a request that is not blocked.
#[derive(Debug, PartialEq, Eq)]
pub enum Fate {
    /// With its body, if that has changed.
    Onward(Option<Vec<u8>>),
    Redirect {
        url: String,
        status_code: u16,
    },
}

impl Guard<'_> {
    /// Judges and records a connection that a proxy is asked to make.
    pub fn judge_connection(&mut self, origin: &Origin, host: &str, port: u16) -> Result<(), Stop> {
        let mut event = self.traffic(origin, EventType::NetworkConnect, host, port);
        let place = if host.contains(':') { format!("[{host}]") } else { host.into() };
        event.set_whole_message(format!("{place}:{port}").into());
        let mut verdict = self.judge(origin, slice::from_ref(&event));
        self.record(slice::from_ref(&event), &mut verdict, false)
    }

    /// Judges and records a request. `relay` makes the changes to its address and its headers.
    pub fn judge_request(
        &mut self,
        origin: &Origin,
        request: &Request<'_>,
        relay: impl FnOnce(&Relay) -> Result<(), Stop>,
    ) -> Result<Fate, Stop> {
        let mut event = self.traffic(origin, EventType::HttpRequest, request.host, request.port);
        event.url = request.url.into();
        let fields = [("method", request.method), ("path", request.path)];
        event.attributes.extend(fields.map(|(key, value)| (key.into(), value.into())));
        for (name, value) in &request.headers {
            let known = event.attributes.entry(format!("header_{name}").into());
            known.and_modify(|it| it.to_mut().extend([", ", value])).or_insert((&**value).into());
        }
        let is_text = |it: &&[u8]| !it[..it.len().min(SNIFFED_BYTES)].contains(&0);
        let body = request.body.filter(|it| it.len() <= READ_BYTES).filter(is_text);
        event.set_whole_message(String::from_utf8_lossy(body.unwrap_or_default()));

        let mut verdict = self.judge(origin, slice::from_ref(&event));
        let changed = || redacted(body?, &verdict.redactor(0)?);
        let (fate, is_changed) = match verdict.route(0) {
            Some(Route::Redirect { url, status_code }) => {
                (Ok(Fate::Redirect { url, status_code }), true)
            }
            _ if request.is_signed => (Ok(Fate::Onward(None)), false),
            Some(Route::Relay(route)) => {
                let fate = relay(&route).map(|()| Fate::Onward(changed()));
                let is_changed = fate.is_ok();
                (fate, is_changed)
            }
            None => {
                let body = changed();
                let is_changed = body.is_some();
                (Ok(Fate::Onward(body)), is_changed)
            }
        };
        self.record(slice::from_ref(&event), &mut verdict, is_changed)?;
        if let Err(stop) = &fate {
            self.warn("bad_relay", &stop.message);
        }
        fate
    }

    fn traffic<'e>(
        &self,
        origin: &'e Origin,
        event_type: EventType,
        host: &'e str,
        port: u16,
    ) -> Event<'e> {
        let mut event =
            Event { event_type, actor: Some(Actor::Assistant), ..origin.event(self.run_id()) };
        let place =
            [("host", host.into()), ("port", port.to_string().into()), ("protocol", "tcp".into())];
        event.attributes.extend(place.map(|(key, value): (_, Text<'e>)| (key.into(), value)));
        // An agent may be two processes, of which the second talks to the model.
        if origin.process.is_none() || services::provider_at(host).is_some() {
            event.tags.push(tag::OWN_USE.into());
        }
        event
    }
}

/// The body with its redactions, if there are any. Bytes that are not UTF-8 stay as they are.
fn redacted(body: &[u8], redactor: &Redactor<'_>) -> Option<Vec<u8>> {
    let edited = |text: &str| edit::splice(text, edit::redactions(text, redactor, false));
    let new: Vec<u8> = match redactor.whole {
        Some(_) => edited(&String::from_utf8_lossy(body)).into(),
        None => body
            .utf8_chunks()
            .flat_map(|it| edited(it.valid()).into_bytes().into_iter().chain(it.invalid().to_vec()))
            .collect(),
    };
    (new != body).then_some(new)
}
