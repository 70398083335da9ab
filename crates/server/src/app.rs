//! What all the requests of one replica share; start at [`App`].

use std::fmt::Display;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use picket_event::text::printable;
use picket_fleet::protocol::Signer;
use tokio::sync::{Notify, Semaphore};

use crate::db::{Db, sql};
use crate::http::{Error, Result};
use crate::ingest::Ingest;
use crate::metrics::Metrics;
use crate::organisation::Cached;
use crate::time::Time;
use crate::{Options, secret};

/// What the bodies that are being read or stored may take together.
const BODY_BYTES: usize = 256 << 20;

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) db: Db,
    pub(crate) signer: Signer,
    pub(crate) organisation: Cached,
    pub(crate) ingest: Ingest,
    pub(crate) metrics: Metrics,
    /// Told when a delivery is due at once.
    pub(crate) deliveries: Arc<Notify>,
    /// A permit for each byte.
    pub(crate) bodies: Semaphore,
    /// Each kind of slow work has its own turns, so that a replay keeps nobody from logging in.
    pub(crate) hashing: Turns,
    pub(crate) compiling: Turns,
    pub(crate) replaying: Turns,
    pub(crate) calling: Turns,
}

/// How many threads one kind of work may keep busy.
pub(crate) struct Turns(Arc<Semaphore>);

impl App {
    pub(crate) async fn new(db: Db, options: Options) -> anyhow::Result<Arc<Self>> {
        // A release may have other default rules, so each start is a new serial.
        let seed: String = sql!(
            "INSERT INTO organisation (id, serial, signing_seed, settings) VALUES (1, 1, ?, '{}')
             ON CONFLICT (id) DO UPDATE SET serial = organisation.serial + 1 RETURNING signing_seed",
            hex::encode(secret::random::<32>()),
        )
        .value(&db)
        .await?;
        let signer = hex::decode(seed).ok().and_then(|seed| Signer::new(&seed.try_into().ok()?));
        let deliveries = Arc::default();
        Ok(Arc::new(Self {
            options,
            signer: signer.context("the database's signing key is damaged")?,
            organisation: Cached::default(),
            ingest: Ingest::start(db.clone(), Arc::clone(&deliveries)),
            db,
            metrics: Metrics::default(),
            deliveries,
            bodies: Semaphore::new(BODY_BYTES),
            hashing: Turns::new(2),
            compiling: Turns::new(4),
            replaying: Turns::new(2),
            calling: Turns::new(32),
        }))
    }

    /// The server's own address, if it is reached at `host`.
    pub(crate) fn url(&self, host: impl Display) -> String {
        let scheme = if self.options.tls_cert.is_some() { "https" } else { "http" };
        self.options.public_url.clone().unwrap_or_else(|| format!("{scheme}://{host}"))
    }

    /// The same for a socket, which may listen at every address.
    pub(crate) fn url_of(&self, address: SocketAddr) -> String {
        if address.ip().is_unspecified() {
            self.url(format_args!("{}:{}", gethostname::gethostname().display(), address.port()))
        } else {
            self.url(address)
        }
    }
}

impl Turns {
    fn new(count: usize) -> Self {
        Self(Arc::new(Semaphore::new(count)))
    }

    /// The turn lasts as long as the work does, even if its caller has left.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.0).acquire_owned().await.map_err(Error::fault)?;
        tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(Error::fault)
    }
}

/// Writes a line to standard error.
pub(crate) fn log(message: impl Display) {
    _ = writeln!(
        io::stderr(),
        "{} {}",
        Time::now(),
        printable(&picket_records::mask(&message.to_string()))
    );
}
