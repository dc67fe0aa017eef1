//! The CEL rules in a CRD's schema, as far as the server checks them before there is any object.

use super::schema::Place;
use crate::validate::at::At;
use crate::validate::expression::{self, MESSAGE, Sort, Variable, Wanted, is_hidden};
use crate::validate::rule::Rule::*;
use crate::validate::syntax::field_path;

const REASONS: &[&str] =
    &["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

pub fn check(schema: At, place: Place) {
    let rules = schema.field("x-kubernetes-validations");
    if rules.is_set() && is_hidden(schema.value()) {
        rules.forbid("for a value that has no `type`, or whose items have none");
    }
    for rule in rules.items() {
        wording(rule);
        field_path(rule.field("fieldPath"), schema);
        expressions(rule, schema, place);
    }
}

fn wording(rule: At) {
    rule.field("reason").check(&[OneOf(REASONS)]);
    rule.field("message").check(&[Is(MESSAGE)]);
    if rule.field("rule").text().trim().contains(['\n', '\r']) {
        rule.field("message").require("when `rule` has several lines");
    }
}

fn field_path(path: At, schema: At) {
    let names = field_path::parse(path.text());
    if path.text().contains(['\n', '\r'])
        || names.and_then(|names| field_path::follow(schema.value(), &names)).is_none()
    {
        path.invalid("must lead to a field below this schema, in the form `.a.b` or `.a['b']`");
    }
}

fn expressions(rule: At, schema: At, place: Place) {
    let own =
        if place.is_root { Sort::of_resource(schema.value()) } else { Sort::of(schema.value()) };
    let optional = rule.field("optionalOldSelf");
    let old = if optional.is_true() { Sort::Unknown } else { own };
    let variables = [Variable { name: "self", sort: own }, Variable { name: "oldSelf", sort: old }];
    if rule.has("messageExpression") {
        expression::require(rule.field("messageExpression"), &variables, Wanted::Text);
    }
    let Some(used) = expression::require(rule.field("rule"), &variables, Wanted::Bool) else {
        return;
    };
    if !used.contains(&"oldSelf") {
        // Before 1.30, a feature gate drops the field.
        if rule.minor() >= 30 {
            optional.forbid("unless `rule` uses `oldSelf`");
        }
    } else if place.is_in_unkeyed_list {
        let demand = "cannot use `oldSelf` inside a list whose `x-kubernetes-list-type` is not map";
        rule.field("rule").invalid(demand);
    }
}
