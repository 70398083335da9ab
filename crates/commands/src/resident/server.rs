//! Accepts connections and ends those that stall; start at [`Server`].
//!
//! One thread does all the waiting on sockets, and no decoding or judging, so a heavy request never
//! delays a timeout or a signal.

use std::convert::Infallible;
use std::error::Error;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{future, io};

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::header::{HeaderMap, HeaderName};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, ToSocketAddrs};
use tokio::runtime::{self, Runtime};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::Resident;

/// With fewer free than this, a connection ends after one request, so that idle ones keep nobody out.
const SPARE_CONNECTIONS: usize = 128;
/// What is buffered of one connection, and so the most that a request's headers may take.
const BUFFER_BYTES: usize = 64 << 10;
/// The pause after an accept fails, which it does for as long as no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// How much of an unwanted body is read and dropped. A client that is cut off while it writes
/// never sees its status.
const DROPPED_BYTES: usize = 64 << 20;

/// What a [`Server`] serves.
pub(crate) trait Service: Resident {
    type Body: Body<Data = Bytes, Error: Into<Box<dyn Error + Send + Sync>>> + Send + Unpin;

    /// Connections that are served at once. Others wait to be accepted.
    const CONNECTIONS: u32 = 512;
    /// How long requests that have begun may take once a signal has come.
    const DRAIN: Duration = Duration::from_secs(5);
    /// Whether a client that stops sending has left, so that its answer is given up.
    const CANCELS: bool = false;

    /// It must not keep its thread busy, since every connection shares that.
    fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> impl Future<Output = Response<Self::Body>> + Send;

    fn tls(&self) -> Option<&TlsAcceptor> {
        None
    }

    fn timeouts(&self) -> Timeouts {
        TIMEOUTS
    }

    /// The command is about to end, once its connections have been drained.
    fn stop(&self) {}
}

/// How long a client may take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeouts {
    pub(crate) headers: Duration,
    pub(crate) body: Duration,
    pub(crate) response: Duration,
    pub(crate) idle: Duration,
}

pub(crate) const TIMEOUTS: Timeouts = Timeouts {
    headers: Duration::from_secs(10),
    body: Duration::from_secs(30),
    response: Duration::from_secs(30),
    idle: Duration::from_mins(1),
};

/// The signals that end a command, and its socket if it listens.
pub(crate) struct Server {
    listener: Option<TcpListener>,
    signals: Signals,
    runtime: Runtime,
}

impl Server {
    pub(crate) fn new() -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let signals = runtime.block_on(async { Signals::new() })?;
        Ok(Self { listener: None, signals, runtime })
    }

    /// Gives the address with the port that it got.
    pub(crate) fn listen(&mut self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        self.listener.insert(self.runtime.block_on(TcpListener::bind(address))?).local_addr()
    }

    /// Serves until a signal comes or the records have nowhere to go, and then drains.
    pub(crate) fn run<S: Service>(self, service: &Arc<S>) {
        let Self { listener, mut signals, runtime } = self;
        runtime.block_on(async {
            let slots = Arc::new(Semaphore::new(S::CONNECTIONS as usize));
            let (stop, stopping) = watch::channel(());
            tokio::select! {
                () = accept(listener, &slots, &stopping, service) => {}
                () = signals.next() => {}
                () = service.output().abandoned() => {}
            }
            service.stop();
            stop.send_replace(());
            tokio::select! {
                _ = timeout(S::DRAIN, slots.acquire_many(S::CONNECTIONS)) => {}
                () = signals.next() => {}
            }
        });
        // Work whose client has been given up on is not waited for.
        runtime.shutdown_background();
    }
}

async fn accept(
    listener: Option<TcpListener>,
    slots: &Arc<Semaphore>,
    stopping: &watch::Receiver<()>,
    service: &Arc<impl Service>,
) {
    let Some(listener) = listener else { return future::pending().await };
    while let Ok(slot) = Arc::clone(slots).acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let keeps_alive = slots.available_permits() >= SPARE_CONNECTIONS;
                let (stopping, service) = (stopping.clone(), Arc::clone(service));
                // Small pieces of a stream must not wait for each other.
                _ = stream.set_nodelay(true);
                tokio::spawn(async move {
                    let Some(tls) = service.tls() else {
                        serve(stream, keeps_alive, stopping, service).await;
                        return drop(slot);
                    };
                    if let Ok(Ok(stream)) = timeout(TIMEOUTS.headers, tls.accept(stream)).await {
                        Box::pin(serve(stream, keeps_alive, stopping, service)).await;
                    }
                    drop(slot);
                });
            }
            Err(error) => {
                service
                    .output()
                    .complain("accept_failed", &format!("cannot accept a connection: {error}"));
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn serve<S: Service>(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    keeps_alive: bool,
    mut stopping: watch::Receiver<()>,
    service: Arc<S>,
) {
    let (phase, mut phases) = watch::channel(Phase::Headers);
    let answer = service_fn(|request| async {
        phase.send_replace(Phase::Answering);
        let response = Arc::clone(&service).answer(request).await;
        Ok::<_, Infallible>(response.map(|body| Sent { body, phase: phase.clone() }))
    });
    let mut builder = http1::Builder::new();
    // Its own timeout for headers would also end a connection that is only idle.
    builder.header_read_timeout(None).max_buf_size(BUFFER_BYTES);
    builder.keep_alive(keeps_alive).half_close(!S::CANCELS);
    let socket = TokioIo::new(Socket { stream, phase: phase.clone() });
    let mut connection = pin!(builder.serve_connection(socket, answer));
    loop {
        let patience = phases.borrow_and_update().patience(service.timeouts());
        tokio::select! {
            biased;
            // A client that breaks off, or speaks no HTTP, has had its answer from `hyper`.
            _ = &mut connection => return,
            _ = phases.changed() => {}
            Ok(()) = stopping.changed() => connection.as_mut().graceful_shutdown(),
            () = sleep(patience) => return,
        }
    }
}

/// Reads the rest of a body that is not wanted.
pub(crate) async fn discard(body: &mut Incoming) {
    let mut dropped = 0;
    while dropped < DROPPED_BYTES
        && let Some(Ok(frame)) = body.frame().await
    {
        dropped += frame.data_ref().map_or(0, Bytes::len);
    }
}

/// A header's value, which is empty if there is none.
pub(crate) fn text<'a>(headers: &'a HeaderMap, name: &HeaderName) -> &'a str {
    headers.get(name).map_or("", |value| value.to_str().unwrap_or("?"))
}

/// What a connection is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Headers,
    /// The body, which has a timeout and a status of its own, and then the answer.
    Answering,
    /// The client to read more of an answer that has not ended.
    Stalled,
    Writing,
    Idle,
}

impl Phase {
    fn patience(self, timeouts: Timeouts) -> Duration {
        match self {
            Self::Headers => timeouts.headers,
            Self::Answering => Duration::MAX,
            Self::Stalled | Self::Writing => timeouts.response,
            Self::Idle => timeouts.idle,
        }
    }
}

/// A response's body, which tells when it has ended.
struct Sent<B> {
    body: B,
    phase: watch::Sender<Phase>,
}

impl<B: Body + Unpin> Body for Sent<B> {
    type Data = B::Data;
    type Error = B::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, B::Error>>> {
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl<B> Drop for Sent<B> {
    fn drop(&mut self) {
        self.phase.send_replace(Phase::Writing);
    }
}

/// A stream that tells when a request has begun to arrive, and when a response has left.
struct Socket<S> {
    stream: S,
    phase: watch::Sender<Phase>,
}

impl<S> Socket<S> {
    fn advance(&self, from: Phase, to: Phase) {
        if *self.phase.borrow() == from {
            self.phase.send_replace(to);
        }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Socket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.advance(Phase::Idle, Phase::Headers);
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Socket<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        if written.is_pending() {
            self.advance(Phase::Answering, Phase::Stalled);
        } else {
            self.advance(Phase::Stalled, Phase::Answering);
        }
        written
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        self.advance(Phase::Writing, Phase::Idle);
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

/// SIGINT and SIGTERM, or their nearest on Windows. They are caught from the moment that it is made.
struct Signals(
    #[cfg(unix)] (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)] (tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlBreak),
);

impl Signals {
    #[cfg(unix)]
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self((signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)))
    }

    #[cfg(windows)]
    fn new() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c};
        Ok(Self((ctrl_c()?, ctrl_break()?)))
    }

    async fn next(&mut self) {
        let (interrupt, terminate) = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

/// All that a client which sends `sent` receives before the server hangs up.
#[cfg(test)]
pub(crate) fn received(service: &Arc<impl Service>, sent: &str) -> String {
    use std::io::{Read, Write};

    let mut server = Server::new().unwrap();
    let mut client = std::net::TcpStream::connect(server.listen("127.0.0.1:0").unwrap()).unwrap();
    client.write_all(sent.as_bytes()).unwrap();
    server.runtime.block_on(async {
        let (stream, _) = server.listener.unwrap().accept().await.unwrap();
        stream.readable().await.unwrap();
        serve(stream, true, watch::channel(()).1, Arc::clone(service)).await;
    });
    let mut text = String::new();
    client.read_to_string(&mut text).unwrap();
    text
}
