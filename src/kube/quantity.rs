//! Resource quantities: their value, and the spelling in which the server stores them.

use std::borrow::Cow;

use compact_str::ToCompactString;

use crate::data::go_json;
use crate::data::value::Value;

/// Suffixes from 10⁻⁹ up, in steps of a thousand.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// Suffixes from 1 up, in steps of 1024.
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const NANOS_PER_UNIT: u128 = 1_000_000_000;
const NANOS_PER_MILLI: u128 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Decimal,
    Binary,
    Exponent,
}

#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    negative: bool,
    /// Anything finer is rounded up, as in Kubernetes.
    nanos: u128,
    format: Format,
    /// The server keeps some spellings, such as `1.500`, that it would not choose itself.
    keeps_spelling: bool,
}

fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.trim().into()),
        Value::Number(_) => Some(go_json::to_string(&value.as_json()).into()),
        _ => None,
    }
}

/// The quantity in billionths, if it is one.
pub fn amount(value: &Value) -> Option<i128> {
    let text = text_of(value)?;
    // A template that lacks its number leaves a suffix alone, such as `Mi`.
    if !text.contains(|c: char| c.is_ascii_digit()) && is_readable(&text) {
        return Some(0);
    }
    let quantity = Quantity::parse(&text)?;
    i128::try_from(quantity.nanos).ok().map(|nanos| if quantity.negative { -nanos } else { nanos })
}

/// Whether the server can read this text. It takes some that `Quantity::parse` does not: a number of
/// any size, and a suffix alone, which is zero.
pub fn is_readable(text: &str) -> bool {
    let text = text.trim_matches(|c: char| c.is_whitespace() && !c.is_ascii_control());
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start_matches(is_digit);
    let suffix = rest.strip_prefix('.').map_or(rest, |rest| rest.trim_start_matches(is_digit));
    let is_exponent = suffix.strip_prefix(['e', 'E']).is_some_and(|it| it.parse::<i64>().is_ok());
    !text.is_empty() && (DECIMAL.contains(&suffix) || BINARY.contains(&suffix) || is_exponent)
}

/// A quantity as the server spells it. None if it is spelt so already, or is no quantity. Resource
/// lists hold nothing finer than `1m`.
pub fn respelt(value: &Value, in_resource_list: bool) -> Option<Value> {
    let text = text_of(value)?;
    let mut quantity = Quantity::parse(&text)?;
    if in_resource_list && !quantity.nanos.is_multiple_of(NANOS_PER_MILLI) {
        let nanos = quantity.nanos.checked_next_multiple_of(NANOS_PER_MILLI)?;
        quantity = Quantity { nanos, keeps_spelling: false, ..quantity };
    }
    let spelling = if quantity.keeps_spelling { text.into() } else { quantity.to_compact_string() };
    (value.as_str() != Some(&spelling)).then(|| spelling.into())
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = unsigned.split_at(end.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let mut digits = whole.chars().chain(fraction.chars());
        let mantissa = digits
            .try_fold(0_u128, |sum, c| sum.checked_mul(10)?.checked_add(c.to_digit(10)?.into()))
            .filter(|_| !number.is_empty())?;
        let step = |suffixes: &[&str]| suffixes.iter().position(|&known| known == suffix);
        let (format, factor, exponent) = match (step(&DECIMAL), step(&BINARY)) {
            (Some(step), _) => (Format::Decimal, 1, 3 * step as i64 - 9),
            (_, Some(step)) => (Format::Binary, 1_u128 << (10 * step), 0),
            _ => {
                (Format::Exponent, 1, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into())
            }
        };
        let scale = exponent - fraction.len() as i64;
        let scaled = mantissa.checked_mul(factor)?;
        let power = u32::try_from((scale + 9).abs()).ok().and_then(|n| 10_u128.checked_pow(n));
        let mut nanos = match scale {
            -9.. => scaled.checked_mul(power?)?,
            _ => scaled.div_ceil(power.unwrap_or(u128::MAX)),
        };
        let whole = whole.trim_start_matches('0');
        let keeps_spelling = if format == Format::Binary {
            nanos = nanos.min(i64::MAX as u128 * NANOS_PER_UNIT);
            fraction.is_empty() && !mantissa.is_multiple_of(8) && scaled < 10_u128.pow(14)
        } else {
            let fits = !whole.is_empty() && whole.len() + fraction.len() <= 18 && scale >= -9;
            fits && scale % 3 == 0 && !mantissa.is_multiple_of(1000)
        };
        Some(Self { negative: text.starts_with('-'), nanos, format, keeps_spelling })
    }
}

impl std::fmt::Display for Quantity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let reduce = |mut number: u128, base: u128, suffixes: usize| {
            let mut steps = 0;
            while number.is_multiple_of(base) && steps + 1 < suffixes {
                (number, steps) = (number / base, steps + 1);
            }
            (number, steps)
        };
        let sign = if self.negative { "-" } else { "" };
        let is_whole = self.nanos.is_multiple_of(NANOS_PER_UNIT);
        match self.format {
            Format::Binary if is_whole && self.nanos >= 1024 * NANOS_PER_UNIT => {
                let (number, steps) = reduce(self.nanos / NANOS_PER_UNIT, 1024, BINARY.len());
                write!(f, "{sign}{number}{}", BINARY[steps])
            }
            Format::Exponent => match reduce(self.nanos, 1000, usize::MAX) {
                (number, 3) => write!(f, "{sign}{number}"),
                (number, steps) => write!(f, "{sign}{number}e{}", 3 * steps as i64 - 9),
            },
            _ => {
                let (number, steps) = reduce(self.nanos, 1000, DECIMAL.len());
                write!(f, "{sign}{number}{}", DECIMAL[steps])
            }
        }
    }
}
