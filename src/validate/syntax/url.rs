//! URLs as Go reads them. The `url` crate follows browsers, which mend what Go refuses.

use core::net::Ipv6Addr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::is_alphanumeric_or;

/// What Go escapes when it writes a path anew.
const ESCAPED_IN_PATH: &AsciiSet = &{
    let (mut set, kept) = (NON_ALPHANUMERIC.union(AsciiSet::EMPTY), b"-_.~$&+,/:;=@");
    let mut position = 0;
    while position < kept.len() {
        set = set.remove(kept[position]);
        position += 1;
    }
    set
};

#[derive(Debug, Default, PartialEq)]
pub struct Url {
    /// In lower case.
    pub scheme: String,
    user: String,
    /// With the port.
    pub host: String,
    pub escaped_path: String,
    pub query: String,
    /// What follows the scheme in `mailto:a@b`.
    opaque: String,
    fragment: String,
}

impl Url {
    /// As in an HTTP request: with a scheme, or else a path from the root. `#` means nothing here.
    pub fn of_request(text: &str) -> Option<Self> {
        Self::parse(text, false)
    }

    /// One that `of_request` takes, read as a link is.
    pub fn of_reference(text: &str) -> Option<Self> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = Self::parse(text, true).filter(|_| has_whole_escapes(fragment))?;
        Some(Self { fragment: fragment.into(), ..url })
    }

    fn parse(text: &str, may_start_with_host: bool) -> Option<Self> {
        if text == "*" {
            return Some(Self { escaped_path: text.into(), ..Self::default() });
        }
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let is_scheme = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphabetic()) && is_alphanumeric_or(word, "+-.")
        };
        let (scheme, rest) =
            text.split_once(':').filter(|(it, _)| is_scheme(it)).unwrap_or(("", text));
        let (mut path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url =
            Self { scheme: scheme.to_lowercase(), query: query.into(), ..Self::default() };
        if !path.starts_with('/') {
            return (!scheme.is_empty()).then(|| Self { opaque: path.into(), ..url });
        }
        if let Some(rest) = path.strip_prefix("//")
            && (!scheme.is_empty() || may_start_with_host && !rest.starts_with('/'))
        {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            let is_user = is_alphanumeric_or(user, "-._:~!$&'()*+,;=%@") && has_whole_escapes(user);
            if !(is_user || user.is_empty()) || !is_host(host) {
                return None;
            }
            (url.user, url.host) = (user.into(), decoded(host));
        }
        has_whole_escapes(path).then(|| Self { escaped_path: escaped(path), ..url })
    }

    pub fn hostname(&self) -> &str {
        let name = split_port(&self.host).map_or(&*self.host, |(name, _)| name);
        name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name)
    }

    pub fn port(&self) -> &str {
        split_port(&self.host).map_or("", |(_, port)| port)
    }

    /// Names and values. One that cannot be read is left out.
    pub fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        let is_readable = |it: &&str| !it.is_empty() && !it.contains(';') && has_whole_escapes(it);
        self.query.split('&').filter(is_readable).map(|parameter| {
            let parameter = parameter.replace('+', " ");
            let (name, value) = parameter.split_once('=').unwrap_or((&parameter, ""));
            (decoded(name), decoded(value))
        })
    }
}

fn split_port(host: &str) -> Option<(&str, &str)> {
    host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_host(host: &str) -> bool {
    let name = split_port(host).map(|(name, _)| name);
    if let Some(rest) = name.unwrap_or(host).strip_prefix('[') {
        let address = rest.strip_suffix(']').and_then(|inner| inner.split("%25").next());
        return address.is_some_and(|address| address.parse::<Ipv6Addr>().is_ok());
    }
    let is_allowed =
        |c: char| !c.is_ascii() || c.is_alphanumeric() || "-_.~!$&'()*+,;=:[]<>\"%".contains(c);
    // Only `%` itself and what is not ASCII may be escaped.
    let may_be_escaped = |after: &str| after.starts_with("25") || !after.starts_with(|c| c < '8');
    (name.is_some() || !host.contains(':'))
        && host.chars().all(is_allowed)
        && has_whole_escapes(host)
        && host.split('%').skip(1).all(may_be_escaped)
}

pub fn has_whole_escapes(text: &str) -> bool {
    let is_pair = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.split('%').skip(1).all(is_pair)
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

fn escaped(path: &str) -> String {
    if is_alphanumeric_or(path, "-_.~!$&'()*+,;=:@[]%/") {
        return path.into();
    }
    percent_encode(&Vec::from_iter(percent_decode_str(path)), ESCAPED_IN_PATH).to_string()
}
