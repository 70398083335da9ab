//! Opens connections, through the user's own proxy if there is one; start at [`Dialer`].

use std::env;
use std::error::Error;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use hyper::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use picket_fleet::is_loopback;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tower_service::Service;

use super::upstream::cause;

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// For another proxy to make its own connection.
const TUNNEL_TIME: Duration = Duration::from_secs(30);

pub(crate) type Failure = Box<dyn Error + Send + Sync>;

#[derive(Clone, Debug)]
pub(crate) struct Dialer {
    plain: HttpConnector,
    proxies: Option<Arc<Matcher>>,
}

impl Dialer {
    pub(crate) fn direct() -> Self {
        let mut plain = HttpConnector::new();
        plain.enforce_http(false);
        plain.set_nodelay(true);
        plain.set_connect_timeout(Some(CONNECT_TIME));
        Self { plain, proxies: None }
    }

    /// It fails with the name of a variable whose proxy cannot be used, and must not be passed by.
    pub(crate) fn of_environment() -> Result<Self, &'static str> {
        let first = |names: &[&'static str]| {
            let value = |name| env::var_os(name).filter(|it| !it.is_empty());
            names.iter().find_map(|name| Some((*name, value(name)?.to_string_lossy().into_owned())))
        };
        let proxy = |lower, upper| {
            let Some((name, url)) = first(&[lower, upper, "all_proxy", "ALL_PROXY"]) else {
                return Ok(String::new());
            };
            let read =
                Matcher::builder().all(&url).build().intercept(&Uri::from_static("http://a"));
            read.filter(|it| it.uri().scheme_str() == Some("http")).map(|_| url).ok_or(name)
        };
        let proxies = Matcher::builder()
            .http(proxy("http_proxy", "HTTP_PROXY")?)
            .https(proxy("https_proxy", "HTTPS_PROXY")?)
            .no(first(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1);
        Ok(Self { proxies: Some(proxies.build().into()), ..Self::direct() })
    }

    /// The proxy on the way there. To another machine's, loopback would mean that machine.
    pub(super) fn proxy_for(&self, place: &Uri) -> Option<Intercept> {
        self.proxies.as_ref()?.intercept(place).filter(|_| !place.host().is_some_and(is_loopback))
    }

    pub(crate) async fn dial(self, place: Uri) -> Result<TokioIo<TcpStream>, Failure> {
        let Some(proxy) = self.proxy_for(&place) else { return self.dial_directly(place).await };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), self.plain);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let failed = |why: String| format!("the proxy {}: {why}", proxy.uri());
        let opened = timeout(TUNNEL_TIME, tunnel.call(place)).await;
        Ok(opened.map_err(|it| failed(it.to_string()))?.map_err(|it| failed(cause(&it)))?)
    }

    pub(super) async fn dial_directly(mut self, place: Uri) -> Result<TokioIo<TcpStream>, Failure> {
        Ok(self.plain.call(place).await?)
    }
}

impl Service<Uri> for Dialer {
    type Response = TokioIo<TcpStream>;
    type Error = Failure;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Failure>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, place: Uri) -> Self::Future {
        Box::pin(self.clone().dial(place))
    }
}
