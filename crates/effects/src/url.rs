//! The host of a network address, in one spelling; start at [`host`].

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use percent_encoding::percent_decode_str;

/// The host of a URL, or of `user@host:port`, in lower case.
pub(crate) fn host(url: &str) -> String {
    let is_scheme =
        |it: &str| it.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let rest = url.split_once("://").filter(|it| is_scheme(it.0)).map_or(url, |it| it.1);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    // A browser or Node ends it at a backslash, and curl does not. Either may be the one that sends.
    let host = of_authority(authority);
    match authority.split_once('\\') {
        Some((before, _)) if !is_remote(&host) => of_authority(before),
        _ => host,
    }
}

fn of_authority(authority: &str) -> String {
    let address = authority.rsplit('@').next().unwrap_or(authority);
    let name = match address.strip_prefix('[') {
        Some(bracketed) => bracketed.split([']', '%']).next().unwrap_or(bracketed),
        None if address.parse::<Ipv6Addr>().is_ok() => address,
        None => address.split(':').next().unwrap_or(address),
    };
    let name =
        percent_decode_str(name).decode_utf8_lossy().trim_end_matches('.').to_ascii_lowercase();
    let address = name.parse().map(|it: Ipv6Addr| it.to_canonical()).ok();
    address.or_else(|| ipv4(&name).map(IpAddr::V4)).map_or(name, |address| address.to_string())
}

/// Whether a [`host`] is some other machine.
pub(crate) fn is_remote(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => !address.is_loopback() && !address.is_unspecified(),
        Err(_) => !matches!(host.rsplit('.').next(), Some("localhost" | "ip6-localhost" | "")),
    }
}

/// As `inet_aton` reads it: up to four numbers in any base, of which the last fills what is left.
fn ipv4(name: &str) -> Option<Ipv4Addr> {
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => u32::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    };
    let numbers: Vec<u32> = name.splitn(4, '.').map(number).collect::<Option<_>>()?;
    let (last, leading) = numbers.split_last()?;
    let mut octets = last.to_be_bytes();
    for (octet, number) in octets.iter_mut().zip(leading) {
        *octet = u8::try_from(*number).ok().filter(|_| *octet == 0)?;
    }
    Some(octets.into())
}
