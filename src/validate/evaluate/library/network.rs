//! IP addresses and networks. Unlike the older fields, these take no leading zeros and no IPv4 that
//! is written as IPv6.

use core::net::IpAddr;

use cel::ExecutionError;
use cel::common::types::{DYN_TYPE as ANY, STRING_TYPE as TEXT, Type};
use cel::common::value::CowVal;

use super::{Args, Given, Library, Native, cannot_use, give, opaque_type, text};
use crate::validate::syntax::{Network, is_link_local_multicast, is_link_local_unicast};

impl Native for IpAddr {
    const TYPE: &'static Type = opaque_type!("net.IP");
}

impl Native for Network {
    const TYPE: &'static Type = opaque_type!("net.CIDR");
}

pub fn add_to(library: &mut Library) {
    let (ip, cidr) = (IpAddr::declared, Network::declared);
    library.add_type::<IpAddr>();
    library.function("ip", [TEXT], |args| give(address(&args[0])?));
    library.function("isIP", [TEXT], |args| give(address(&args[0]).is_ok()));
    library.function("ip.isCanonical", [TEXT], |args| {
        give(address(&args[0])?.to_string() == text(&args[0])?)
    });
    library.function("string", [ip()], |args| give(address(&args[0])?.to_string()));
    library
        .method(ip(), "family", [], |args| give(if address(&args[0])?.is_ipv4() { 4 } else { 6 }));
    library.method(ip(), "isUnspecified", [], |args| give(address(&args[0])?.is_unspecified()));
    library.method(ip(), "isLoopback", [], |args| give(address(&args[0])?.is_loopback()));
    library.method(ip(), "isGlobalUnicast", [], |args| give(is_global_unicast(address(&args[0])?)));
    library.method(ip(), "isLinkLocalMulticast", [], |args| {
        give(is_link_local_multicast(address(&args[0])?))
    });
    library.method(ip(), "isLinkLocalUnicast", [], |args| {
        give(is_link_local_unicast(address(&args[0])?))
    });

    library.add_type::<Network>();
    library.function("cidr", [TEXT], |args| give(network(&args[0])?));
    library.function("isCIDR", [TEXT], |args| give(network(&args[0]).is_ok()));
    library.function("string", [cidr()], |args| {
        let Network { address, prefix } = network(&args[0])?;
        give(format!("{address}/{prefix}"))
    });
    library.method(cidr(), "ip", [], |args| give(network(&args[0])?.address));
    library.method(cidr(), "masked", [], |args| give(network(&args[0])?.masked()));
    library.method(cidr(), "prefixLength", [], |args| give(i64::from(network(&args[0])?.prefix)));
    library.method(cidr(), "containsIP", [ANY], contains_address);
    library.method(cidr(), "containsCIDR", [ANY], |args| {
        give(network(&args[0])?.contains(network(&args[1])?))
    });
}

/// An address, or a string that spells one.
fn address(value: &CowVal) -> Result<IpAddr, ExecutionError> {
    IpAddr::of(value).copied().or_else(|_| parse_address(text(value)?).ok_or_else(cannot_use))
}

fn parse_address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

/// A network, or a string that spells one.
fn network(value: &CowVal) -> Result<Network, ExecutionError> {
    Network::of(value).copied().or_else(|_| parse_network(text(value)?).ok_or_else(cannot_use))
}

fn parse_network(text: &str) -> Option<Network> {
    let (address, prefix) = text.split_once('/')?;
    parse_address(address)?;
    Network::parse(text).filter(|network| network.prefix.to_string() == prefix)
}

fn contains_address<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let address = address(&args[1])?;
    let alone = Network { address, prefix: if address.is_ipv4() { 32 } else { 128 } };
    give(network(&args[0])?.contains(alone))
}

fn is_global_unicast(address: IpAddr) -> bool {
    let is_broadcast = matches!(address, IpAddr::V4(address) if address.is_broadcast());
    let is_local =
        address.is_unspecified() || address.is_loopback() || is_link_local_unicast(address);
    !is_broadcast && !is_local && !address.is_multicast()
}
