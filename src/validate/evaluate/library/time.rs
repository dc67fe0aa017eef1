//! Durations and times. The crate has their arithmetic, but reads them otherwise than Go does.

use cel::common::types::{
    CelDuration, CelTimestamp, DURATION_TYPE as DURATION, DYN_TYPE as ANY, Kind,
};
use cel::common::value::{CowVal, Val};
use chrono::{DateTime, Datelike, TimeDelta};

use super::{Args, Given, Library, cannot_use, give, int, text};
use crate::validate::syntax::{Precision, duration, is_time};

pub fn add_to(library: &mut Library) {
    library.function("duration", [ANY], to_duration);
    library.function("int", [DURATION], |args| {
        let span = args[0].downcast_ref::<CelDuration>().and_then(|span| span.num_nanoseconds());
        give(span.ok_or_else(cannot_use)?)
    });
    library.function("timestamp", [ANY], to_timestamp);
}

/// A string of a schema's format `date`, `date-time` or `duration`.
pub fn of_format(content: &str, format: &str) -> Option<Box<dyn Val>> {
    Some(match format {
        "duration" => Box::new(span(duration::parse_loosely(content)?)),
        "date" => Box::new(parse_time(&format!("{content}T00:00:00Z"))?),
        _ => Box::new(parse_time(content)?),
    })
}

fn span(nanoseconds: i64) -> CelDuration {
    TimeDelta::nanoseconds(nanoseconds).into()
}

fn to_duration<'b, 'v>(mut args: Args<'b, 'v>) -> Given<'b, 'v> {
    let nanoseconds = match args[0].get_type().kind() {
        Kind::Duration => return Ok(args.remove(0)),
        _ => duration::parse(text(&args[0])?).ok_or_else(cannot_use)?,
    };
    Ok(CowVal::owned(span(nanoseconds)))
}

fn to_timestamp<'b, 'v>(mut args: Args<'b, 'v>) -> Given<'b, 'v> {
    let time = match args[0].get_type().kind() {
        Kind::Timestamp => return Ok(args.remove(0)),
        Kind::Int => DateTime::from_timestamp(int(&*args[0])?, 0).and_then(in_range),
        _ => parse_time(text(&args[0])?),
    };
    Ok(CowVal::owned(time.ok_or_else(cannot_use)?))
}

/// In UTC, which is what `getHours()` and its like go by.
fn parse_time(text: &str) -> Option<CelTimestamp> {
    let time = DateTime::parse_from_rfc3339(text).ok().filter(|_| is_time(text, Precision::Any))?;
    in_range(time.to_utc())
}

fn in_range(time: DateTime<chrono::Utc>) -> Option<CelTimestamp> {
    (1..=9999).contains(&time.year()).then(|| time.fixed_offset().into())
}
