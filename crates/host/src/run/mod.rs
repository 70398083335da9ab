//! How a hook finds the `picket run` that its agent is under, and what it says; start at [`Ticket`].
//!
//! They talk over a socket, since a call's words may hold a secret and so must not lie on a disk.

mod foresight;

use std::{env, fmt, io};

use picket_engine::Capabilities;
use serde::{Deserialize, Serialize};

pub use self::foresight::{Cover, Foresight};

/// What a run passes to its processes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub id: String,
    pub capabilities: Capabilities,
}

/// What a hook tells the run, as JSON. The answer is a list of lines for the person.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Visit {
    pub source_agent: String,
    pub session_id: String,
    pub project_path: String,
    /// The call that is about to run, unless the person refuses it.
    pub call: Option<Foresight>,
}

impl Ticket {
    pub const VARIABLE: &str = "PICKET_RUN";

    pub fn here() -> Option<Self> {
        let text = env::var(Self::VARIABLE).ok()?;
        let (id, capabilities) = text.rsplit_once('.')?;
        Some(Self { id: id.into(), capabilities: Capabilities(capabilities.parse().ok()?) })
    }

    /// Where the run listens.
    #[cfg(target_os = "linux")]
    pub fn address(&self) -> io::Result<std::os::unix::net::SocketAddr> {
        use std::os::linux::net::SocketAddrExt;
        std::os::unix::net::SocketAddr::from_abstract_name(format!("picket-{}", self.id))
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn visit(&self, visit: &Visit) -> io::Result<Vec<String>> {
        use std::io::{BufReader, Write};
        const PATIENCE: Option<std::time::Duration> = Some(std::time::Duration::from_secs(2));
        let mut run = std::os::unix::net::UnixStream::connect_addr(&self.address()?)?;
        run.set_write_timeout(PATIENCE)?;
        run.set_read_timeout(PATIENCE)?;
        run.write_all(&serde_json::to_vec(visit)?)?;
        run.shutdown(std::net::Shutdown::Write)?;
        Ok(serde_json::from_reader(BufReader::new(run))?)
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn visit(&self, _: &Visit) -> io::Result<Vec<String>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The variable's value.
impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.id, self.capabilities.0)
    }
}
