//! A CRD's CEL rules, tried on each value that they stand over.

use super::RATCHETS;
use super::node::Node;
use crate::data::value::{Value, items, or_null, text};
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
}

impl Rules {
    /// Tells whether the object's allowance has lasted.
    pub fn check(&self, node: Node) -> bool {
        let is_edited = node.old.is_some_and(|old| old != node.at.value());
        if !node.at.is_set() || self.selection == Selection::Freezing && !is_edited {
            return true;
        }
        for rule in items(&node.schema["x-kubernetes-validations"]) {
            self.try_rule(Rule::new(rule, node));
            if node.at.evaluator().is_spent() {
                let predicate = "uses up the limit on cost, so the CRD's later rules are not tried";
                node.at.warn(WarningCode::NotChecked, predicate);
                return false;
            }
        }
        let mut has_lasted = true;
        node.for_each_part(|part| has_lasted = has_lasted && self.check(part));
        has_lasted
    }

    fn try_rule(&self, rule: Rule) {
        let (at, old) = (rule.node.at, or_null(rule.node.old));
        let is_selected = self.selection == Selection::All || rule.is_transition;
        let lacks_old = rule.is_transition && old.is_null() && !rule.is_old_optional;
        if rule.source.trim().is_empty() || !is_selected || lacks_old {
            return;
        }
        match rule.test(at.value(), old) {
            Ok(true) => {}
            Ok(false) if rule.freezes() => self.refuse(rule, RefusalCode::Immutable),
            _ if self.selection == Selection::Freezing => {}
            Ok(false) if rule.node.is_ratcheted && !rule.is_transition => {}
            Ok(false) => self.refuse(rule, RefusalCode::RuleFailed),
            // An error is never ratcheted.
            Err(Failure::Error(fault)) => {
                let (cause, message) = (fault.clause(self.may_quote), rule.fixed_message());
                let message =
                    format!("A rule of the CRD ends in an error, since {cause}: {message}");
                at.refuse(RefusalCode::RuleFailed, message);
            }
            Err(Failure::Undecided(doubt)) => {
                let (source, cause) = (as_code(rule.source), doubt.clause());
                let predicate =
                    format!("has the rule {source}, which is not checked since {cause}");
                at.warn(WarningCode::NotChecked, predicate);
            }
        }
    }

    fn refuse(&self, rule: Rule, reason: RefusalCode) {
        let at = rule.node.at;
        let expression = rule.settings["messageExpression"].as_str().filter(|_| self.may_quote);
        // The server gives a message the old value itself, also where the rule gets an optional.
        let scope =
            || Rule { is_old_optional: false, ..rule }.scope(at.value(), or_null(rule.node.old));
        let computed = expression.and_then(|source| at.evaluator().message(source, &scope()));
        let message = computed.unwrap_or_else(|| rule.fixed_message());
        let start = match reason {
            RefusalCode::Immutable => "A rule of the CRD keeps this from changing",
            _ => "A rule of the CRD fails",
        };
        let names = field_path::parse(text(&rule.settings["fieldPath"])).unwrap_or_default();
        at.refuse_below(&names, reason, format!("{start}: {message}"));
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

    fn scope(self, new: &'a Value, old: &'a Value) -> Scope<'a> {
        let mut scope = Scope::new();
        scope.set("self", new, self.node.schema);
        if self.is_old_optional {
            scope.set_optional("oldSelf", old, self.node.schema);
        } else if !old.is_null() {
            scope.set("oldSelf", old, self.node.schema);
        }
        scope
    }

    fn test(self, new: &'a Value, old: &'a Value) -> Result<bool, Failure> {
        let evaluator = self.node.at.evaluator();
        // A list is converted anew for each rule.
        evaluator.spend((items(new).len() + items(old).len()) / 4).map_err(Failure::Undecided)?;
        evaluator.test(self.source, &self.scope(new, old))
    }

    /// Of a rule that has failed: whether it takes either value, and bars the way back too. That is
    /// `self == oldSelf` in any wording, and not a rule such as `self >= oldSelf`.
    fn freezes(self) -> bool {
        let (new, old) = (self.node.at.value(), or_null(self.node.old));
        self.is_transition
            && !old.is_null()
            && self.test(old, new) == Ok(false)
            && self.test(old, old) == Ok(true)
            && self.test(new, new) == Ok(true)
    }

    fn fixed_message(self) -> String {
        match text(&self.settings["message"]).trim() {
            "" => as_code(self.source),
            message => as_prose(message),
        }
    }
}
