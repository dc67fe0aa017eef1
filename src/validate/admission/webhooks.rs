//! What may change or refuse a request in ways that cannot be known: webhooks and mutating policies.

use super::context::{ADMISSION_GROUP, Standing};
use super::matching::{self, Conditions};
use super::review::Review;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{Result, WarningCode};
use crate::validate::findings::as_code;
use crate::warning::Warning;

const CONFIGURATIONS: [(&str, &str); 2] = [
    ("MutatingWebhookConfiguration", "change or refuse"),
    ("ValidatingWebhookConfiguration", "refuse"),
];

pub fn warnings(review: &Review) -> Result<Vec<Warning>> {
    let (context, resource) = (review.candidate.context, review.candidate.resource);
    let mut warnings = Vec::new();
    // The server keeps admission's own settings away from them.
    if resource.is(ADMISSION_GROUP, &resource.kind) || !review.heeds(Standing::Settled) {
        return Ok(warnings);
    }
    let mut warn = |subject: String, may: &str| {
        let message = format!("{subject} is asked about this, and may {may} it.");
        warnings.push(Warning::new(WarningCode::NotChecked, message));
    };
    for (kind, may) in CONFIGURATIONS {
        for configuration in context.all(ADMISSION_GROUP, kind) {
            for webhook in items(&configuration.value["webhooks"]) {
                if may_apply(review, webhook, items(&webhook["rules"]), webhook)? {
                    warn(format!("The webhook {}", as_code(text(&webhook["name"]))), may);
                }
            }
        }
    }
    for binding in context.all(ADMISSION_GROUP, "MutatingAdmissionPolicyBinding") {
        let (name, narrowing) =
            (text(&binding.value["spec"]["policyName"]), &binding.value["spec"]["matchResources"]);
        let Some(policy) = context.policy("MutatingAdmissionPolicy", name) else { continue };
        let (spec, criteria) = (&policy.value["spec"], &policy.value["spec"]["matchConstraints"]);
        if matching::find(review, narrowing, items(&narrowing["resourceRules"]))?.is_some()
            && may_apply(review, criteria, items(&criteria["resourceRules"]), spec)?
        {
            warn(format!("The mutating policy {}", as_code(name)), "change or refuse");
        }
    }
    Ok(warnings)
}

/// `conditioned` has the `matchConditions`.
fn may_apply(
    review: &Review,
    criteria: &Value,
    rules: &[Value],
    conditioned: &Value,
) -> Result<bool> {
    let Some(matched) = matching::find(review, criteria, rules)?.filter(|_| !rules.is_empty())
    else {
        return Ok(false);
    };
    if conditioned["matchConditions"].is_null() || !conditioned["paramKind"].is_null() {
        return Ok(true);
    }
    let seen = review.seen_in(matched.api_version)?;
    let conditions = matching::conditions(review, conditioned, &seen.scope(&Value::Null));
    Ok(!matches!(conditions, Conditions::Unmet))
}
