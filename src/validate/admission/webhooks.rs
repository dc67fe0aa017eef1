//! What may change or refuse a request in ways that cannot be known: webhooks and mutating policies.

use super::context::ADMISSION_GROUP;
use super::matching::{self, Conditions, Match};
use super::review::Review;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{Result, WarningCode};
use crate::validate::findings::as_code;
use crate::warning::Warning;

pub struct Configuration {
    kind: &'static str,
    /// What its webhooks may do to a request.
    may: &'static str,
}

const MUTATING: Configuration =
    Configuration { kind: "MutatingWebhookConfiguration", may: "change or refuse" };
const VALIDATING: Configuration =
    Configuration { kind: "ValidatingWebhookConfiguration", may: "refuse" };

pub const ALL: &[Configuration] = &[MUTATING, VALIDATING];
pub const ONLY_MUTATING: &[Configuration] = &[MUTATING];

/// Mutating policies always count.
pub fn warnings(review: &Review, configurations: &[Configuration]) -> Result<Vec<Warning>> {
    let (context, resource) = (review.candidate.context, review.candidate.resource);
    let mut warnings = Vec::new();
    // The server keeps admission's own settings away from them.
    if resource.is(ADMISSION_GROUP, &resource.kind) {
        return Ok(warnings);
    }
    let mut warn = |sort: &str, name: &str, may: &str| {
        let message =
            format!("The {sort} {} is asked about this, and may {may} it.", as_code(name));
        warnings.push(Warning::new(WarningCode::NotChecked, message));
    };
    for Configuration { kind, may } in configurations {
        let all = context.list(ADMISSION_GROUP, kind, None);
        for webhook in all.iter().flat_map(|configuration| items(&configuration.value["webhooks"]))
        {
            let rules = items(&webhook["rules"]);
            let matched = matching::find(review, webhook, rules).filter(|_| !rules.is_empty());
            if may_apply(review, matched, webhook)? {
                warn("webhook", text(&webhook["name"]), may);
            }
        }
    }
    for binding in context.list(ADMISSION_GROUP, "MutatingAdmissionPolicyBinding", None) {
        let name = text(&binding.value["spec"]["policyName"]);
        let Some(policy) = context.policy("MutatingAdmissionPolicy", name) else { continue };
        let matched = matching::of_binding(review, &policy.value["spec"], &binding.value["spec"]);
        if may_apply(review, matched, &policy.value["spec"])? {
            warn("mutating policy", name, MUTATING.may);
        }
    }
    Ok(warnings)
}

/// `conditioned` has the `matchConditions`.
fn may_apply(review: &Review, matched: Option<Match>, conditioned: &Value) -> Result<bool> {
    let Some(matched) = matched else { return Ok(false) };
    if conditioned["matchConditions"].is_null() || !conditioned["paramKind"].is_null() {
        return Ok(true);
    }
    let seen = review.seen_in(matched.api_version)?;
    let conditions = matching::conditions(review, conditioned, &seen.scope(&Value::Null));
    Ok(!matches!(conditions, Conditions::Unmet))
}
