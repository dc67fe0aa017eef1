//! Which requests a webhook, a policy or a binding applies to.

use foldhash::HashSet;

use super::wildcard_alone;
use crate::validate::at::At;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::named("admissionregistration.v1.MatchResources").fields(MATCHING),
    Type::named("admissionregistration.v1.RuleWithOperations").fields(RULE),
    Type::named("admissionregistration.v1.NamedRuleWithOperations").fields(RULE).and(|rule| {
        rule.field("resourceNames").check(&[Unique, Each(&[Is(PATH_SEGMENT)])]);
    }),
    Type::named("admissionregistration.v1.MatchCondition")
        .fields(&[("name", &[Required, Is(QUALIFIED_NAME)])]),
];

pub(super) const FAILURE_POLICY: &[Rule] = &[OneOf(&["Fail", "Ignore"])];
pub(super) const CONDITIONS: &[Rule] = &[MaxItems(64), UniqueBy("name")];

pub(super) const MATCHING: &[(&str, &[Rule])] = &[
    ("matchPolicy", &[OneOf(&["Exact", "Equivalent"])]),
    ("namespaceSelector", &[SELECTOR]),
    ("objectSelector", &[SELECTOR]),
];

const OPERATIONS: &[&str] = &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"];

const RULE: &[(&str, &[Rule])] = &[
    ("operations", &[Required, With(wildcard_alone), Each(&[OneOf(OPERATIONS)])]),
    ("apiGroups", &[Required, With(wildcard_alone)]),
    ("apiVersions", &[Required, With(wildcard_alone), Each(&[Required])]),
    ("resources", &[Required, Each(&[Required]), With(resources_do_not_overlap)]),
    ("scope", &[OneOf(&["Cluster", "Namespaced", "*"])]),
];

/// The server sees only some overlaps, and which ones depends on the order.
fn resources_do_not_overlap(resources: At) {
    let mut with_any_subresource = HashSet::default();
    let mut of_any_resource = HashSet::default();
    for item in resources.items() {
        let Some((resource, subresource)) = item.text().split_once('/') else { continue };
        if with_any_subresource.contains(resource) || of_any_resource.contains(subresource) {
            item.invalid("is already covered by an earlier item with `*`");
        }
        if subresource == "*" {
            with_any_subresource.insert(resource);
        }
        if resource == "*" {
            of_any_resource.insert(subresource);
        }
    }
    let has = |wanted| resources.items().any(|item| item.is(wanted));
    if resources.len() > 1 && has("*/*") {
        resources.invalid("cannot hold anything else beside `*/*`");
    }
    let whole = resources.items().filter(|item| !item.is_empty() && !item.text().contains('/'));
    if has("*") && whole.last().is_some_and(|last| !last.is("*")) {
        resources.invalid("can hold only subresources beside `*`");
    }
}
