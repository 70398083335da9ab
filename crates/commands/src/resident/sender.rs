//! Refuses what a web page sends to a server on loopback; start at [`check`].
//!
//! Every page in the person's browser can reach loopback, and can have its own name lead there.

use hyper::header::{self, HeaderMap};
use picket_fleet::is_loopback;

use super::server::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Foreign {
    #[error("the Host must be localhost or a loopback address")]
    Host,
    #[error("a request from a page of another origin is not accepted")]
    Origin,
}

/// The `Host` may have any port, as it does through a forwarded one, but a page must be from there.
pub(crate) fn check(headers: &HeaderMap) -> Result<(), Foreign> {
    let host = text(headers, &header::HOST);
    if headers.get_all(header::HOST).iter().count() != 1 || !is_loopback(host) {
        return Err(Foreign::Host);
    }
    let own = format!("http://{host}");
    let mut origins = headers.get_all(header::ORIGIN).iter();
    if origins.all(|origin| *origin == own) { Ok(()) } else { Err(Foreign::Origin) }
}
