//! LimitRanges: the defaults that they give containers, and their bounds on Pods and claims.

mod bounds;
mod defaults;

use super::context::Known;
use super::pods::Holder;
use super::review::Review;
use crate::data::value::{Value, items};
use crate::diagnostic::{Result, WarningCode};
use crate::redaction::REDACTED;
use crate::validate::at::At;
use crate::validate::{Assessment, Candidate};
use crate::warning::Warning;
use bounds::Bounds;
use defaults::Defaults;

pub struct Range<'a> {
    name: &'a str,
    stored: Value,
    /// A `redact` rule covers some of it, so its bounds are not told.
    is_hidden: bool,
}

impl<'a> Range<'a> {
    /// Those of the namespace that the object lands in.
    pub fn all(review: &Review<'a>) -> Result<Vec<Self>> {
        let Candidate { context, namespace, schemas, .. } = *review.candidate;
        let read = |known: &'a Known<'a>| {
            let (stored, is_hidden) = (known.stored(schemas)?, review.hides_part_of(known)?);
            Ok(Self { name: &known.resource.name, stored, is_hidden })
        };
        context.list("", "LimitRange", Some(namespace)).into_iter().map(read).collect()
    }

    fn items_for(&self, subject: &str) -> impl Iterator<Item = &Value> {
        items(&self.stored["spec"]["limits"]).iter().filter(move |item| item["type"] == subject)
    }

    fn show<'b>(&self, bound: &'b str) -> &'b str {
        if self.is_hidden { REDACTED } else { bound }
    }
}

/// Does to a new Pod's spec what the server does before any policy sees it.
pub fn fill_defaults(spec: &mut Value, review: &Review) -> Result<()> {
    let ranges = Range::all(review)?;
    let defaults = Defaults::of(&ranges);
    for field in ["initContainers", "containers"] {
        let containers = spec.get_mut(field).and_then(Value::as_array_mut);
        containers.into_iter().flatten().for_each(|container| defaults.give_to(container));
    }
    Ok(())
}

pub fn check_pod(holder: &Holder, ranges: &[Range]) -> Result<Assessment> {
    let defaults = Defaults::of(ranges);
    let mut found = Assessment::default();
    for range in ranges {
        found.append(holder.judge(range.name, |root| {
            Bounds { range, defaults: &defaults }.pod(holder.pod(root).field("spec"));
        })?);
    }
    if defaults.is_disputed_in(holder.pod_spec()) {
        let why = "Two LimitRanges give different defaults, and the server may take either. With the first";
        found.soften(WarningCode::NotChecked, why);
        if found.warnings.is_empty() {
            let message =
                "Two LimitRanges give different defaults, and the server may take either.";
            found.warnings.push(Warning::new(WarningCode::NotChecked, message));
        }
    }
    Ok(found)
}

/// `claims` finds the claims, or the templates for them, in the whole object.
pub fn check_claims(
    holder: &Holder,
    ranges: &[Range],
    claims: impl for<'a> Fn(At<'a>) -> Vec<At<'a>>,
) -> Result<Assessment> {
    let mut found = Assessment::default();
    for range in ranges {
        let bounds = Bounds { range, defaults: &Defaults::default() };
        found.append(holder.judge(range.name, |root| {
            claims(root).into_iter().for_each(|claim| bounds.claim(claim.path("spec.resources")));
        })?);
    }
    Ok(found)
}
