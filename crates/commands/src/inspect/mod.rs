//! The HTTPS proxy of `picket run --inspect`; start at [`Inspection::start`].

use std::ffi::OsString;
use std::net::SocketAddr;
use std::sync::Arc;

use picket_proxy::Origin;

use crate::Error;
use crate::resident::desk::Desk;

#[derive(Clone, Debug, Default)]
pub struct Options {}

/// Says whose connection comes from this address. It may take a millisecond.
pub(crate) type Callers = Arc<dyn Fn(SocketAddr) -> Origin + Send + Sync>;

/// A proxy that is at work on threads of its own. Dropping it removes its files.
pub(crate) struct Inspection {
    pub(crate) address: SocketAddr,
    /// What the agent's environment is to have, or to lose.
    pub(crate) variables: Vec<(&'static str, Option<OsString>)>,
}

impl Inspection {
    pub(crate) fn start(_: &Options, _: Arc<Desk>, _: Callers) -> Result<Self, Error> {
        Err(Error::Usage("`--inspect` is not available".into()))
    }
}
