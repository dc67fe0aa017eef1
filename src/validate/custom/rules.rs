//! A CRD's CEL rules, tried on each value that they stand over.

use std::ops::ControlFlow;

use super::RATCHETS;
use super::node::Node;
use crate::data::value::{Value, items, or_null, size, text};
use crate::diagnostic::{RefusalCode, WarningCode};
use crate::validate::evaluate::{Failure, Scope};
use crate::validate::findings::{as_code, as_prose};
use crate::validate::syntax::field_path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    All,
    /// Only those that freeze what the update changes.
    Freezing,
}

pub struct Rules {
    pub selection: Selection,
    /// Nothing in the object is hidden, so a message may be made from it.
    pub may_quote: bool,
    /// The old object is in another API version, which only a webhook can convert.
    pub is_old_unconverted: bool,
}

impl Rules {
    /// Breaks off once the object's allowance is used up.
    pub fn check(&self, node: Node) -> ControlFlow<()> {
        let is_edited = || node.old.is_some_and(|old| old != node.at.value());
        if !node.at.is_set() || self.selection == Selection::Freezing && !is_edited() {
            return ControlFlow::Continue(());
        }
        for rule in items(&node.schema["x-kubernetes-validations"]) {
            self.try_rule(Rule::new(rule, node));
            if node.at.evaluator().is_spent() {
                let predicate = "uses up the limit on cost, so the CRD's later rules are not tried";
                node.at.warn(WarningCode::NotChecked, predicate);
                return ControlFlow::Break(());
            }
        }
        let mut flow = ControlFlow::Continue(());
        node.for_each_part(|part| {
            if flow.is_continue() {
                flow = self.check(part);
            }
        });
        flow
    }

    fn try_rule(&self, rule: Rule) {
        let at = rule.node.at;
        let not_checked = |predicate: &str| {
            let source = as_code(rule.source);
            at.warn(
                WarningCode::NotChecked,
                format!("has the rule {source}, which is not checked since it {predicate}"),
            );
        };
        if rule.is_transition && self.is_old_unconverted {
            return not_checked("reads the old object, which only a webhook can convert");
        }
        let lacks_old = rule.is_transition && rule.old().is_null() && !rule.is_old_optional;
        if rule.source.trim().is_empty() || lacks_old {
            return;
        }
        let frozen = rule.changed_frozen_field();
        if self.selection == Selection::Freezing && frozen.is_none() {
            return;
        }
        match at.evaluator().test(rule.source, &rule.scope()) {
            Ok(true) => {}
            Ok(false) if rule.node.is_ratcheted && !rule.is_transition => {}
            Ok(false) => self.refuse(rule, frozen),
            // An error is never ratcheted.
            Err(Failure::Error(fault)) => {
                let (cause, message) = (fault.clause(self.may_quote), rule.fixed_message());
                let message =
                    format!("A rule of the CRD ends in an error, since {cause}: {message}");
                at.refuse(RefusalCode::RuleFailed, message);
            }
            Err(Failure::Undecided(doubt)) => not_checked(doubt.predicate()),
        }
    }

    /// `frozen` leads to the field that the rule keeps from changing, if it is such a rule.
    fn refuse(&self, rule: Rule, frozen: Option<Vec<String>>) {
        let at = rule.node.at;
        let expression = rule.settings["messageExpression"].as_str().filter(|_| self.may_quote);
        // The server gives a message the old value itself, also where the rule gets an optional.
        let scope = || Rule { is_old_optional: false, ..rule }.scope();
        let computed = expression.and_then(|source| at.evaluator().message(source, &scope()));
        let message = computed.unwrap_or_else(|| rule.fixed_message());
        let (reason, start) = match frozen {
            Some(_) => (RefusalCode::Immutable, "A rule of the CRD keeps this from changing"),
            None => (RefusalCode::RuleFailed, "A rule of the CRD fails"),
        };
        let named = rule.settings["fieldPath"].as_str().and_then(field_path::parse);
        let names = named.or(frozen).unwrap_or_default();
        at.below(&names).refuse(reason, format!("{start}: {message}"));
    }
}

/// One rule at one place.
#[derive(Clone, Copy)]
struct Rule<'a> {
    node: Node<'a>,
    source: &'a str,
    /// Its entry in `x-kubernetes-validations`.
    settings: &'a Value,
    /// It reads `oldSelf`.
    is_transition: bool,
    is_old_optional: bool,
}

impl<'a> Rule<'a> {
    fn new(settings: &'a Value, node: Node<'a>) -> Self {
        let source = text(&settings["rule"]);
        let is_transition = node.at.evaluator().reads_old_self(source);
        let is_old_optional = settings["optionalOldSelf"] == true && node.at.minor() >= RATCHETS;
        Self { node, source, settings, is_transition, is_old_optional }
    }

    fn old(self) -> &'a Value {
        or_null(self.node.old)
    }

    fn scope(self) -> Scope<'a> {
        let mut scope = Scope::new();
        scope.set("self", self.node.at.value(), self.node.schema);
        if self.is_old_optional {
            scope.set_optional("oldSelf", self.old());
        } else if !self.old().is_null() {
            scope.set("oldSelf", self.old(), self.node.schema);
        }
        scope
    }

    /// The way from here to the first field that this rule freezes and the update changes.
    fn changed_frozen_field(self) -> Option<Vec<String>> {
        let old = self.node.old.filter(|_| self.is_transition)?;
        let is_changed = |names: &Vec<String>| {
            let [new, old] = [self.node.at.value(), old]
                .map(|it| names.iter().fold(it, |value, name| &value[name]));
            self.node.at.evaluator().spend(size(new) / 8).is_ok() && new != old
        };
        self.node.at.evaluator().frozen_by(self.source).into_iter().find(is_changed)
    }

    fn fixed_message(self) -> String {
        match text(&self.settings["message"]).trim() {
            "" => as_code(self.source),
            message => as_prose(message),
        }
    }
}
