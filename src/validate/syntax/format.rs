//! The formats that a CRD's schema can ask of a string.

use core::net::IpAddr;

use super::url::Url;
use super::{CIDR, Syntax, duration, is_base64, is_digits, parse_ip};

/// None for one that the server does not enforce, such as `int32` or `password`.
pub fn named(name: &str) -> Option<Syntax> {
    let (test, demand): (fn(&str) -> bool, _) = match name.replace('-', "").as_str() {
        "bsonobjectid" => (|it| it.len() == 24 && is_hex(it), "must be 24 hexadecimal digits"),
        "byte" => (is_bytes, "must be base64 with its padding, and not empty"),
        "cidr" => return Some(CIDR),
        "creditcard" => (is_credit_card, "must be the number of a credit card"),
        "date" => (is_date, "must be a date such as 2025-01-02"),
        "datetime" => (is_date_and_time, "must be a time such as 2025-01-02T03:04:05Z"),
        "duration" => {
            (|it| duration::parse_loosely(it).is_some(), "must be a duration such as 90s")
        }
        "email" => (is_email, "must be an email address"),
        "hexcolor" => (is_hex_color, "must be a colour such as #ff8800"),
        "hostname" => (is_hostname, "must be a host name"),
        "ipv4" => (|it| it.contains('.') && parse_ip(it).is_some(), "must be an IPv4 address"),
        "ipv6" => (|it| matches!(it.parse(), Ok(IpAddr::V6(_))), "must be an IPv6 address"),
        "isbn" => (|it| is_isbn_10(it) || is_isbn_13(it), "must be an ISBN"),
        "isbn10" => (is_isbn_10, "must be an ISBN of 10 digits"),
        "isbn13" => (is_isbn_13, "must be an ISBN of 13 digits"),
        "mac" => (is_mac, "must be a MAC address"),
        "rgbcolor" => (is_rgb_color, "must be a colour such as rgb(255, 136, 0)"),
        "ssn" => (is_social_security_number, "must be a number such as 123-45-6789"),
        "uri" => (
            |it| Url::of_request(it).is_some(),
            "must be a whole URL, or a path that starts with `/`",
        ),
        "uuid" => (|it| uuid_digits(it).is_some(), "must be a UUID"),
        "uuid3" => (|it| is_uuid_of(it, b'3'), "must be a UUID of version 3"),
        "uuid4" => (|it| is_uuid_of(it, b'4'), "must be a UUID of version 4"),
        "uuid5" => (|it| is_uuid_of(it, b'5'), "must be a UUID of version 5"),
        _ => return None,
    };
    Some(Syntax { test, demand })
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether each `0` of the mask has a digit in its place, and each other character itself.
fn has_form(text: &str, mask: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| {
        if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted }
    };
    text.len() == mask.len() && text.bytes().zip(mask.bytes()).all(fits)
}

fn is_bytes(text: &str) -> bool {
    !text.is_empty() && !text.contains(['\r', '\n']) && is_base64(text)
}

fn is_date(text: &str) -> bool {
    has_form(text, "0000-00-00") && text.parse::<jiff::civil::Date>().is_ok()
}

/// The server looks no further than a second `T`, and lets any character stand before a fraction.
fn is_date_and_time(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let mut parts = text.split('t');
    let (Some(date), Some(time)) = (parts.next(), parts.next()) else { return false };
    let without_offset = || {
        let (start, offset) = time.split_at_checked(time.len().checked_sub(6)?)?;
        (has_form(offset, "+00:00") || has_form(offset, "-00:00")).then_some(start)
    };
    let start = time.strip_suffix('z').or_else(without_offset);
    let Some((clock, fraction)) = start.and_then(|it| it.split_at_checked(8)) else { return false };
    let mut decimals = fraction.chars();
    is_date(date)
        && has_form(clock, "00:00:00")
        && (&clock[..2] <= "23" && &clock[3..5] <= "59" && &clock[6..] <= "59")
        && (decimals.next().is_none() || is_digits(decimals.as_str()))
}

/// An address alone, after a name in `<…>`, or before a comment.
fn is_email(text: &str) -> bool {
    let is_atoms = |part: &str| {
        let is_allowed =
            |c: char| !c.is_ascii() || c.is_ascii_graphic() && !"()<>[]:;@\\,\"".contains(c);
        part.split('.').all(|atom| !atom.is_empty() && atom.chars().all(is_allowed))
    };
    let mut address = text.trim_matches([' ', '\t']);
    if let Some((before, _)) = address.strip_suffix(')').and_then(|it| it.split_once('(')) {
        address = before.trim_end();
    }
    if let Some((_, inner)) = address.strip_suffix('>').and_then(|it| it.rsplit_once('<')) {
        address = inner;
    }
    let Some((local, domain)) = address.rsplit_once('@') else { return false };
    let is_quoted = local.len() > 2 && local.starts_with('"') && local.ends_with('"');
    let literal = domain.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    (is_quoted || is_atoms(local))
        && literal.map_or_else(|| is_atoms(domain.trim_start()), |it| it.parse::<IpAddr>().is_ok())
}

/// The server counts symbols as letters. A name without a dot may have a dash only in second place.
fn is_hostname(text: &str) -> bool {
    let is_plain = |c: char| match c.is_ascii() {
        true => c.is_ascii_alphanumeric() || "$+<=>^`|~".contains(c),
        false => !c.is_whitespace(),
    };
    if text.len() > 255 || text.split('.').any(|label| label.len() > 63) {
        return false;
    }
    let Some((labels, top)) = text.rsplit_once('.') else {
        let fits = |(position, c)| is_plain(c) || (position, c) == (1, '-');
        return !text.is_empty() && text.chars().enumerate().all(fits);
    };
    let is_label = |label: &str| {
        label.starts_with(is_plain)
            && label.ends_with(is_plain)
            && label.chars().all(|c| is_plain(c) || c == '-')
    };
    labels.split('.').all(is_label)
        && top.chars().count() >= 2
        && top.chars().all(char::is_alphabetic)
}

/// 6, 8 or 20 bytes, in pairs between colons or dashes, or in fours between dots.
fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let digits = text.split(separator).count() * width;
        matches!(digits, 12 | 16 | 40)
            && text.split(separator).all(|it| it.len() == width && is_hex(it))
    })
}

/// Each dash may be left out.
fn uuid_digits(mut text: &str) -> Option<Vec<u8>> {
    let mut digits = Vec::new();
    for width in [8, 4, 4, 4, 12] {
        if !digits.is_empty() {
            text = text.strip_prefix('-').unwrap_or(text);
        }
        let (group, rest) = text.split_at_checked(width).filter(|(group, _)| is_hex(group))?;
        digits.extend(group.to_ascii_lowercase().bytes());
        text = rest;
    }
    text.is_empty().then_some(digits)
}

fn is_uuid_of(text: &str, version: u8) -> bool {
    const VERSION: usize = 12;
    const VARIANT: usize = 16;
    uuid_digits(text).is_some_and(|digits| {
        digits[VERSION] == version && (version == b'3' || b"89ab".contains(&digits[VARIANT]))
    })
}

fn without_separators(text: &str) -> String {
    text.chars().filter(|c| *c != '-' && !c.is_ascii_whitespace()).collect()
}

fn digit_values(digits: &str) -> impl DoubleEndedIterator<Item = u32> {
    digits.chars().map(|digit| digit.to_digit(10).unwrap_or(10))
}

fn is_isbn_10(text: &str) -> bool {
    let digits = without_separators(text);
    (has_form(&digits, "0000000000") || has_form(&digits, "000000000X"))
        && digit_values(&digits).zip(1..).map(|(digit, weight)| digit * weight).sum::<u32>() % 11
            == 0
}

fn is_isbn_13(text: &str) -> bool {
    let digits = without_separators(text);
    let weights = [1, 3].into_iter().cycle();
    has_form(&digits, "0000000000000")
        && digit_values(&digits).zip(weights).map(|(digit, weight)| digit * weight).sum::<u32>()
            % 10
            == 0
}

/// The start and length of a large issuer's numbers, and Luhn's check digit.
fn is_credit_card(text: &str) -> bool {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let starts = match digits.len() {
        13 => "4",
        14 => "300 301 302 303 304 305 36 38",
        15 => "34 37 1800 2131",
        16 => "4 35 51 52 53 54 55 65 6011",
        _ => return false,
    };
    let weights = [1, 2].into_iter().cycle();
    let products = digit_values(&digits).rev().zip(weights).map(|(digit, weight)| digit * weight);
    starts.split(' ').any(|start| digits.starts_with(start))
        && products.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

fn is_social_security_number(text: &str) -> bool {
    has_form(&text.replace(' ', "-"), "000-00-0000")
}

fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6) && is_hex(digits)
}

fn is_rgb_color(text: &str) -> bool {
    let is_level = |part: &str| {
        let part = part.trim_ascii();
        part.parse::<u8>().is_ok_and(|level| level.to_string() == part)
    };
    let levels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    levels.is_some_and(|levels| levels.split(',').count() == 3 && levels.split(',').all(is_level))
}
