//! A request's `ignore` and `redact` rules, and which of them apply to an object.

mod first_format;
mod hide;
mod ignoring;
mod pointer;
mod restore;
mod rule;
mod secrets;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use hide::secrets_only;
pub use ignoring::Ignoring;
pub use restore::{restore, with_ignored_from};
pub use rule::{IgnoreRule, RedactRule};
pub use secrets::is_secret_kind;

use crate::apiserver::kinds::is_secret;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, size};
use crate::diagnostic::limits::{self, MAX_RULES, PathWork};
use crate::diagnostic::{Result, WarningCode};
use crate::kube::schema::Shape;
use crate::kube::{PathTree, Resource};
use crate::redaction::Redaction;
use crate::warning::Warning;
use hide::Hiding;
use pointer::RulePath;

/// The rules of one request. Each remembers whether it has been of use, on any thread.
#[derive(Default)]
pub struct Filters {
    ignore: Vec<Tracked<IgnoreRule>>,
    redact: Vec<Tracked<RedactRule>>,
    pub work: PathWork,
}

struct Tracked<Rule> {
    rule: Rule,
    has_selected: AtomicBool,
    /// One for each path. A misspelt path does nothing, so each has to find a value to count as used.
    has_found: Vec<AtomicBool>,
}

impl<Rule> Tracked<Rule> {
    fn new(paths: usize, rule: Rule) -> Self {
        let has_found = (0..paths).map(|_| false.into()).collect();
        Self { rule, has_selected: false.into(), has_found }
    }

    fn unfound<'a>(&'a self, paths: &'a [RulePath]) -> impl Iterator<Item = &'a RulePath> {
        let unfound = paths.iter().zip(&self.has_found).filter(|(_, found)| !found.load(Relaxed));
        unfound.map(|(path, _)| path)
    }
}

/// One resource, with the objects at hand that are versions of it.
#[derive(Clone, Copy)]
pub struct Filtered<'a, 's> {
    pub resource: &'a Resource,
    pub versions: &'a [&'a Value],
    pub shape: Shape<'s>,
}

impl Filtered<'_, '_> {
    fn note_if_found(self, path: &FieldPath, has_found: &AtomicBool) {
        if !has_found.load(Relaxed)
            && self.versions.iter().any(|object| path.is_in(object, self.shape))
        {
            has_found.store(true, Relaxed);
        }
    }

    /// A path into a Secret's `data` for one into its `stringData`, and the other way round.
    fn twin_of(self, path: &FieldPath) -> Option<FieldPath> {
        let (first, inside) = path.0.split_first().filter(|_| is_secret(self.resource))?;
        let twin = match first {
            Step::Field(name) if name == "data" => "stringData",
            Step::Field(name) if name == "stringData" => "data",
            _ => return None,
        };
        Some(FieldPath([&[Step::Field(twin.into())], inside].concat()))
    }
}

impl Filters {
    pub fn new(ignore: Vec<IgnoreRule>, redact: Vec<RedactRule>) -> Result<Self> {
        let mut filters = Self::default();
        let mut entries = 0;
        for (index, rule) in ignore.into_iter().enumerate() {
            rule.check(index)?;
            entries += rule.entries();
            filters.ignore.push(Tracked::new(rule.paths().len(), rule));
        }
        for (index, rule) in redact.into_iter().enumerate() {
            rule.check(index)?;
            entries += rule.entries();
            filters.redact.push(Tracked::new(rule.paths.len(), rule));
        }
        limits::check(entries, "rules and entries in them", MAX_RULES)?;
        Ok(filters)
    }

    /// `target` is None outside a fleet.
    pub fn ignoring(&self, object: Filtered, target: Option<&str>) -> Result<Ignoring<'_>> {
        self.work.spend(self.ignore.len(), || 1)?;
        let selects =
            |tracked: &&Tracked<IgnoreRule>| tracked.rule.selects(object.resource, target);
        let selecting: Vec<_> = self.ignore.iter().filter(selects).collect();
        self.spend_on(selecting.iter().map(|tracked| tracked.has_found.len()).sum(), object)?;
        let mut ignoring = Ignoring::default();
        for Tracked { rule, has_selected, has_found } in selecting {
            has_selected.store(true, Relaxed);
            ignoring.whole_object |= rule.paths.is_none() && rule.managers.is_none();
            ignoring.managers.extend(rule.managers.iter().flatten().map(String::as_str));
            for (written, has_found) in rule.paths().iter().zip(has_found) {
                let path = written.for_objects(object.versions);
                // By the time it is compared, a Secret's stringData is in its data.
                let twin = object.twin_of(&path).map(Cow::Owned);
                for path in twin.into_iter().chain([path]) {
                    object.note_if_found(&path, has_found);
                    ignoring.paths.push(path);
                }
            }
        }
        Ok(ignoring)
    }

    /// The positions of the `ignore` rules that have this one among their `targets`.
    pub fn rules_naming(&self, target: &str) -> Vec<usize> {
        let positions = 0..self.ignore.len();
        positions.filter(|&position| self.ignore[position].rule.names_target(target)).collect()
    }

    pub fn redaction<'s>(&self, object: Filtered<'_, 's>) -> Result<Redaction<'s>> {
        self.hiding(object, secrets::places)
    }

    pub fn redacted_kinds(&self) -> impl Iterator<Item = &str> {
        self.redact.iter().filter_map(|tracked| tracked.rule.kind.as_deref())
    }

    /// What a snapshot leaves out of the object.
    pub fn withholding<'s>(&self, object: Filtered<'_, 's>) -> Result<Redaction<'s>> {
        self.hiding(object, secrets::places_to_withhold)
    }

    fn hiding<'s>(
        &self,
        object: Filtered<'_, 's>,
        find_secrets: fn(&Value) -> PathTree,
    ) -> Result<Redaction<'s>> {
        let Filtered { resource, versions, shape } = object;
        self.work.spend(self.redact.len(), || 1)?;
        let selects = |tracked: &&Tracked<RedactRule>| tracked.rule.selects(resource);
        let selecting: Vec<_> = self.redact.iter().filter(selects).collect();
        self.spend_on(selecting.iter().map(|tracked| tracked.has_found.len()).sum(), object)?;
        let mut paths = Vec::new();
        for Tracked { rule, has_found, .. } in selecting {
            for (written, has_found) in rule.paths.iter().zip(has_found) {
                let path = written.for_objects(versions);
                object.note_if_found(&path, has_found);
                paths.push(path);
            }
        }
        Ok(Hiding { resource, paths: &paths, find_secrets }.redaction(versions, shape))
    }

    pub fn redaction_in_first_format<'s>(&self, object: Filtered<'_, 's>) -> Redaction<'s> {
        let rules = self.redact.iter().map(|tracked| &tracked.rule);
        first_format::redaction(rules, object.resource, object.shape)
    }

    fn spend_on(&self, paths: usize, object: Filtered) -> Result<()> {
        self.work.spend(paths, || object.versions.iter().copied().map(size).sum())
    }

    /// Call it after every object has been seen.
    pub fn unused(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (index, tracked) in self.ignore.iter().enumerate() {
            if !tracked.has_selected.load(Relaxed) {
                let message = format!("The rule ignore[{index}] selects no object.");
                warnings.push(Warning::new(WarningCode::UnusedIgnore, message));
                continue;
            }
            for path in tracked.unfound(tracked.rule.paths()) {
                let message = format!(
                    "This path of the rule ignore[{index}] matches nothing in the objects that it selects."
                );
                warnings.push(Warning::new(WarningCode::UnusedIgnore, message).at(path));
            }
        }
        for (index, tracked) in self.redact.iter().enumerate() {
            for path in tracked.unfound(&tracked.rule.paths) {
                let message = format!("This path of the rule redact[{index}] hides no value.");
                warnings.push(Warning::new(WarningCode::UnusedRedact, message).at(path));
            }
        }
        warnings
    }
}
