//! A request's `ignore` and `redact` rules, and which of them apply to an object.

mod object;
mod restore;
mod rule;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use object::ObjectFilters;
pub use restore::{restore, with_ignored_from};
pub use rule::{IgnoreRule, RedactRule};

use crate::data::value::{Value, size};
use crate::diagnostic::limits::{self, MAX_RULES, PathWork};
use crate::diagnostic::{Result, WarningCode};
use crate::kube::Resource;
use crate::kube::schema::Shape;
use crate::warning::Warning;

/// The rules of one request. Each remembers whether it has been of use, on any thread.
pub struct Filters {
    ignore: Vec<TrackedIgnore>,
    redact: Vec<TrackedRedact>,
    pub work: PathWork,
}

struct TrackedIgnore {
    rule: IgnoreRule,
    has_selected: AtomicBool,
}

struct TrackedRedact {
    rule: RedactRule,
    /// One for each path. A misspelt path leaks, so each has to find a value to count as used.
    has_found: Vec<AtomicBool>,
}

impl Filters {
    pub fn new(ignore: Vec<IgnoreRule>, redact: Vec<RedactRule>) -> Result<Self> {
        let mut filters =
            Self { ignore: Vec::new(), redact: Vec::new(), work: PathWork::default() };
        let mut entries = 0;
        for (index, rule) in ignore.into_iter().enumerate() {
            rule.check(index)?;
            entries += rule.entries();
            filters.ignore.push(TrackedIgnore { rule, has_selected: false.into() });
        }
        for (index, rule) in redact.into_iter().enumerate() {
            rule.check(index)?;
            entries += rule.entries();
            let has_found = rule.paths.iter().map(|_| false.into()).collect();
            filters.redact.push(TrackedRedact { rule, has_found });
        }
        limits::check(entries, "rules and entries in them", MAX_RULES)?;
        Ok(filters)
    }

    /// The rules for one resource, of which `versions` are the objects at hand.
    pub fn on(
        &self,
        resource: &Resource,
        target: Option<&str>,
        versions: &[&Value],
        shape: Shape,
    ) -> Result<ObjectFilters<'_>> {
        self.work.spend(self.ignore.len() + self.redact.len(), || 1)?;
        let mut selected = ObjectFilters::new(resource);
        for TrackedIgnore { rule, has_selected } in &self.ignore {
            if rule.selects(resource, target) {
                has_selected.store(true, Relaxed);
                selected.add_ignore(rule);
            }
        }
        let redacting: Vec<_> =
            self.redact.iter().filter(|tracked| tracked.rule.selects(resource)).collect();
        for tracked in &redacting {
            selected.add_redact(&tracked.rule);
        }
        self.work.spend(selected.paths(), || versions.iter().copied().map(size).sum())?;
        for tracked in redacting {
            for (path, has_found) in tracked.rule.paths.iter().zip(&tracked.has_found) {
                if !has_found.load(Relaxed)
                    && versions.iter().any(|object| path.is_in(object, shape))
                {
                    has_found.store(true, Relaxed);
                }
            }
        }
        Ok(selected)
    }

    /// Call it after every object has been seen.
    pub fn unused(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (index, tracked) in self.ignore.iter().enumerate() {
            if !tracked.has_selected.load(Relaxed) {
                let message = format!("The rule ignore[{index}] selects no object.");
                warnings.push(Warning::new(WarningCode::UnusedIgnore, message));
            }
        }
        for (index, tracked) in self.redact.iter().enumerate() {
            for (path, has_found) in tracked.rule.paths.iter().zip(&tracked.has_found) {
                if !has_found.load(Relaxed) {
                    let message = format!("This path of the rule redact[{index}] hides no value.");
                    warnings.push(Warning::new(WarningCode::UnusedRedact, message).at(path));
                }
            }
        }
        warnings
    }
}
