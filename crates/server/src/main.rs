//! `picket-server`: the fleet's API and console; start at [`api::routes`].
//!
//! A replica keeps nothing that another lacks. What bundles are made of is cached in an
//! [`Organisation`](organisation::Organisation), under a serial that each request checks.

mod access;
mod api;
mod app;
mod bundle;
mod catalog;
mod db;
mod http;
mod ingest;
mod metrics;
mod organisation;
mod outbound;
mod retention;
mod secret;
mod text;
mod time;
mod webhooks;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};
use picket_event::text::printable;

use crate::app::App;
use crate::db::Db;
use crate::outbound::Reach;

/// Rules are compiled on the runtime's threads, and their limits on depth assume a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The server of a fleet of Pickets, with its web console
///
/// With no arguments it keeps its data in SQLite, and prints a link with which to create the owner.
#[derive(Debug, Parser)]
#[command(name = "picket-server", version, max_term_width = 100)]
struct Options {
    /// Listen here. Port 0 takes any that is free
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8440", env = "PICKET_LISTEN", value_parser = address)]
    listen: SocketAddr,
    /// `postgres://…`, which any number of replicas can share, or `sqlite://FILE` [default: ~/.picket/server/picket.db]
    #[arg(
        long,
        value_name = "URL",
        env = "PICKET_DATABASE_URL",
        hide_env_values = true,
        global = true
    )]
    database_url: Option<String>,
    /// The address at which people and clients reach the server, if a proxy stands before it
    #[arg(long, value_name = "URL", env = "PICKET_PUBLIC_URL", value_parser = public_url, global = true)]
    public_url: Option<String>,
    /// Serve HTTPS with this chain of certificates, in PEM
    #[arg(long, value_name = "FILE", env = "PICKET_TLS_CERT", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The key of that certificate, in PEM
    #[arg(long, value_name = "FILE", env = "PICKET_TLS_KEY", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Take a caller's address from the end of `X-Forwarded-For`. Only a proxy must then reach the server
    #[arg(long, env = "PICKET_BEHIND_PROXY")]
    behind_proxy: bool,
    /// Where webhooks, the assistant's model and the identity provider may be
    #[arg(long, value_name = "WHERE", value_enum, default_value_t, env = "PICKET_OUTBOUND")]
    outbound: Reach,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print a link with which a user sets a new password
    ResetPassword {
        /// The user's email
        email: String,
    },
    /// Print the `OpenAPI` document
    Openapi,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build();
    let Err(error) = runtime.map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(options));
        // A model or a webhook that is slow to answer is not waited for.
        runtime.shutdown_background();
        outcome
    }) else {
        return ExitCode::SUCCESS;
    };
    _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
    ExitCode::FAILURE
}

async fn run(options: Options) -> anyhow::Result<()> {
    if let Some(Command::Openapi) = options.command {
        return Ok(writeln!(io::stdout(), "{:#}", http::openapi(&api::routes()))?);
    }
    let db = Db::open(options.database_url.as_deref()).await.context("cannot use the database")?;
    let app = App::new(db, options).await?;
    if let Some(Command::ResetPassword { email }) = &app.options.command {
        let token = access::login::reset(&app, email).await?;
        return Ok(writeln!(
            io::stdout(),
            "{}/#/welcome?token={token}",
            app.url_of(app.options.listen)
        )?);
    }
    tokio::spawn(retention::run(app.clone()));
    tokio::spawn(webhooks::run(app.clone()));
    http::serve(app).await
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.strip_prefix(':').map_or_else(|| text.into(), |port| format!("0.0.0.0:{port}"));
    let address =
        std::net::ToSocketAddrs::to_socket_addrs(&text).ok().and_then(|mut all| all.next());
    address.ok_or("write HOST:PORT, such as 0.0.0.0:8440")
}

fn public_url(text: &str) -> Result<String, &'static str> {
    let is_origin = |url: &url::Url| matches!(url.scheme(), "http" | "https") && url.path() == "/";
    let url = url::Url::parse(text).ok().filter(is_origin);
    url.map(|it| it.origin().ascii_serialization())
        .ok_or("write an address with no path, such as https://picket.example")
}
