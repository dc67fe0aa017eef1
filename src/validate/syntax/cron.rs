//! The schedules of CronJobs.

use std::ops::RangeInclusive;

struct Column {
    name: &'static str,
    range: RangeInclusive<i64>,
    /// Names for its numbers, from the first on.
    words: &'static [&'static str],
}

const COLUMNS: [Column; 5] = [
    Column { name: "minutes", range: 0..=59, words: &[] },
    Column { name: "hours", range: 0..=23, words: &[] },
    Column { name: "days of the month", range: 1..=31, words: &[] },
    Column {
        name: "months",
        range: 1..=12,
        words: &[
            "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
        ],
    },
    Column {
        name: "weekdays",
        range: 0..=6,
        words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    },
];

const SHORTHANDS: [&str; 7] =
    ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// The error is a demand, to follow the field's name. A date that never comes is no error.
pub fn parse(schedule: &str) -> Result<(), String> {
    if schedule.starts_with('@') {
        let is_interval = schedule.strip_prefix("@every ").is_some_and(is_duration);
        if is_interval || SHORTHANDS.contains(&schedule) {
            return Ok(());
        }
        return Err(format!(
            "must be `@every` and a duration, or one of {}",
            SHORTHANDS.join(", ")
        ));
    }
    if schedule.split_whitespace().count() != COLUMNS.len() {
        return Err(
            "must have five fields: minute, hour, day of the month, month and weekday".into()
        );
    }
    for (text, column) in schedule.split_whitespace().zip(&COLUMNS) {
        if !text.split(',').all(|term| term.is_empty() || column.accepts(term)) {
            let (name, least, most) = (column.name, column.range.start(), column.range.end());
            return Err(format!(
                "must give its {name} as `*`, or as numbers and rising ranges from {least} to {most}, with an optional `/STEP`"
            ));
        }
    }
    Ok(())
}

impl Column {
    fn accepts(&self, term: &str) -> bool {
        let (span, step) = term.split_once('/').unwrap_or((term, "1"));
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        let is_span = match (self.number(first), self.number(last)) {
            (Some(first), Some(last)) => first <= last,
            _ => matches!(first, "*" | "?"),
        };
        is_span && step.parse::<i64>().is_ok_and(|step| step > 0)
    }

    fn number(&self, text: &str) -> Option<i64> {
        let mut named = self.range.clone().zip(self.words);
        let by_name = named.find(|(_, word)| word.eq_ignore_ascii_case(text));
        let number = by_name.map(|(number, _)| number).or_else(|| text.parse().ok())?;
        self.range.contains(&number).then_some(number)
    }
}

/// As Go writes one, such as `1h30m`.
fn is_duration(text: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_number = |number: &str| number.parse::<f64>().is_ok();
    let is_unit = |unit| matches!(unit, "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h");
    let has_ends = text.starts_with(is_numeric) && !text.ends_with(is_numeric);
    let mut numbers = text.split(|c| !is_numeric(c)).filter(|number| !number.is_empty());
    let mut units = text.split(is_numeric).filter(|unit| !unit.is_empty());
    text == "0" || (has_ends && numbers.all(is_number) && units.all(is_unit))
}
