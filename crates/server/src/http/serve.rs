//! Listens, and serves the routes and the console's files; start at [`serve`].

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use axum::Router;
use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use axum_server::Handle;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use hyper_util::rt::TokioTimer;

use super::{Error, openapi};
use crate::access::login;
use crate::api;
use crate::app::App;

/// How long a client may take to begin and end its headers.
const HEADERS_TIME: Duration = Duration::from_secs(20);
/// How long requests that have begun may take once a signal has come.
const DRAIN: Duration = Duration::from_secs(20);
/// On every answer. Chrome itself adds `style` attributes as it edits coloured text.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; \
         base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Runs until SIGINT or SIGTERM.
pub(crate) async fn serve(app: Arc<App>) -> anyhow::Result<()> {
    let options = &app.options;
    let tls = options.tls_cert.as_ref().zip(options.tls_key.as_ref());
    let tls = tls.map(|(chain, key)| picket_fleet::serving(chain, key)).transpose();
    let tls = tls.map_err(|error| anyhow!("cannot use `--tls-cert` and `--tls-key`: {error}"))?;
    let listener = TcpListener::bind(options.listen)
        .with_context(|| format!("cannot listen on {}", options.listen))?;
    listener.set_nonblocking(true)?;
    let (handle, signal) = (Handle::new(), signal()?);
    announce(&app, listener.local_addr()?).await?;
    let mut server = axum_server::from_tcp(listener)?.handle(handle.clone()).http1_only();
    server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(HEADERS_TIME);
    tokio::spawn(async move {
        signal.await;
        handle.graceful_shutdown(Some(DRAIN));
    });
    let service = router(&app).into_make_service_with_connect_info::<SocketAddr>();
    match tls.map(|it| RustlsAcceptor::new(RustlsConfig::from_config(it.into()))) {
        Some(tls) => server.acceptor(tls.acceptor(NoDelayAcceptor)).serve(service).await?,
        None => server.acceptor(NoDelayAcceptor).serve(service).await?,
    }
    Ok(())
}

fn router(app: &Arc<App>) -> Router {
    let table = api::routes();
    let document = axum::body::Bytes::from(openapi(&table).to_string());
    let mut router = Router::new().route(
        "/api/v1/openapi.json",
        get(async move || ([(header::CONTENT_TYPE, "application/json")], document)),
    );
    for row in table {
        let (path, filter) =
            (row.path.clone(), MethodFilter::try_from(row.method.clone()).expect("a usual method"));
        let (app, row) = (Arc::clone(app), Arc::new(row));
        let answer = async move |request: Request| {
            let began = Instant::now();
            let response = row.answer(Arc::clone(&app), request).await.into_response();
            app.metrics.count(&row.method, &row.path, response.status(), began.elapsed());
            response
        };
        router = router.route(&path, on(filter, answer));
    }
    for (path, media_type, content) in picket_web::CONSOLE {
        let file = ([(header::CONTENT_TYPE, media_type)], content);
        router = router.route(path, get(async move || file));
    }
    router
        .method_not_allowed_fallback(async || {
            Error::new(405, "wrong_method", "this route does not take that method")
        })
        .fallback(async || Error::missing("route"))
        .layer(middleware::from_fn(with_headers))
}

async fn with_headers(request: Request, next: Next) -> Response {
    let has_body = !request.body().is_end_stream();
    let mut response = next.run(request).await;
    // A refused body may be unread, which ends the connection. A proxy must not use it again.
    let ending =
        (has_body && !response.status().is_success()).then_some((header::CONNECTION, "close"));
    let headers = HEADERS.into_iter().chain(ending);
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn announce(app: &App, address: SocketAddr) -> anyhow::Result<()> {
    let url = app.url_of(address);
    let mut lines = vec![format!("listening on {address}; the console is at {url}")];
    if let Some(token) = login::invite_owner(app).await? {
        lines.push(format!("create the owner at {url}/#/setup?token={token}"));
    }
    if !address.ip().is_loopback() && !url.starts_with("https:") {
        lines.push(
            "clients enrol only over HTTPS; give `--tls-cert`, or `--public-url` behind a proxy"
                .into(),
        );
    }
    let lines: String = lines.iter().flat_map(|line| ["picket-server: ", line, "\n"]).collect();
    Ok(io::stderr().write_all(lines.as_bytes())?)
}

/// SIGINT or SIGTERM, which are caught from the moment that this returns.
#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
