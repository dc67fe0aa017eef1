//! Durations, in nanoseconds.

const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;

struct Unit {
    nanoseconds: i64,
    /// As Go writes it.
    symbols: &'static [&'static str],
    /// What a schema's format takes too.
    short_names: &'static [&'static str],
    /// The same, for any word that starts so.
    stem: &'static str,
}

const UNITS: &[Unit] = &[
    Unit { nanoseconds: 1, symbols: &["ns"], short_names: &[], stem: "nano" },
    Unit { nanoseconds: 1_000, symbols: &["us", "µs", "μs"], short_names: &[], stem: "micro" },
    Unit { nanoseconds: 1_000_000, symbols: &["ms"], short_names: &[], stem: "milli" },
    Unit { nanoseconds: SECOND, symbols: &["s"], short_names: &[], stem: "sec" },
    Unit { nanoseconds: 60 * SECOND, symbols: &["m"], short_names: &[], stem: "min" },
    Unit { nanoseconds: HOUR, symbols: &["h"], short_names: &["hr"], stem: "hour" },
    Unit { nanoseconds: 24 * HOUR, symbols: &[], short_names: &["d"], stem: "day" },
    Unit { nanoseconds: 7 * 24 * HOUR, symbols: &[], short_names: &["w", "wk"], stem: "week" },
];

/// As Go reads one, such as `1h30m` or `-1.5s`.
pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_of_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i64;
    loop {
        let (number, symbol);
        (number, rest) = split_where(rest, |c| !is_of_number(c));
        (symbol, rest) = split_where(rest, is_of_number);
        let unit = UNITS.iter().find(|unit| unit.symbols.contains(&symbol))?.nanoseconds;
        total = total.checked_add(times(number, unit)?)?;
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
    }
}

fn times(number: &str, unit: i64) -> Option<i64> {
    number.parse::<f64>().ok()?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole: i64 = format!("0{whole}").parse().ok()?;
    let fraction: f64 = format!("0.{fraction}0").parse().ok()?;
    whole.checked_mul(unit)?.checked_add((fraction * unit as f64).round() as i64)
}

/// As a schema's format takes one: also `1d` or `3 weeks`, whatever else stands around them.
pub fn parse_loosely(text: &str) -> Option<i64> {
    if let Some(exact) = parse(text) {
        return Some(exact);
    }
    let (mut total, mut rest) = (None::<i64>, text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (number, word);
        (number, rest) = split_where(&rest[start..], |c| !c.is_ascii_digit());
        (word, rest) =
            split_where(rest.trim_ascii_start(), |c| !c.is_ascii_alphabetic() && c != 'µ');
        let word = word.to_lowercase();
        let is_meant = |unit: &&Unit| {
            let mut names = unit.symbols.iter().chain(unit.short_names);
            names.any(|name| *name == word) || word.starts_with(unit.stem)
        };
        if let Some(unit) = UNITS.iter().find(is_meant) {
            let part = number.parse::<i64>().ok()?.wrapping_mul(unit.nanoseconds);
            total = Some(total.unwrap_or(0).wrapping_add(part));
        }
    }
    total
}

fn split_where(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}
