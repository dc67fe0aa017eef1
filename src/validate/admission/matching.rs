//! Whether a policy, a binding or a webhook applies to a request.

use super::review::Review;
use super::seen::version_of;
use crate::budget;
use crate::data::value::{Value, items, json, text};
use crate::kube::group_of;
use crate::validate::evaluate::{Doubt, Failure, Fault, Scope};
use crate::validate::metadata::selects;

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub struct Match<'a> {
    /// The version in which it wants the object.
    pub api_version: &'a str,
    /// Why it may not apply after all.
    pub doubt: Option<Doubt>,
}

/// A policy and its binding both have to match. Each is given by its `spec`.
pub fn of_binding<'a>(review: &Review<'a>, policy: &Value, binding: &Value) -> Option<Match<'a>> {
    let (criteria, narrowing) = (&policy["matchConstraints"], &binding["matchResources"]);
    let rules = Some(items(&criteria["resourceRules"])).filter(|rules| !rules.is_empty())?;
    let matched = find(review, criteria, rules)?;
    let narrowed = find(review, narrowing, items(&narrowing["resourceRules"]))?;
    Some(Match { doubt: matched.doubt.or(narrowed.doubt), ..matched })
}

/// `criteria` has the selectors and `matchPolicy`. No rules at all match everything.
pub fn find<'a>(review: &Review<'a>, criteria: &Value, rules: &[Value]) -> Option<Match<'a>> {
    let exclusions = items(&criteria["excludeResourceRules"]);
    let is_exact = criteria["matchPolicy"] == "Exact";
    let api_version = match rules {
        [] => Some(review.candidate.resource.api_version.as_str()),
        _ => matching_version(review, rules, is_exact),
    };
    let api_version = api_version?;
    if matching_version(review, exclusions, is_exact).is_some() || !selects_object(review, criteria)
    {
        return None;
    }
    match selects_namespace(review, &criteria["namespaceSelector"]) {
        Some(false) => None,
        Some(true) => Some(Match { api_version, doubt: None }),
        None => Some(Match { api_version, doubt: Some(Doubt::UnknownNamespace) }),
    }
}

/// The request's own version, or else another that the cluster serves the kind in.
fn matching_version<'a>(review: &Review<'a>, rules: &[Value], is_exact: bool) -> Option<&'a str> {
    let resource = review.candidate.resource;
    let mut rules = rules.iter().filter(|rule| matches_but_for_version(review, rule)).peekable();
    rules.peek()?;
    let is_listed = |api_version: &&str| {
        budget::make_room(0);
        rules.clone().any(|rule| lists(&rule["apiVersions"], version_of(api_version)))
    };
    let others =
        review.candidate.schemas.served_versions(resource).into_iter().filter(|_| !is_exact);
    [resource.api_version.as_str()].into_iter().chain(others).find(is_listed)
}

fn matches_but_for_version(review: &Review, rule: &Value) -> bool {
    budget::make_room(0);
    let resource = review.candidate.resource;
    let is_in_scope = match text(&rule["scope"]) {
        "Cluster" => review.candidate.namespace.is_empty(),
        "Namespaced" => !review.candidate.namespace.is_empty(),
        _ => true,
    };
    // `pods/*` is for Pods themselves too.
    let is_ours = |pattern: &Value| {
        let plural = text(pattern).strip_suffix("/*").unwrap_or(text(pattern));
        plural == "*" || plural == review.candidate.plural()
    };
    let names = items(&rule["resourceNames"]);
    is_in_scope
        && lists(&rule["operations"], review.operation.name())
        && lists(&rule["apiGroups"], group_of(&resource.api_version))
        && items(&rule["resources"]).iter().any(is_ours)
        && (names.is_empty() || names.iter().any(|name| *name == *resource.name))
}

fn lists(list: &Value, wanted: &str) -> bool {
    items(list).iter().any(|item| item == "*" || item == wanted)
}

/// Taking a label away does not escape a policy, since the old object counts too.
fn selects_object(review: &Review, criteria: &Value) -> bool {
    let mut objects =
        [review.candidate.stored, review.old()].into_iter().filter(|it| !it.is_null());
    objects.any(|object| selects(&criteria["objectSelector"], &object["metadata"]["labels"]))
}

/// None if that turns on labels that are not known.
fn selects_namespace(review: &Review, selector: &Value) -> Option<bool> {
    let candidate = review.candidate;
    if selector.as_object().is_none_or(|selector| selector.is_empty()) {
        return Some(true);
    }
    if candidate.resource.is("", "Namespace") {
        return Some(selects(selector, &candidate.stored["metadata"]["labels"]));
    }
    match (candidate.namespace, review.namespace()) {
        ("", _) => Some(true),
        (name, Some(known)) if !known.has_placeholders => {
            let mut labels = known.value["metadata"]["labels"].clone();
            labels[NAME_LABEL] = name.into();
            Some(selects(selector, &labels))
        }
        (name, _) => selects_by_name(selector, name),
    }
}

/// Every Namespace has a label with its name.
fn selects_by_name(selector: &Value, name: &str) -> Option<bool> {
    let expressions = items(&selector["matchExpressions"]);
    let on_name: Vec<Value> =
        expressions.iter().filter(|it| it["key"] == NAME_LABEL).cloned().collect();
    let wanted_name = selector["matchLabels"].get(NAME_LABEL);
    let wanted_labels = selector["matchLabels"].as_object().map_or(0, |labels| labels.len());
    let is_only_on_name =
        on_name.len() == expressions.len() && wanted_labels == usize::from(wanted_name.is_some());

    let mut narrowed = Value::Null;
    narrowed["matchExpressions"] = on_name.into();
    if wanted_name.is_some_and(|it| it != name) || !selects(&narrowed, &json!({NAME_LABEL: name})) {
        return Some(false);
    }
    is_only_on_name.then_some(true)
}

pub enum Conditions {
    Met,
    Unmet,
    /// None is false, but one ends in an error.
    Broken(Fault),
    Undecided(Doubt),
}

/// `holder` has the `matchConditions`.
pub fn conditions(review: &Review, holder: &Value, scope: &Scope) -> Conditions {
    let mut so_far = Conditions::Met;
    for condition in items(&holder["matchConditions"]) {
        match (review.evaluator.test(text(&condition["expression"]), scope), &so_far) {
            (Ok(false), _) => return Conditions::Unmet,
            (Err(Failure::Undecided(doubt)), _) => so_far = Conditions::Undecided(doubt),
            (Err(Failure::Error(fault)), Conditions::Met) => so_far = Conditions::Broken(fault),
            _ => {}
        }
    }
    so_far
}
