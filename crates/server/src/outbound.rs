//! Where the server may call; start at [`Reach`].
//!
//! The addresses that a name leads to are checked as the connection is made, so a name cannot lead
//! one place when it is saved and another when it is used. No redirect is followed.

use std::net::IpAddr;
use std::time::Duration;

use clap::ValueEnum;
use picket_fleet::{configured, is_local};
use ureq::Agent;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

use crate::http::{Error, Result};

const URL_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Reach {
    /// Anywhere but at a link-local address, where clouds serve a machine's credentials
    #[default]
    Any,
    /// Not on this machine or a private network either
    Public,
    /// Only on this machine
    Loopback,
}

impl Reach {
    /// Refuses an address that could never be called. Only this machine is called without TLS.
    pub(crate) fn check(self, field: &str, text: &str) -> Result<()> {
        let url = url::Url::parse(text)
            .ok()
            .filter(|_| text.len() <= URL_BYTES && text.parse::<Uri>().is_ok());
        let url = url.filter(|it| it.username().is_empty() && it.password().is_none());
        let is_sound =
            |it: &url::Url| it.scheme() == "https" || it.scheme() == "http" && is_local(text);
        let complaint = "write an address that starts with `https://`, or with `http://` on this machine, and has no user";
        let is_allowed =
            match url.filter(is_sound).ok_or_else(|| Error::invalid(field, complaint))?.host() {
                Some(url::Host::Ipv4(address)) => self.allows(address.into()),
                Some(url::Host::Ipv6(address)) => self.allows(address.into()),
                _ => self != Self::Loopback || is_local(text),
            };
        is_allowed.then_some(()).ok_or_else(|| {
            Error::invalid(field, "the server's `--outbound` does not let it call there")
        })
    }

    /// For calls to this address, each of which may take so long.
    pub(crate) fn agent(self, url: &str, patience: Duration) -> Agent {
        let config =
            configured(self == Self::Loopback || is_local(url)).timeout_global(Some(patience));
        Agent::with_parts(config.build(), DefaultConnector::default(), self)
    }

    fn allows(self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        let (is_link_local, is_private) = match address {
            // The second block is shared among a provider's customers.
            IpAddr::V4(it) => (it.is_link_local(), it.is_private() || it.to_bits() >> 22 == 0x191),
            IpAddr::V6(it) => (it.is_unicast_link_local(), it.is_unique_local()),
        };
        match self {
            Self::Loopback => address.is_loopback(),
            _ if is_link_local || address.is_unspecified() => false,
            Self::Public => !is_private && !address.is_loopback(),
            Self::Any => true,
        }
    }
}

impl Resolver for Reach {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> std::result::Result<ResolvedSocketAddrs, ureq::Error> {
        let refusal =
            || ureq::Error::Io(std::io::Error::other("`--outbound` does not allow its address"));
        if *self == Self::Loopback && !is_local(&uri.to_string()) {
            return Err(refusal());
        }
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        let is_proxy = config.proxy().is_some_and(|proxy| proxy.uri() == uri);
        (is_proxy || addresses.iter().all(|it| self.allows(it.ip())))
            .then_some(addresses)
            .ok_or_else(refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing is looked up or called.
    #[test]
    fn each_reach_has_its_addresses() {
        for (url, wanted) in [
            ("https://hooks.example/a", [true, true, false]),
            ("http://hooks.example/a", [false; 3]),
            ("https://user:word@hooks.example", [false; 3]),
            ("file:///a", [false; 3]),
            ("http://127.0.0.1:9/a", [true, false, true]),
            ("https://[::ffff:10.0.0.1]", [true, false, false]),
            ("https://100.64.0.1", [true, false, false]),
            ("https://169.254.0.1", [false; 3]),
            ("https://[fe80::1]", [false; 3]),
        ] {
            let reaches = [Reach::Any, Reach::Public, Reach::Loopback];
            assert_eq!(reaches.map(|it| it.check("url", url).is_ok()), wanted, "{url}");
        }
    }
}
