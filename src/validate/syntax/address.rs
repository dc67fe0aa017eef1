//! IP addresses and networks.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Syntax, is_digits};

pub const IP: Syntax =
    Syntax { test: |text| parse_ip(text).is_some(), demand: "must be an IP address" };

/// Of what is an address at all.
pub const REACHABLE_IP: Syntax = Syntax {
    test: |text| !parse_ip(text).is_some_and(is_local_only),
    demand: "cannot be an unspecified, loopback or link-local address",
};

pub const USUAL_IP: Syntax = Syntax {
    test: |text| text.parse::<IpAddr>().is_ok_and(|it| it.to_canonical().to_string() == text),
    demand: "must be an IP address in its shortest, lower-case spelling",
};

pub const CIDR: Syntax = Syntax {
    test: |text| Network::parse(text).is_some(),
    demand: "must be a network, such as `10.0.0.0/8`",
};

fn is_local_only(address: IpAddr) -> bool {
    let is_on_link = is_link_local_unicast(address) || is_link_local_multicast(address);
    is_on_link || address.is_unspecified() || address.is_loopback()
}

pub fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

pub fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.octets()[..3] == [224, 0, 0],
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

/// As the older fields take it: with leading zeros, and with IPv4 written as IPv6.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    parse_as_written(text).map(|address| address.to_canonical())
}

fn parse_as_written(text: &str) -> Option<IpAddr> {
    if !text.contains(':') {
        return parse_v4(text).map(IpAddr::V4);
    }
    let groups: Vec<&str> = text.split(':').map(without_leading_zeros).collect();
    let (last, others) = groups.split_last()?;
    let last = if last.contains('.') { parse_v4(last)?.to_string() } else { last.to_string() };
    format!("{}:{last}", others.join(":")).parse::<Ipv6Addr>().ok().map(IpAddr::V6)
}

fn parse_v4(text: &str) -> Option<Ipv4Addr> {
    let parts: Vec<&str> = text.splitn(5, '.').map(without_leading_zeros).collect();
    parts.join(".").parse().ok()
}

fn without_leading_zeros(mut digits: &str) -> &str {
    while let Some(rest) = digits.strip_prefix('0')
        && rest.starts_with(|c: char| c.is_ascii_hexdigit())
    {
        digits = rest;
    }
    digits
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Network {
    pub address: IpAddr,
    pub prefix: u32,
}

impl Network {
    /// The address may have bits set beyond the prefix.
    pub fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/')?;
        let network = Self { address: parse_as_written(address)?, prefix: prefix.parse().ok()? };
        (is_digits(prefix) && network.prefix <= network.width()).then_some(network)
    }

    fn width(self) -> u32 {
        if self.address.is_ipv4() { 32 } else { 128 }
    }

    /// From the left, so that both families have their prefix in the same place.
    fn bits(self) -> u128 {
        match self.address {
            IpAddr::V4(address) => u128::from(address.to_bits()) << 96,
            IpAddr::V6(address) => address.to_bits(),
        }
    }

    pub fn has_host_bits(self) -> bool {
        self.bits().checked_shl(self.prefix).is_some_and(|rest| rest != 0)
    }

    /// Without the bits beyond its prefix.
    pub fn masked(self) -> Self {
        let bits = self.bits() & !u128::MAX.checked_shr(self.prefix).unwrap_or(0);
        let address = match self.address {
            IpAddr::V4(_) => Ipv4Addr::from_bits((bits >> 96) as u32).into(),
            IpAddr::V6(_) => Ipv6Addr::from_bits(bits).into(),
        };
        Self { address, ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        let equal_bits = (self.bits() ^ other.bits()).leading_zeros();
        self.width() == other.width() && self.prefix <= other.prefix && equal_bits >= self.prefix
    }

    /// Whether `other` lies inside this network, and is smaller.
    pub fn surrounds(self, other: Self) -> bool {
        self.contains(other) && self.prefix < other.prefix
    }
}
