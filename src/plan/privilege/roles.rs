//! What roles and their bindings let someone do to the cluster.

use std::cell::Cell;

use foldhash::HashSet;

use super::{Finding, Holdings, told};
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items, text};
use crate::diagnostic::Result;
use crate::kube::{Identity, Resource};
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

/// `*/scale` stands for that subresource of every resource, and `/debug/*` for every URL below it.
fn is_wildcard(value: &str) -> bool {
    value.starts_with("*/") || value.ends_with(WILDCARD)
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
                "nonResourceURLs" => self.list(field).iter().map(text).any(|url| {
                    url.strip_suffix(WILDCARD)
                        .map_or(url == wanted, |start| wanted.starts_with(start))
                }),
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

    fn of(role: Screened<'a>, _: &'a Resource) -> Result<Self> {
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

    fn describe(rule: &Rule) -> Finding {
        let wild: Vec<&str> =
            WILDCARD_FIELDS.into_iter().filter(|field| rule.has_wildcard_in(field)).collect();
        let lists = ["resources", "nonResourceURLs"].map(|field| rule.fields.field(field));
        let objects: Vec<&str> = lists.into_iter().flat_map(Screened::items).map(told).collect();
        Finding {
            path: FieldPath(vec![Step::Field("rules".into()), Step::Index(rule.position)]),
            opening: "grants a wildcard in",
            detail: format!("{}, on {}", wild.join(" and "), objects.join(", ")),
        }
    }
}

/// The subjects of a binding to `cluster-admin`.
pub struct Administrators<'a> {
    subjects: Vec<Administrator<'a>>,
    held: HashSet<Identity<'a>>,
}

pub struct Administrator<'a> {
    identity: Identity<'a>,
    fields: Screened<'a>,
}

impl<'a> Administrator<'a> {
    /// A service account that names no namespace is in its binding's.
    fn new(fields: Screened<'a>, binding: &'a Resource) -> Self {
        let subject = fields.raw();
        let namespace = subject["namespace"].as_str().unwrap_or(binding.identity().namespace);
        let (kind, name) = (text(&subject["kind"]), text(&subject["name"]));
        let namespace = if kind == "ServiceAccount" { namespace } else { "" };
        Self { identity: Identity { group: "", kind, namespace, name }, fields }
    }
}

impl<'a> Holdings<'a> for Administrators<'a> {
    type Privilege = Administrator<'a>;

    fn of(binding: Screened<'a>, resource: &'a Resource) -> Result<Self> {
        let role = &binding.raw()["roleRef"];
        let is_admin = role["kind"] != "Role" && role["name"] == "cluster-admin";
        let subjects = binding.field("subjects").items().filter(|_| is_admin);
        let subjects: Vec<_> =
            subjects.map(|fields| Administrator::new(fields, resource)).collect();
        Ok(Self { held: subjects.iter().map(|subject| subject.identity).collect(), subjects })
    }

    fn listed(&self) -> &[Administrator<'a>] {
        &self.subjects
    }

    fn covers(&self, subject: &Administrator<'a>) -> bool {
        self.held.contains(&subject.identity)
    }

    fn describe(Administrator { fields, .. }: &Administrator) -> Finding {
        let mut name = String::from(told(fields.field("name")));
        if let Some(namespace) = fields.get("namespace") {
            name = format!("{}/{name}", told(namespace));
        }
        Finding {
            path: FieldPath::of_fields(&["subjects"]),
            opening: "binds cluster-admin to",
            detail: format!("the {} {name}", told(fields.field("kind"))),
        }
    }
}
