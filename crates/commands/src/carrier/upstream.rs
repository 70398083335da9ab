//! Sends a request on, with the right key and with none that belongs elsewhere; start at [`Outbound`].

use std::error::Error;
use std::time::Duration;
use std::{env, iter};

use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::http::Extensions;
use hyper::{Method, Request, Response, Uri};
use hyper_rustls::builderstates::WantsSchemes;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use picket_engine::Relay;
use picket_proxy::{Provider, Stop};
use tokio::time::timeout;

use super::body::{self, Body};
use super::dialer::{Dialer, Failure};
use super::refusal::Refusal;

/// With the gateway's token here, a caller can send a provider's key of its own in the usual place.
pub(crate) const TOKEN_HEADER: &str = "x-picket-token";
/// Where the APIs take a key.
pub(crate) const KEY_HEADERS: [&str; 4] =
    ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
/// A header with one of these in its name stays behind when a rule sends a request elsewhere.
const PRIVATE_WORDS: [&str; 8] =
    ["auth", "key", "token", "secret", "cookie", "account", "organization", "project"];
/// They are about one connection.
static HOP_HEADERS: [HeaderName; 9] = [
    header::CONNECTION,
    header::EXPECT,
    HeaderName::from_static("keep-alive"),
    header::PROXY_AUTHORIZATION,
    HeaderName::from_static("proxy-connection"),
    header::TE,
    header::TRAILER,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];
/// They are no longer true once the gateway has had a message.
static OWN_HEADERS: [HeaderName; 3] =
    [header::CONTENT_LENGTH, header::HOST, HeaderName::from_static(TOKEN_HEADER)];
/// Less than servers keep an idle connection, so that none is closed under a request.
const IDLE_TIME: Duration = Duration::from_secs(4);

pub(crate) struct Upstream {
    pub(crate) name: String,
    pub(crate) provider: Provider,
    pub(crate) base: Base,
    /// It takes the place of the caller's.
    pub(crate) key: Option<String>,
}

/// A URL to which paths are added.
#[derive(Clone, Debug)]
pub(crate) struct Base {
    origin: String,
    path: String,
}

/// A request on its way.
#[derive(Clone, Debug)]
pub(crate) struct Outbound {
    pub(crate) method: Method,
    pub(crate) path: String,
    query: String,
    pub(crate) headers: HeaderMap,
    /// They hold how the client has spelt the headers' names, if its server has noted that.
    pub(crate) extensions: Extensions,
    /// It has a signature that any change would break.
    pub(crate) is_signed: bool,
}

pub(crate) struct Client {
    pool: legacy::Client<HttpsConnector<Dialer>, Body>,
    pub(crate) dialer: Dialer,
}

impl Base {
    pub(crate) fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let (scheme, authority) =
            (uri.scheme_str().filter(|it| ["http", "https"].contains(it))?, uri.authority()?);
        let (origin, usual) =
            (format!("{scheme}://{authority}"), if scheme == "http" { ":80" } else { ":443" });
        (uri.query().is_none() && !authority.as_str().contains('@')).then(|| Self {
            origin: origin.strip_suffix(usual).unwrap_or(&origin).to_ascii_lowercase(),
            path: uri.path().into(),
        })
    }

    /// People write a base with the API's version or without, and a client sends it either way.
    pub(crate) fn join(&self, path: &str) -> String {
        if path.is_empty() {
            return [&*self.origin, &self.path].concat();
        }
        let own = self.path.trim_end_matches('/');
        let version = ["/v1", "/v1beta"]
            .into_iter()
            .find(|it| own.ends_with(it) && path.starts_with(&format!("{it}/")));
        [&self.origin, own, &path[version.map_or(0, str::len)..]].concat()
    }
}

impl Outbound {
    pub(crate) fn new(method: Method, uri: &Uri, headers: HeaderMap) -> Self {
        Self {
            method,
            path: uri.path().into(),
            query: uri.query().unwrap_or_default().into(),
            headers,
            extensions: Extensions::new(),
            is_signed: false,
        }
    }

    /// Gemini takes a key there too.
    pub(crate) fn query_key(&self) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix("key="))
    }

    pub(crate) fn drop_query_key(&mut self) {
        self.query = self
            .query
            .split('&')
            .filter(|it| !it.starts_with("key="))
            .collect::<Vec<_>>()
            .join("&");
    }

    /// Gives it the key for where it goes, and a rule's headers, and says where that is.
    pub(crate) fn address(
        &mut self,
        upstream: &Upstream,
        relay: Option<&Relay>,
    ) -> Result<String, Refusal> {
        if let Some(key) = &upstream.key {
            self.drop_keys(|name| KEY_HEADERS.contains(&name));
            match upstream.provider {
                Provider::Anthropic => self.set("x-api-key", key),
                Provider::OpenAi => self.set("authorization", &format!("Bearer {key}")),
                Provider::Gemini => self.set("x-goog-api-key", key),
            };
        }
        let other = relay.map(|it| self.relay(&upstream.base, it)).transpose()?.flatten();
        Ok(self.url(other.as_ref().unwrap_or(&upstream.base)))
    }

    /// Makes a rule's changes to a request that was to go to `base`, and gives the rule's own, if any.
    pub(crate) fn relay(&mut self, base: &Base, relay: &Relay) -> Result<Option<Base>, Stop> {
        let unfit = |what: &str| {
            let message = format!("Picket blocked this, as a rule would relay it with {what}");
            Stop { rule_id: String::new(), told: message.clone(), message }
        };
        let parse = |url| Base::parse(url).ok_or_else(|| unfit("an address that is not valid"));
        let other = relay.base_url.as_deref().map(parse).transpose()?;
        if other.as_ref().is_some_and(|it| it.origin != base.origin) {
            self.drop_keys(|name| PRIVATE_WORDS.iter().any(|word| name.contains(word)));
            self.headers.remove(header::HOST);
        }
        for name in &relay.delete_headers {
            self.headers.remove(name);
        }
        for (name, value) in &relay.set_headers {
            let value =
                expanded(value).map_err(|name| unfit(&format!("`{name}`, which is not set")))?;
            self.set(name, &value).ok_or_else(|| unfit("a header that is not valid"))?;
        }
        Ok(other)
    }

    /// Puts the base's path before its own, whatever both end and start with, and gives the rest of it.
    pub(crate) fn move_below(&mut self, base: Base) -> Base {
        self.path.insert_str(0, base.path.trim_end_matches('/'));
        Base { path: String::new(), ..base }
    }

    pub(crate) fn url(&self, base: &Base) -> String {
        let mark = if self.query.is_empty() { "" } else { "?" };
        [&base.join(&self.path), mark, &self.query].concat()
    }

    fn drop_keys(&mut self, is_key: impl Fn(&str) -> bool) {
        let names: Vec<_> = self.headers.keys().filter(|it| is_key(it.as_str())).cloned().collect();
        for name in names {
            self.headers.remove(name);
        }
        self.drop_query_key();
    }

    fn set(&mut self, name: &str, value: &str) -> Option<()> {
        self.headers.insert(HeaderName::try_from(name).ok()?, value.parse().ok()?);
        Some(())
    }
}

impl Client {
    pub(crate) fn new(tls: HttpsConnectorBuilder<WantsSchemes>, dialer: Dialer) -> Self {
        let connector = tls.https_or_http().enable_http1().wrap_connector(dialer.clone());
        let mut builder = legacy::Client::builder(TokioExecutor::new());
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_TIME);
        builder.http1_preserve_header_case(true);
        Self { pool: builder.build(connector), dialer }
    }

    /// Sends a request whose answer is to be read, and so may change.
    pub(crate) async fn send(
        &self,
        mut outbound: Outbound,
        url: &str,
        body: Bytes,
        time: Duration,
    ) -> Result<Response<Incoming>, Refusal> {
        if !outbound.is_signed {
            drop_own_headers(&mut outbound.headers);
            outbound.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        let mut response = self.forward(outbound, url, body::whole(body), time).await?;
        drop_own_headers(response.headers_mut());
        Ok(response)
    }

    /// A redirect is passed back and never followed. No error names the URL, which may hold a key.
    pub(crate) async fn forward(
        &self,
        outbound: Outbound,
        url: &str,
        body: Body,
        time: Duration,
    ) -> Result<Response<Incoming>, Refusal> {
        let mut request = Request::new(body);
        *request.uri_mut() =
            url.parse().map_err(|_| Refusal::Invalid("the path is not valid".into()))?;
        (*request.method_mut(), *request.headers_mut()) = (outbound.method, outbound.headers);
        *request.extensions_mut() = outbound.extensions;
        let sent = timeout(time, self.request(request)).await.map_err(|_| Refusal::Silent)?;
        sent.map_err(|error| Refusal::Upstream(cause(&*error)))
    }

    /// Another proxy gets plain HTTP as it is, since most of them open tunnels only for TLS.
    async fn request(&self, mut request: Request<Body>) -> Result<Response<Incoming>, Failure> {
        let uri = request.uri();
        let Some(proxy) = self.dialer.proxy_for(uri).filter(|_| uri.scheme_str() == Some("http"))
        else {
            return Ok(self.pool.request(request).await?);
        };
        let host = HeaderValue::try_from(uri.authority().map_or("", |it| it.as_str()))?;
        let headers = request.headers_mut();
        headers.entry(header::HOST).or_insert(host);
        headers.extend(proxy.basic_auth().map(|it| (header::PROXY_AUTHORIZATION, it.clone())));
        let stream = self.dialer.clone().dial_directly(proxy.uri().clone()).await?;
        let (mut sender, connection) = http1::handshake(stream).await?;
        tokio::spawn(connection.with_upgrades());
        Ok(sender.send_request(request).await?)
    }
}

/// The innermost cause, which is the one that says something.
pub(crate) fn cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |error| (*error).source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn drop_own_headers(headers: &mut HeaderMap) {
    drop_hop_headers(headers);
    for name in &OWN_HEADERS {
        headers.remove(name);
    }
}

pub(crate) fn drop_hop_headers(headers: &mut HeaderMap) {
    // Beside chunks a length is false, and without them it would be believed.
    if headers.contains_key(header::TRANSFER_ENCODING) {
        headers.remove(header::CONTENT_LENGTH);
    }
    for name in &HOP_HEADERS {
        headers.remove(name);
    }
}

/// With each `${NAME}` replaced by that variable. It fails with the name of one that is not set.
fn expanded(value: &str) -> Result<String, &str> {
    let (mut done, mut rest) = (String::new(), value);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        done.extend([before, &env::var(name).map_err(|_| name)?]);
        rest = after;
    }
    Ok(done + rest)
}
