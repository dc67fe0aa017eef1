//! How old the snapshots are that a plan goes by.

use jiff::SignedDuration;

use super::sentence::plural;
use crate::plan::Plan;

/// A sentence, or None without snapshots.
pub fn freshness(plan: &Plan) -> Option<String> {
    let stamps = || plan.targets.iter().filter_map(|target| target.snapshot.as_ref());
    let subject = if stamps().count() == 1 { "The snapshot was" } else { "The snapshots were" };
    let (ages, times) =
        (|| stamps().filter_map(|it| it.age), || stamps().filter_map(|it| it.taken_at));
    let when = match ages().min().zip(ages().max()) {
        Some((youngest, oldest)) => format!("{} ago", span(in_words(youngest), in_words(oldest))),
        None => format!(
            "at {}",
            span(format!("{:.0}", times().min()?), format!("{:.0}", times().max()?))
        ),
    };
    Some(format!("{subject} taken {when}."))
}

fn span(from: String, to: String) -> String {
    if from == to { from } else { format!("{from} to {to}") }
}

fn in_words(age: SignedDuration) -> String {
    let (count, unit) = match age.as_secs() {
        ..120 => (age.as_secs(), "second"),
        120..7_200 => (age.as_mins(), "minute"),
        7_200..172_800 => (age.as_hours(), "hour"),
        _ => (age.as_hours() / 24, "day"),
    };
    // A cluster's clock may be a little ahead.
    plural(count.try_into().unwrap_or(0), unit)
}
