//! What roles and their bindings let someone do to the cluster.

use std::cell::Cell;

use foldhash::HashSet;

use super::{Gain, Holdings, told};
use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items, text};
use crate::diagnostic::Result;
use crate::redaction::Screened;

const WILDCARD: &str = "*";
const WILDCARD_FIELDS: [&str; 4] = ["verbs", "apiGroups", "resources", "nonResourceURLs"];
/// Comparing rules multiplies the lengths of their lists. Past this, a changed rule counts as new.
const MAX_COMPARISONS: usize = 1_000_000;

/// The rules of a role that have a wildcard. Only such a rule can cover a wildcard.
pub struct Rules<'a> {
    rules: Vec<Rule<'a>>,
    as_written: HashSet<&'a Value>,
    comparisons_left: Cell<usize>,
}

pub struct Rule<'a> {
    position: usize,
    fields: Screened<'a>,
}

/// One value from each list of a rule, with the name of that list.
type Grant<'a> = Vec<(&'static str, &'a str)>;

/// `*/scale` stands for that subresource of every resource.
fn is_wildcard(value: &str) -> bool {
    value == WILDCARD || value.starts_with("*/")
}

impl Rule<'_> {
    fn list(&self, field: &str) -> &[Value] {
        items(&self.fields.raw()[field])
    }

    fn has_wildcard_in(&self, field: &str) -> bool {
        self.list(field).iter().map(text).any(is_wildcard)
    }

    fn size(&self) -> usize {
        self.fields.fields().map(|(_, list)| items(list.raw()).len()).sum()
    }

    fn allows(&self, grant: &Grant) -> bool {
        let lists = |field, wanted: &str| self.list(field).iter().any(|value| *value == wanted);
        let is_for_any_name = self.list("resourceNames").is_empty();
        let has_name = grant.iter().any(|&(field, _)| field == "resourceNames");
        (is_for_any_name || has_name)
            && grant.iter().all(|&(field, wanted)| match field {
                "resourceNames" => is_for_any_name || lists(field, wanted),
                _ => lists(field, wanted) || lists(field, WILDCARD),
            })
    }
}

impl Rules<'_> {
    /// Whether these rules allow each grant with a wildcard that starts as `grant` does, and goes on
    /// with one value from each of `fields` of the new rule.
    fn allow_all<'n>(&self, new: &'n Rule, fields: &[&'static str], grant: &mut Grant<'n>) -> bool {
        let Some((&field, rest)) = fields.split_first() else {
            let has_wildcard = grant.iter().any(|&(_, value)| is_wildcard(value));
            let allows = |rule: &Rule| self.may_compare(rule.size()) && rule.allows(grant);
            return self.may_compare(1) && (!has_wildcard || self.rules.iter().any(allows));
        };
        if new.list(field).is_empty() {
            return self.allow_all(new, rest, grant);
        }
        new.list(field).iter().all(|value| {
            grant.push((field, text(value)));
            let is_allowed = self.allow_all(new, rest, grant);
            grant.pop();
            is_allowed
        })
    }

    fn may_compare(&self, values: usize) -> bool {
        self.comparisons_left.update(|left| left.saturating_sub(values));
        self.comparisons_left.get() > 0
    }
}

impl<'a> Holdings<'a> for Rules<'a> {
    type Privilege = Rule<'a>;

    fn of(role: Screened<'a>) -> Result<Self> {
        let all = role.field("rules").items().enumerate();
        let rules: Vec<Rule> = all
            .map(|(position, fields)| Rule { position, fields })
            .filter(|rule| WILDCARD_FIELDS.iter().any(|field| rule.has_wildcard_in(field)))
            .collect();
        let as_written = rules.iter().map(|rule| rule.fields.raw()).collect();
        Ok(Self { rules, as_written, comparisons_left: MAX_COMPARISONS.into() })
    }

    fn listed(&self) -> &[Rule<'a>] {
        &self.rules
    }

    fn covers(&self, rule: &Rule) -> bool {
        let lists = [&WILDCARD_FIELDS[..], &["resourceNames"]].concat();
        self.as_written.contains(rule.fields.raw()) || self.allow_all(rule, &lists, &mut Vec::new())
    }

    fn describe(rule: &Rule) -> Gain {
        budget::make_room(0);
        let wild: Vec<&str> =
            WILDCARD_FIELDS.into_iter().filter(|field| rule.has_wildcard_in(field)).collect();
        Gain {
            path: FieldPath(vec![Step::Field("rules".into()), Step::Index(rule.position)]),
            what: format!("grants a wildcard in {}", wild.join(" and ")),
        }
    }
}

/// The subjects of a binding to `cluster-admin`.
pub struct Administrators<'a> {
    subjects: Vec<Screened<'a>>,
    held: HashSet<&'a Value>,
}

impl<'a> Holdings<'a> for Administrators<'a> {
    type Privilege = Screened<'a>;

    fn of(binding: Screened<'a>) -> Result<Self> {
        let role = &binding.raw()["roleRef"];
        let is_admin = role["kind"] != "Role" && role["name"] == "cluster-admin";
        let subjects: Vec<_> = binding.field("subjects").items().filter(|_| is_admin).collect();
        Ok(Self { held: subjects.iter().map(|subject| subject.raw()).collect(), subjects })
    }

    fn listed(&self) -> &[Screened<'a>] {
        &self.subjects
    }

    fn covers(&self, subject: &Screened) -> bool {
        self.held.contains(subject.raw())
    }

    fn describe(subject: &Screened) -> Gain {
        budget::make_room(0);
        let mut name = String::from(told(subject.field("name")));
        if let Some(namespace) = subject.get("namespace") {
            name = format!("{}/{name}", told(namespace));
        }
        Gain {
            path: FieldPath::of_fields(&["subjects"]),
            what: format!("binds cluster-admin to the {} {name}", told(subject.field("kind"))),
        }
    }
}
