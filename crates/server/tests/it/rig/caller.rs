//! Somebody who calls the API; start at [`Caller`].

use std::ops::Deref;

use picket_fleet::protocol::SignedBundle;
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{self, HeaderMap};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::text;

#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) url: String,
    headers: HeaderMap,
    agent: Agent,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) text: String,
    /// Null if the text is something else.
    pub(crate) json: Value,
    pub(crate) headers: HeaderMap,
}

/// A simulated endpoint or gateway.
pub(crate) struct Client {
    pub(crate) id: String,
    public_key: String,
    caller: Caller,
}

impl Caller {
    pub(crate) fn new(url: &str) -> Self {
        let json = ("content-type".parse().unwrap(), "application/json".parse().unwrap());
        Self {
            url: url.into(),
            headers: HeaderMap::from_iter([json]),
            agent: picket_fleet::configured(true).build().into(),
        }
    }

    pub(crate) fn at(&self, url: &str) -> Self {
        Self { url: url.into(), ..self.clone() }
    }

    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.insert(name, value.parse().unwrap());
        caller
    }

    pub(crate) fn bearing(&self, token: &Value) -> Self {
        Self::new(&self.url).with("authorization", &format!("Bearer {}", text(token)))
    }

    pub(super) fn trusting(&self, authority: &str) -> Self {
        let roots =
            RootCerts::new_with_certs(&[Certificate::from_pem(authority.as_bytes()).unwrap()]);
        let tls = TlsConfig::builder()
            .root_certs(roots)
            .unversioned_rustls_crypto_provider(picket_fleet::cryptography());
        Self {
            agent: picket_fleet::configured(true).tls_config(tls.build()).build().into(),
            ..self.clone()
        }
    }

    /// With the cookie that the request gives.
    #[track_caller]
    pub(crate) fn entering(&self, line: &str, body: Value) -> Self {
        let answer = self.send(line, body);
        assert_eq!(answer.status, 204, "{answer:?}");
        self.with("cookie", answer.cookie())
    }

    /// `line` is a method and a path from the root.
    pub(crate) fn raw(&self, line: &str, body: &[u8]) -> Result<Answer, ureq::Error> {
        let (method, path) = line.split_once(' ').unwrap();
        let mut request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .body(body)
            .unwrap();
        *request.headers_mut() = self.headers.clone();
        let (head, body) = self.agent.run(request)?.into_parts();
        let text = body.into_with_config().limit(u64::MAX).read_to_string()?;
        Ok(Answer {
            status: head.status.as_u16(),
            json: serde_json::from_str(&text).unwrap_or_default(),
            text,
            headers: head.headers,
        })
    }

    /// Here the path is below `/api/v1`. A null is no body.
    #[expect(clippy::needless_pass_by_value, reason = "every caller has just made it")]
    pub(crate) fn send(&self, line: &str, body: Value) -> Answer {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.raw(&line.replacen(' ', " /api/v1", 1), body.as_bytes()).unwrap()
    }

    #[track_caller]
    pub(crate) fn ok(&self, line: &str, body: Value) -> Value {
        let answer = self.send(line, body);
        assert!((200..300).contains(&answer.status), "{line}: {} {}", answer.status, answer.text);
        answer.json
    }

    /// Gives the error.
    #[track_caller]
    pub(crate) fn fails(&self, status: u16, line: &str, body: Value) -> Value {
        let mut answer = self.send(line, body);
        assert_eq!(answer.status, status, "{line}: {}", answer.text);
        answer.json["error"].take()
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    /// Gives the id.
    #[track_caller]
    pub(crate) fn create(&self, path: &str, body: Value) -> String {
        text(&self.ok(&format!("POST {path}"), body)["id"]).into()
    }

    /// The rows of all its pages.
    #[track_caller]
    pub(crate) fn all(&self, path: &str) -> Value {
        let (mut rows, mut page) = (Vec::new(), self.get(path));
        loop {
            rows.append(page["data"].as_array_mut().unwrap());
            let Some(cursor) = page["next_cursor"].as_str() else { return rows.into() };
            page = self.get(&format!(
                "{path}{}cursor={cursor}",
                if path.contains('?') { '&' } else { '?' }
            ));
        }
    }

    #[track_caller]
    pub(crate) fn count(&self, path: &str) -> usize {
        self.all(path).as_array().unwrap().len()
    }
}

impl Answer {
    #[track_caller]
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub(crate) fn cookie(&self) -> &str {
        self.header("set-cookie").split(';').next().unwrap()
    }
}

impl Client {
    pub(super) fn new(nobody: &Caller, admission: &Value) -> Self {
        let [id, public_key] =
            ["client_id", "bundle_public_key"].map(|name| text(&admission[name]).into());
        Self { id, public_key, caller: nobody.bearing(&admission["token"]) }
    }

    /// Its content, once the signature has been checked.
    pub(crate) fn bundle(&self) -> Value {
        let signed: SignedBundle = serde_json::from_value(self.get("/client/bundle")).unwrap();
        assert!(signed.is_signed_by(&self.public_key));
        serde_json::from_str::<Value>(&signed.payload).unwrap()["content"].take()
    }

    /// The ids of the rules whose text it gets.
    pub(crate) fn rules(&self) -> Vec<String> {
        self.bundle()["rules"].as_object().unwrap().keys().cloned().collect()
    }

    #[track_caller]
    pub(crate) fn upload(&self, events: impl IntoIterator<Item = Value>) -> Value {
        self.ok("POST /client/events", json!({"events": Value::from_iter(events)}))
    }
}

impl Deref for Client {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}
