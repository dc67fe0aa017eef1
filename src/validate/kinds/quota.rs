//! ResourceQuotas and LimitRanges.

use super::resources::{self, *};
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const SCOPE: &[Rule] = &[Before(33, &[OneOf(SCOPES.split_at(SCOPES.len() - 1).0)]), OneOf(SCOPES)];
/// The newest is last.
const SCOPES: &[&str] = &[
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "PriorityClass",
    "CrossNamespacePodAffinity",
    "VolumeAttributesClass",
];

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.ResourceQuota", DNS_SUBDOMAIN),
    Type::named("core.v1.ResourceQuotaSpec")
        .fields(&[
            ("hard", &[With(|hard| resources::resource_list(hard, QUOTA_RESOURCE))]),
            ("scopes", &[Each(SCOPE)]),
        ])
        .and(quota),
    Type::named("core.v1.ScopedResourceSelectorRequirement")
        .fields(&[
            ("operator", &[Required, OneOf(&["In", "NotIn", "Exists", "DoesNotExist"])]),
            ("scopeName", SCOPE),
        ])
        .and(scope_requirement),
    Type::kind("core.v1.LimitRange", DNS_SUBDOMAIN),
    Type::named("core.v1.LimitRangeSpec").fields(&[("limits", &[UniqueBy("type")])]),
    Type::named("core.v1.LimitRangeItem").fields(&[("type", &[Required, Is(LIMITED)])]).and(limit),
];

const LIMITED: Syntax = Syntax {
    test: |text| {
        let is_standard = matches!(text, "Container" | "Pod" | "PersistentVolumeClaim");
        is_standard || (text.contains('/') && is_qualified_name(text))
    },
    demand: "must be Container, Pod, PersistentVolumeClaim, or a name with a domain",
};

fn quota(spec: At) {
    let expressions = spec.path("scopeSelector.matchExpressions").items();
    scopes(spec.field("scopes").items(), spec.field("hard"));
    scopes(expressions.map(|expression| expression.field("scopeName")), spec.field("hard"));
}

fn scopes<'a>(scopes: impl Iterator<Item = At<'a>> + Clone, hard: At) {
    let find = |name| scopes.clone().find(|scope| scope.is(name));
    for [one, opposite] in [["BestEffort", "NotBestEffort"], ["Terminating", "NotTerminating"]] {
        if let (Some(_), Some(scope)) = (find(one), find(opposite)) {
            scope.invalid(format!("is not allowed together with {one}"));
        }
    }
    for scope in SCOPES.iter().filter_map(|name| find(name)) {
        let mut limited =
            hard.entries().map(|(name, _)| name).filter(|it| is_standard_in_quota(it));
        if !limited.all(|resource| can_count(scope.text(), resource)) {
            scope
                .invalid("is not allowed with a resource in `hard` that this scope does not count");
        }
    }
}

fn can_count(scope: &str, resource: &str) -> bool {
    match scope {
        "BestEffort" => resource == "pods",
        "VolumeAttributesClass" => {
            matches!(resource, "persistentvolumeclaims" | "requests.storage")
        }
        _ => resource == "pods" || COMPUTE.contains(&resource),
    }
}

fn scope_requirement(requirement: At) {
    let operator = requirement.field("operator");
    let has_classes = requirement.field("scopeName").text().ends_with("Class");
    if !has_classes && !operator.is("Exists") {
        return operator.invalid("must be Exists for this scope");
    }
    let takes_values = operator.is("In") || operator.is("NotIn");
    requirement.field("values").set_exactly_when(takes_values, "`operator` is In or NotIn");
}

fn limit(limit: At) {
    /// No value may be more than one in a later list.
    const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
    let kind = limit.field("type");
    let names =
        if kind.is("Pod") || kind.is("Container") { CONTAINER_RESOURCE } else { ANY_RESOURCE };
    for list in RISING.into_iter().chain(["maxLimitRequestRatio"]) {
        limit.field(list).check(&[Keys(names)]);
    }
    if kind.is("Pod") {
        limit.field("default").forbid("when `type` is Pod");
        limit.field("defaultRequest").forbid("when `type` is Pod");
    }
    if kind.is("PersistentVolumeClaim") && !limit.field("min").has("storage") {
        limit.path("max.storage").require("for claims, unless `min` has it");
    }
    for (position, lower) in RISING.into_iter().enumerate() {
        for (resource, quantity) in limit.field(lower).entries() {
            let mut later = RISING.into_iter().skip(position + 1);
            if let Some(upper) = later.find(|it| exceeds(quantity, limit.field(it).field(resource)))
            {
                quantity.invalid(format!("cannot be more in `{lower}` than in `{upper}`"));
            }
        }
    }
    for (resource, request) in limit.field("defaultRequest").entries() {
        if !can_be_overcommitted(resource)
            && exceeds(limit.field("default").field(resource), request)
        {
            request
                .invalid("must equal its `default`, since this resource cannot be overcommitted");
        }
    }
    ratios(limit);
}

fn ratios(limit: At) {
    for (resource, ratio) in limit.field("maxLimitRequestRatio").entries() {
        let Some(amount) = ratio.amount() else { continue };
        let bound = |list| limit.field(list).field(resource).amount().map(|it| it as f64);
        if amount < UNIT {
            ratio.invalid("must be at least 1");
        } else if let (Some(min), Some(max)) = (bound("min"), bound("max"))
            && amount as f64 / UNIT as f64 > max / min
        {
            ratio.invalid("cannot be more than `max` divided by `min`");
        }
    }
}
