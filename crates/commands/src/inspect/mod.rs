//! The HTTPS proxy of `picket run --inspect`; start at [`Inspection::start`].
//!
//! The agent's [`environment`] sends it here, and has it trust an [`authority`] that lasts for one run.
//! Each [`connection`] to a [`target`] is judged, and then each [`request`] in it. What goes to a model
//! takes the gateway's way, through the [`Carrier`].

mod authority;
mod connection;
mod environment;
mod headers;
mod request;
mod target;

use std::ffi::OsString;
use std::fmt::Display;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper_rustls::HttpsConnectorBuilder;
use picket_proxy::Origin;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::runtime;

use self::authority::Authority;
use self::environment::Roots;
pub use self::target::Hosts;
use crate::Error;
use crate::carrier::dialer::Dialer;
use crate::carrier::upstream::Client;
use crate::carrier::{self, Carrier, Limits};
use crate::resident::desk::Desk;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Their connections are not opened.
    pub tunnels: Vec<Hosts>,
    /// They serve models, as the vendors' do.
    pub model_hosts: Vec<Hosts>,
    /// Files of certificates that are trusted beside the usual ones.
    pub upstream_cas: Vec<PathBuf>,
    /// Variables that rules can put into headers, and that the agent does not get.
    pub secrets: Vec<String>,
}

/// Says whose connection comes from this address. It may take a millisecond.
pub(crate) type Callers = Arc<dyn Fn(SocketAddr) -> Caller + Send + Sync>;
/// It is asked for each request, since a connection may outlive a session.
pub(crate) type Caller = Box<dyn Fn() -> Origin + Send + Sync>;

/// A proxy that is at work on threads of its own. Dropping it removes its files.
pub(crate) struct Inspection {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only the sensor asks"))]
    pub(crate) address: SocketAddr,
    /// What the agent's environment is to have, or to lose.
    pub(crate) variables: Vec<(String, Option<OsString>)>,
    _files: TempDir,
}

/// What all the connections work with.
struct Proxy {
    options: Options,
    carrier: Arc<Carrier>,
    authority: Authority,
    callers: Callers,
    /// The user and the token, as `Proxy-Authorization` spells them.
    credentials: String,
}

impl Inspection {
    pub(crate) fn start(
        options: &Options,
        desk: Arc<Desk>,
        callers: Callers,
    ) -> Result<Self, Error> {
        let dialer = Dialer::of_environment().map_err(|name| {
            Error::Usage(format!(
                "`--inspect` can go through another proxy only if that is `http://HOST:PORT`, and `{name}` is not"
            ))
        })?;
        let (roots, authority) =
            (Roots::load(&options.upstream_cas)?, Authority::new().map_err(failed)?);
        let tls = HttpsConnectorBuilder::new().with_tls_config(roots.client().map_err(failed)?);
        let carrier = Carrier::new(desk, Client::new(tls, dialer), Limits::default());

        let mut token = [0; 16];
        getrandom::fill(&mut token).map_err(failed)?;
        let user = format!("picket:{}", hex::encode(token));
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let listener =
            runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;

        let files = TempDir::with_prefix("picket-").map_err(failed)?;
        let url = format!("http://{user}@{address}");
        let mut variables =
            environment::variables(&url, authority.certificate(), &roots, files.path())
                .map_err(failed)?;
        variables.extend(options.secrets.iter().map(|name| (name.clone(), None)));

        // Only once the agent has started, since that would inherit it.
        let is_raised = Once::new();
        let callers: Callers = Arc::new(move |address| {
            is_raised.call_once(carrier::raise_file_limit);
            callers(address)
        });
        let credentials = BASE64_STANDARD.encode(user);
        let proxy =
            Arc::new(Proxy { options: options.clone(), carrier, authority, callers, credentials });
        let serve = move || runtime.block_on(connection::accept(listener, proxy));
        thread::Builder::new().name("proxy".into()).spawn(serve).map_err(failed)?;
        Ok(Self { address, variables, _files: files })
    }
}

fn failed(error: impl Display) -> Error {
    Error::Failed(format!("cannot start the proxy: {error}"))
}
