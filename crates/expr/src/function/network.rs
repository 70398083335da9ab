//! Ranges of IP addresses; see [`Network`].

use std::net::IpAddr;

/// An address and how many of its leading bits count, as in `10.0.0.0/8`.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// An IPv4 address is held as the IPv6 one that maps it, so that both spellings are in range.
    bits: u128,
    ignored: u32,
    is_v4: bool,
}

impl Network {
    /// An address alone is a range of one.
    pub fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
        let address: IpAddr = address.parse().ok()?;
        let width: u32 = if address.is_ipv4() { 32 } else { 128 };
        let ignored = width.checked_sub(prefix.map_or(Some(width), |it| it.parse().ok())?)?;
        Some(Self { bits: bits(address), ignored, is_v4: address.is_ipv4() })
    }

    /// What is not an address is in no range. Names are not looked up.
    pub fn contains(self, address: &str) -> bool {
        address.parse().is_ok_and(|address: IpAddr| {
            (self.is_v4 || address.is_ipv6())
                && (bits(address) ^ self.bits).checked_shr(self.ignored).unwrap_or(0) == 0
        })
    }
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
        IpAddr::V6(address) => address.to_bits(),
    }
}
