//! Where a network effect goes; start at [`Address`].

use std::net::IpAddr;

use picket_effects::http::{is, split_scheme};

use crate::observation::Trace;

const PORTS: &[(&str, &str)] = &[
    ("http ws", "80"),
    ("https wss s3 gs az", "443"),
    ("ssh scp sftp git+ssh", "22"),
    ("ftp", "21"),
    ("telnet", "23"),
    ("smtp", "25"),
    ("dns", "53"),
    ("rsync", "873"),
    ("git", "9418"),
];
/// Programs that reach `host:path` over SSH.
const OVER_SSH: &str = "ssh scp sftp rsync";
const PRIVATE_SUFFIXES: &[&str] = &["localhost", "local", "internal"];

/// The parts of an effect's address. What it does not show is empty.
#[derive(Debug)]
pub(crate) struct Address<'t> {
    pub(crate) scheme: String,
    pub(crate) host: &'t str,
    /// `0` if it is not known.
    pub(crate) port: &'t str,
    pub(crate) path: &'t str,
}

impl<'t> Address<'t> {
    pub(crate) fn of(trace: &'t Trace) -> Self {
        let (scheme, rest) = match split_scheme(&trace.url) {
            Some((scheme, rest)) => (scheme, rest),
            None if !trace.method.is_empty() && trace.program == "https" => ("https", &*trace.url),
            None if !trace.method.is_empty() => ("http", &*trace.url),
            None if is(&trace.program, OVER_SSH) => ("ssh", &*trace.url),
            // Without a colon it is only the name of a remote.
            None if trace.program == "git" && trace.url.contains(':') => ("ssh", &*trace.url),
            None => ("", &*trace.url),
        };
        let scheme = scheme.to_ascii_lowercase();
        let rest = rest.split(['?', '#']).next().unwrap_or(rest);
        let (authority, path) = rest.find('/').map_or((rest, "/"), |at| rest.split_at(at));
        let port = authority.rsplit_once(':').map(|it| it.1).filter(|it| it.parse::<u16>().is_ok());
        let usual = PORTS.iter().find(|(schemes, _)| is(&scheme, schemes)).map_or("0", |it| it.1);
        Self { port: port.unwrap_or(usual), scheme, host: &trace.host, path }
    }

    pub(crate) fn protocol(&self) -> &'static str {
        if is(&self.scheme, "udp dns tftp") { "udp" } else { "tcp" }
    }
}

/// Whether a host is private, loopback, link-local or at the end of a tunnel.
pub(super) fn is_private(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(it)) => {
            let is_shared = matches!(it.octets(), [100, 64..128, ..]);
            it.is_private()
                || it.is_loopback()
                || it.is_link_local()
                || it.is_unspecified()
                || is_shared
        }
        Ok(IpAddr::V6(it)) => {
            it.is_loopback() || it.is_unique_local() || it.is_unicast_link_local()
        }
        Err(_) => host.rsplit('.').next().is_some_and(|last| PRIVATE_SUFFIXES.contains(&last)),
    }
}
