//! Accepts the agent's connections, and opens or tunnels them; start at [`accept`].

use std::convert::Infallible;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::ext::ReasonPhrase;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::{self, OnUpgrade};
use hyper::{Method, Request, Response, header};
use hyper_util::rt::{TokioIo, TokioTimer};
use picket_event::text::preview;
use subtle::ConstantTimeEq;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::target::Target;
use super::{Caller, Proxy, request};
use crate::carrier::body::{self, Body};
use crate::carrier::dialer::Failure;
use crate::carrier::refusal::Refusal;
use crate::carrier::upstream::cause;
use crate::resident::server::text;

/// Those that are served at once. Others wait to be accepted.
const CONNECTIONS: usize = 4096;
/// What is buffered of one connection, and so the most that a request's headers may take.
const BUFFER_BYTES: usize = 128 << 10;
/// How long a client may take to begin a request. An idle connection ends after it.
const PATIENCE: Duration = Duration::from_mins(1);
/// The pause after an accept fails, which it does for as long as no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// The first byte that a TLS client sends.
const HANDSHAKE: u8 = 0x16;

/// One of the agent's, for as long as anything is carried over it.
pub(super) struct Connection {
    pub(super) proxy: Arc<Proxy>,
    pub(super) caller: Caller,
    _slot: OwnedSemaphorePermit,
}

pub(super) async fn accept(listener: TcpListener, proxy: Arc<Proxy>) {
    let slots = Arc::new(Semaphore::new(CONNECTIONS));
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        let (stream, from) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                let message = format!("cannot accept a connection: {error}");
                proxy.carrier.desk.output.complain("accept_failed", &message);
                sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        // Small pieces of a stream must not wait for each other.
        _ = stream.set_nodelay(true);
        let proxy = Arc::clone(&proxy);
        tokio::spawn(async move {
            let known = move || Connection { caller: (proxy.callers)(from), proxy, _slot: slot };
            if let Ok(connection) = spawn_blocking(known).await.map(Arc::new) {
                // A client that breaks off, or speaks no HTTP, has had its answer from `hyper`.
                _ = serve(stream, |request| Arc::clone(&connection).answer(request)).await;
            }
        });
    }
}

impl Connection {
    /// A request that is addressed to the proxy.
    async fn answer(self: Arc<Self>, mut request: Request<Incoming>) -> Response<Body> {
        let target = match self.admit(&request).await {
            Ok(target) => target,
            Err(refusal) => {
                request::discard(
                    request.headers().contains_key(header::EXPECT),
                    request.body_mut(),
                )
                .await;
                return refuse(&refusal);
            }
        };
        if request.method() != Method::CONNECT {
            return request::answer(self, target, request).await;
        }
        let client = upgrade::on(&mut request);
        if target.is_among(&self.proxy.options.tunnels) {
            match self.dial(&target).await {
                Ok(server) => _ = tokio::spawn(self.join(client, server)),
                Err(error) => return refuse(&Refusal::Upstream(cause(&*error))),
            }
        } else {
            tokio::spawn(async move {
                if let Err(error) = self.open(client, target.clone()).await {
                    let Target { host, .. } = target;
                    let message = format!(
                        "cannot inspect a connection to `{host}`: {error}; `--tunnel {host}` would pass it unopened"
                    );
                    self.proxy.carrier.desk.output.complain("not_inspected", &message);
                }
            });
        }
        Response::new(body::whole(""))
    }

    /// The proxy makes the connection, where no sensor sees it. So it is judged here.
    async fn admit(&self, request: &Request<Incoming>) -> Result<Target, Refusal> {
        let shown = text(request.headers(), &header::PROXY_AUTHORIZATION).rsplit(' ').next();
        if shown.unwrap_or_default().as_bytes().ct_ne(self.proxy.credentials.as_bytes()).into() {
            return Err(Refusal::ProxyToken);
        }
        let (origin, target) = ((self.caller)(), Target::of(request.uri())?);
        let judged = self.proxy.carrier.desk.ask(move |guard| {
            guard.judge_connection(&origin, &target.host, target.port).map(|()| target)
        });
        Ok(judged.await??)
    }

    async fn dial(&self, target: &Target) -> Result<TcpStream, Failure> {
        let dialer = self.proxy.carrier.client.dialer.clone();
        Ok(dialer.dial(target.origin().parse()?).await?.into_inner())
    }

    /// Carries bytes both ways, unread, until both sides have ended or one has failed.
    pub(super) async fn join(
        self: Arc<Self>,
        client: OnUpgrade,
        mut server: impl AsyncRead + AsyncWrite + Unpin,
    ) {
        if let Ok(client) = client.await {
            _ = copy_bidirectional(&mut TokioIo::new(client), &mut server).await;
        }
    }

    /// Stands in for the target. It fails only for what a person could mend, not for a client that leaves.
    async fn open(self: &Arc<Self>, client: OnUpgrade, mut target: Target) -> Result<(), Failure> {
        let Ok(client) = client.await else { return Ok(()) };
        let mut client = BufReader::new(TokioIo::new(client));
        let Ok(Ok([first, ..])) = timeout(PATIENCE, client.fill_buf()).await else { return Ok(()) };
        // Node asks for a tunnel for plain HTTP too.
        target.is_secure = *first == HANDSHAKE;
        let answer = |request| request::answer(Arc::clone(self), target.clone(), request);
        let served = if target.is_secure {
            let handshake = self.proxy.authority.acceptor(&target.host)?.accept(client);
            match timeout(PATIENCE, handshake).await {
                Ok(Ok(client)) => serve(client, answer).await,
                Ok(Err(error)) if error.kind() == ErrorKind::InvalidData => {
                    return Err(error.into());
                }
                _ => Ok(()),
            }
        } else {
            serve(client, answer).await
        };
        match served {
            Err(error) if error.is_parse() => Err(format!("it is not HTTP/1.1 ({error})").into()),
            _ => Ok(()),
        }
    }
}

/// No client shows the body of an answer to `CONNECT`, but some show its status line.
fn refuse(refusal: &Refusal) -> Response<Body> {
    let mut response = request::refuse(refusal, None);
    if let Ok(reason) = ReasonPhrase::try_from(preview(&refusal.to_string())) {
        response.extensions_mut().insert(reason);
    }
    response
}

async fn serve<F: Future<Output = Response<Body>>>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    answer: impl Fn(Request<Incoming>) -> F,
) -> hyper::Result<()> {
    let service = service_fn(|request| {
        let response = Box::pin(answer(request));
        async { Ok::<_, Infallible>(response.await) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(BUFFER_BYTES);
    builder.preserve_header_case(true).auto_date_header(false);
    Box::pin(builder.serve_connection(TokioIo::new(stream), service).with_upgrades()).await
}
