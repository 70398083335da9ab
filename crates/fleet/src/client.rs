//! Makes one request to a receiver, and says what its answer means; start at [`Client`].

use std::borrow::Cow;
use std::env;
use std::error::Error;
use std::io::{Read, Write};
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use picket_event::text::printable;
use picket_host::records::{Auth, Protocol, Receiver};
use picket_records::mask;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use ureq::config::ConfigBuilder;
use ureq::http::uri::Authority;
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body, Proxy};

use crate::secrets::Secrets;
use crate::{backoff, otlp};

const USER_AGENT: &str = concat!("picket/", env!("CARGO_PKG_VERSION"));
/// How much of an answer is read, and how much of that a message quotes.
const ANSWER_BYTES: u64 = 64 << 10;
const QUOTED_CHARACTERS: usize = 200;
/// These are about the credentials or the moment, and not about the records.
const MENDABLE: [u16; 6] = [401, 403, 407, 408, 425, 429];

/// Why no request can be made.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("`--http-auth {0}` needs the variable `{1}`")]
    NoSecret(Auth, &'static str),
    #[error("`{0}` has a character that a header cannot hold")]
    Token(&'static str),
    #[error("entry {1} of `{0}` is not `name=value` for a header that can be added")]
    Header(&'static str, usize),
    #[error("`--{0}-url` is not a valid URL")]
    Url(Protocol),
}

/// What became of a batch.
#[derive(Debug)]
pub(crate) enum Answer {
    Taken,
    /// An OTLP receiver took only some, and does not say which.
    PartlyTaken(String),
    TooLarge(String),
    /// The same records would be refused again.
    Refused(String),
    /// Another attempt may succeed, after the wait that the receiver asks for.
    Failed(String, Option<Duration>),
}

/// How Picket calls out: with the system's certificates and proxy, and after no redirect.
pub fn configured(is_loopback: bool) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(cryptography()).build())
        .proxy(if is_loopback { None } else { Proxy::try_from_env() })
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(USER_AGENT)
}

/// Whether a host, with or without a port, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let is_own = |name: &str| {
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
    };
    !host.contains('@') && host.parse::<Authority>().is_ok_and(|it| is_own(it.host()))
}

/// The same for a URL.
pub fn is_local(url: &str) -> bool {
    url.split('/').nth(2).is_some_and(is_loopback)
}

/// How Picket serves TLS, given two PEM files.
pub fn serving(chain: &Path, key: &Path) -> Result<ServerConfig, Box<dyn Error + Send + Sync>> {
    let chain = CertificateDer::pem_file_iter(chain)?.collect::<Result<_, _>>()?;
    let builder = ServerConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()?;
    Ok(builder.with_no_client_auth().with_single_cert(chain, PrivateKeyDer::from_pem_file(key)?)?)
}

/// The one that all of Picket's TLS uses.
pub fn cryptography() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "the other provider needs a large C library to be built")]
    Arc::new(rustls::crypto::ring::default_provider())
}

#[derive(Debug)]
pub(crate) struct Client {
    pub(crate) receiver: Receiver,
    uri: Uri,
    agent: Agent,
    secrets: Secrets,
}

impl Client {
    pub(crate) fn new(receiver: &Receiver) -> Result<Self, SetupError> {
        let secrets = Secrets::read(receiver, |name| env::var_os(name))?;
        let config = configured(receiver.is_loopback).timeout_global(Some(receiver.timeout));
        let uri = address(receiver).parse().map_err(|_| SetupError::Url(receiver.protocol))?;
        Ok(Self { receiver: receiver.clone(), uri, agent: config.build().into(), secrets })
    }

    /// Posts whole lines, and gives the answer's status, if there was one, with its meaning.
    pub(crate) fn post(&self, lines: &[u8]) -> (Option<u16>, Answer) {
        match self.request(lines) {
            Ok(response) => (Some(response.status().as_u16()), self.meaning(response)),
            Err(error) => {
                let cause = match error {
                    ureq::Error::Timeout(_) => format!("no answer in {:?}", self.receiver.timeout),
                    ureq::Error::Io(cause) => cause.to_string(),
                    other => other.to_string(),
                };
                (None, Answer::Failed(self.quoted(&cause), None))
            }
        }
    }

    fn request(&self, lines: &[u8]) -> Result<Response<Body>, ureq::Error> {
        let Receiver { protocol, gzip, signature_header, timestamp_header, .. } = &self.receiver;
        let (kind, mut body) = match protocol {
            Protocol::Http => ("application/x-ndjson", Cow::Borrowed(lines)),
            Protocol::Otlp => ("application/x-protobuf", otlp::request(lines).into()),
        };
        let mut request = self.agent.post(&self.uri).content_type(kind);
        if *gzip {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&body)?;
            body = encoder.finish()?.into();
            request = request.header(header::CONTENT_ENCODING, "gzip");
        }
        for (name, value) in &self.secrets.headers {
            request = request.header(name, value);
        }
        let stamp = timestamp_header.as_ref().map(|name| (name, Timestamp::now().as_second()));
        if let Some(signature) = self.secrets.sign(stamp.map(|(_, seconds)| seconds), &body) {
            request = request.header(signature_header, signature);
            if let Some((name, seconds)) = stamp {
                request = request.header(name, seconds);
            }
        }
        request.send(&*body)
    }

    fn meaning(&self, response: Response<Body>) -> Answer {
        let (head, body) = response.into_parts();
        let (status, mut said) = (head.status, Vec::new());
        // The status has settled it, and the body only adds detail.
        _ = body.into_reader().take(ANSWER_BYTES).read_to_end(&mut said);
        let is_otlp = self.receiver.protocol == Protocol::Otlp;
        if status.is_success() {
            return match otlp::rejected(&said).filter(|_| is_otlp) {
                Some((count, why)) => Answer::PartlyTaken(
                    self.with_detail(format!("it rejected {count} in a batch"), &why),
                ),
                None => Answer::Taken,
            };
        }
        let detail = otlp::complaint(&said).filter(|_| is_otlp);
        let detail = detail.unwrap_or_else(|| String::from_utf8(said).unwrap_or_default());
        // An error page says no more than its status.
        let detail = if detail.trim_start().starts_with('<') { "" } else { &detail };
        let name = status.canonical_reason().unwrap_or_default();
        let cause = format!("it answered {} {name}", status.as_u16());
        let cause = self.with_detail(cause.trim_end().into(), detail);
        if status == StatusCode::PAYLOAD_TOO_LARGE {
            Answer::TooLarge(cause)
        } else if status.is_client_error() && !MENDABLE.contains(&status.as_u16()) {
            Answer::Refused(cause)
        } else if status.is_redirection() {
            Answer::Failed(format!("{cause}, and redirects are not followed"), None)
        } else {
            let asked = head.headers.get(header::RETRY_AFTER).and_then(|it| it.to_str().ok());
            Answer::Failed(cause, asked.and_then(|it| backoff::asked(it, Timestamp::now())))
        }
    }

    fn with_detail(&self, cause: String, detail: &str) -> String {
        if detail.trim().is_empty() { cause } else { format!("{cause} ({})", self.quoted(detail)) }
    }

    /// Another's words, made fit to show and to store: short, on one line, and without our secrets.
    fn quoted(&self, text: &str) -> String {
        let mut text = self.secrets.hide(text);
        for part in [self.uri.path(), self.uri.query().unwrap_or_default()] {
            if part.len() > 1 && part != otlp::PATH {
                text = text.replace(part, "[redacted]");
            }
        }
        let line = mask(&text).split_whitespace().collect::<Vec<_>>().join(" ");
        printable(&line.chars().take(QUOTED_CHARACTERS).collect::<String>()).to_string()
    }
}

/// The URL to post to. An OTLP address with no path gets the standard one.
fn address(receiver: &Receiver) -> String {
    let (origin, rest) = receiver.url.split_at(receiver.origin().len());
    let (path, query) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
    let path = match (receiver.protocol, path) {
        (Protocol::Otlp, "" | "/") => otlp::PATH,
        (Protocol::Http, "") => "/",
        _ => path,
    };
    format!("{origin}{path}{query}")
}
