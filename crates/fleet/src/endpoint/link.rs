//! The requests that a client makes of its server; start at [`Link`].

use std::time::Duration;

use picket_event::text::{preview, printable};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body};

use super::SyncError;
use crate::protocol::{Admission, Application, ClientStatus, Receipt, SignedBundle, Upload};
use crate::{configured, cryptography, is_local};

const CONNECTING: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_mins(2);
const ANSWER_BYTES: u64 = 64 << 20;

pub(super) struct Link {
    agent: Agent,
    api: String,
    authorization: Option<String>,
}

/// The server's address without a slash at its end.
pub(super) fn base(url: &str) -> Result<String, SyncError> {
    let uri =
        url.parse::<Uri>().ok().filter(|it| it.query().is_none() && !url.contains(['@', '#']));
    match uri.as_ref().and_then(Uri::scheme_str) {
        Some("https") => {}
        Some("http") if is_local(url) => {}
        Some("http") => {
            return Err(SyncError::Address(
                "a server that is not on this machine needs `https://`",
            ));
        }
        _ => {
            return Err(SyncError::Address(
                "write the server's address, such as `https://picket.example`",
            ));
        }
    }
    Ok(url.trim_end_matches('/').into())
}

impl Link {
    pub(super) fn new(
        url: &str,
        authorities: Option<&str>,
        token: Option<&str>,
    ) -> Result<Self, SyncError> {
        let mut config = configured(is_local(url))
            .timeout_connect(Some(CONNECTING))
            .timeout_global(Some(PATIENCE));
        if let Some(pem) = authorities {
            let certificates = parse_pem(pem.as_bytes()).filter_map(|item| match item {
                Ok(PemItem::Certificate(certificate)) => Some(certificate),
                _ => None,
            });
            let certificates: Vec<_> = certificates.collect();
            if certificates.is_empty() {
                return Err(SyncError::Address("`--ca-file` holds no certificate in PEM"));
            }
            let tls = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&certificates));
            config =
                config.tls_config(tls.unversioned_rustls_crypto_provider(cryptography()).build());
        }
        let authorization = token.map(|token| format!("Bearer {token}"));
        Ok(Self { agent: config.build().into(), api: format!("{url}/api/v1"), authorization })
    }

    pub(super) fn enrol(&self, application: &Application) -> Result<Admission, SyncError> {
        read(self.post("enroll", application)?)
    }

    /// There is none if the client has the newest.
    pub(super) fn bundle(&self, etag: &str) -> Result<Option<SignedBundle>, SyncError> {
        let request = self.agent.get(format!("{}/client/bundle", self.api));
        let request = self.authorized(request).header(header::IF_NONE_MATCH, etag);
        let response = checked(request.call())?;
        (response.status() != StatusCode::NOT_MODIFIED).then(|| read(response)).transpose()
    }

    pub(super) fn report(&self, status: &ClientStatus) -> Result<(), SyncError> {
        self.post("client/status", status).map(drop)
    }

    /// Only a receipt for every event settles them, and not the success page of some proxy.
    pub(super) fn upload(&self, events: &[Upload]) -> Result<Receipt, SyncError> {
        #[derive(Serialize)]
        struct Batch<'a> {
            events: &'a [Upload],
        }
        let receipt: Receipt = read(self.post("client/events", &Batch { events })?)?;
        let is_whole = receipt.accepted.saturating_add(receipt.rejected.len()) == events.len();
        let short =
            || SyncError::Refused { status: 200, message: "its receipt leaves events out".into() };
        is_whole.then_some(receipt).ok_or_else(short)
    }

    fn post(&self, path: &str, body: &impl Serialize) -> Result<Response<Body>, SyncError> {
        let request = self.authorized(self.agent.post(format!("{}/{path}", self.api)));
        checked(
            request
                .content_type("application/json")
                .send(serde_json::to_vec(body).unwrap_or_default()),
        )
    }

    fn authorized<B>(&self, request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        self.authorization
            .iter()
            .fold(request, |request, it| request.header(header::AUTHORIZATION, it))
    }
}

fn checked(response: Result<Response<Body>, ureq::Error>) -> Result<Response<Body>, SyncError> {
    let response = response.map_err(unreachable)?;
    let status = response.status();
    if status.is_success() || status == StatusCode::NOT_MODIFIED {
        return Ok(response);
    }
    let said: Value = read(response).unwrap_or_default();
    let message =
        said["error"]["message"].as_str().or(status.canonical_reason()).unwrap_or_default();
    Err(SyncError::Refused {
        status: status.as_u16(),
        message: printable(&preview(message)).into(),
    })
}

fn read<T: DeserializeOwned>(response: Response<Body>) -> Result<T, SyncError> {
    let status = response.status().as_u16();
    let bytes = response.into_body().into_with_config().limit(ANSWER_BYTES).read_to_vec();
    serde_json::from_slice(&bytes.map_err(unreachable)?)
        .map_err(|_| SyncError::Refused { status, message: "it is not Picket's server".into() })
}

fn unreachable(error: ureq::Error) -> SyncError {
    SyncError::Unreachable(error.into_io().to_string())
}
