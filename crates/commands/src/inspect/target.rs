//! Where a client wants to go, in the one spelling that is both judged and dialled; start at [`Target`].

use std::str::FromStr;

use hyper::Uri;
use hyper::http::uri::Authority;
use picket_rules::policy::fits;
use url::Host;

use crate::carrier::refusal::Refusal;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Target {
    pub(super) is_secure: bool,
    /// An address has no brackets.
    pub(super) host: String,
    pub(super) port: u16,
}

/// A host, or after `*.` all those below one.
#[derive(Clone, Debug)]
pub struct Hosts(String);

impl Target {
    /// Of a whole URL, or of the `HOST:PORT` of a `CONNECT`, which is taken to be for TLS.
    pub(super) fn of(uri: &Uri) -> Result<Self, Refusal> {
        let read = || {
            let (is_secure, usual_port) = match uri.scheme_str() {
                Some("http") => (false, Some(80)),
                Some("https") => (true, Some(443)),
                Some(_) => return None,
                None => (true, None),
            };
            let authority = uri.authority()?;
            let has_port = !authority.as_str().ends_with(authority.host());
            let port = if has_port { authority.port_u16() } else { usual_port }?;
            Some(Self { is_secure, host: spelt(authority.host())?, port })
        };
        read().ok_or_else(|| {
            Refusal::Invalid(
                "a proxy takes a whole HTTP URL, or CONNECT with a host and a port".into(),
            )
        })
    }

    /// Whether a `Host` header names it. The port may be a forwarded one's.
    pub(super) fn is_named_by(&self, header: &[u8]) -> bool {
        let named = Authority::try_from(header).ok().filter(|it| !it.as_str().contains('@'));
        named.and_then(|it| spelt(it.host())).is_some_and(|host| host == self.host)
    }

    /// The start of its URLs.
    pub(super) fn origin(&self) -> String {
        let (scheme, usual_port) = if self.is_secure { ("https", 443) } else { ("http", 80) };
        let host = if self.host.contains(':') { &format!("[{}]", self.host) } else { &self.host };
        let port = if self.port == usual_port { String::new() } else { format!(":{}", self.port) };
        format!("{scheme}://{host}{port}")
    }

    pub(super) fn is_among(&self, hosts: &[Hosts]) -> bool {
        hosts.iter().any(|it| fits(&it.0, &self.host))
    }
}

impl FromStr for Hosts {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (start, rest) = text.strip_prefix("*.").map_or(("", text), |rest| ("*.", rest));
        let host = spelt(rest).or_else(|| spelt(&format!("[{rest}]")));
        let host =
            host.ok_or("it must be a host or `*.` and a domain, with no scheme and no port")?;
        Ok(Self([start, &host].concat()))
    }
}

/// A resolver takes `0x7f.1` and `[::ffff:127.0.0.1]` for `127.0.0.1`, so a rule must too.
fn spelt(host: &str) -> Option<String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    match Host::parse(host).ok()? {
        Host::Domain(name) => Some(name.trim_end_matches('.').to_owned())
            .filter(|it| !it.is_empty() && it.bytes().all(is_plain))
            .and_then(|it| if it.len() < name.len() { spelt(&it) } else { Some(it) }),
        Host::Ipv4(address) => Some(address.to_string()),
        Host::Ipv6(address) => Some(address.to_canonical().to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_place_has_one_spelling() {
        for (uri, origin) in [
            ("API.Example.:443", Some("https://api.example")),
            ("http://user:word@a.example:8080/b?c", Some("http://a.example:8080")),
            ("0x7f.1:80", Some("https://127.0.0.1:80")),
            ("http://2130706433../", Some("http://127.0.0.1")),
            ("[::ffff:127.0.0.1]:443", Some("https://127.0.0.1")),
            ("http://[0::1]/", Some("http://[::1]")),
            ("a.example", None),
            ("http://a.example:65536/", None),
            ("ftp://a.example/", None),
            ("/path", None),
        ] {
            let target = uri.parse().ok().and_then(|it| Target::of(&it).ok());
            assert_eq!(target.map(|it| it.origin()).as_deref(), origin, "{uri}");
        }
    }

    #[test]
    fn a_pattern_covers_what_is_below_its_domain() {
        let hosts = ["*.A.example", "::1"].map(|it| it.parse().unwrap());
        let has = |uri: &str| Target::of(&uri.parse().unwrap()).unwrap().is_among(&hosts);
        assert!(has("b.c.a.example:443") && has("[::1]:1"));
        assert!(!has("a.example:443") && !has("nota.example:443"));
        for text in ["", "*", "a*.example", "a.example:443", "https://a.example"] {
            assert!(text.parse::<Hosts>().is_err(), "{text}");
        }
    }
}
