//! Times and base64, as Go reads them. It takes less than Rust's libraries in some ways, and more in others.

use regex_lite::Regex;

use crate::budget::Table;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Any,
    Microseconds,
}

pub fn is_time(text: &str, precision: Precision) -> bool {
    static TIME: Table<Regex> = Table::new(|| {
        let date = r"(?<date>\d{4}-\d\d-\d\d)";
        let clock = r"(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,](?<fraction>\d+))?";
        let zone = r"(?:Z|[+-](?:[01]\d|2[0-4]):(?:[0-5]\d|60))";
        Regex::new(&format!("^{date}T{clock}{zone}$")).expect("the pattern is valid")
    });
    TIME.captures(text).is_some_and(|parts| {
        let decimals = parts.name("fraction").map_or(0, |fraction| fraction.len());
        parts["date"].parse::<jiff::civil::Date>().is_ok()
            && (precision == Precision::Any || decimals == 6)
    })
}

/// Line breaks may stand anywhere.
pub fn is_base64(text: &str) -> bool {
    let (mut digits, mut padding) = (0_usize, 0_usize);
    for byte in text.bytes() {
        match byte {
            b'\r' | b'\n' => {}
            b'=' => padding += 1,
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' if padding == 0 => digits += 1,
            _ => return false,
        }
    }
    padding <= 2 && (digits + padding).is_multiple_of(4)
}
