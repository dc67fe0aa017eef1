//! A request's `ignore` and `redact` rules, and which of them apply to an object.

mod restore;

use std::borrow::Cow;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Deserialize;
use utoipa::ToSchema;

pub use restore::{restore, with_ignored_from};

use crate::apiserver::kinds::{SECRET_FIELDS, aliases, is_secret};
use crate::apiserver::ownership::Owner;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, size};
use crate::diagnostic::limits::{self, MAX_PATH_WORK, MAX_RULES, Tally};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::schema::Shape;
use crate::kube::{LAST_APPLIED, PathTree, Resource, group_of};
use crate::redaction::Redaction;
use crate::warning::Warning;

/// In the objects it selects, these fields keep their remote or running value and are never
/// reported. With neither `paths` nor `managers`, that is the whole object.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IgnoreRule {
    /// The API group; `""` for the core group.
    group: Option<String>,
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    /// Only in these targets.
    targets: Option<Vec<String>>,
    paths: Option<Vec<FieldPath>>,
    /// The fields that these field managers own in the live object.
    managers: Option<Vec<String>>,
}

/// In the objects it selects, the values at these paths read `(redacted)`, as a Secret's do.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RedactRule {
    group: Option<String>,
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    paths: Vec<FieldPath>,
}

fn selects(selector: [&Option<String>; 4], resource: &Resource) -> bool {
    let namespace = resource.namespace.as_deref().unwrap_or_default();
    let actual = [group_of(&resource.api_version), &resource.kind, namespace, &resource.name];
    selector
        .iter()
        .zip(actual)
        .all(|(wanted, actual)| wanted.as_deref().is_none_or(|wanted| wanted == actual))
}

/// Counts the work that multiplies: rules by objects, and paths by values.
pub struct PathWork(Tally);

impl Default for PathWork {
    fn default() -> Self {
        Self(Tally::new("paths times values", MAX_PATH_WORK))
    }
}

impl PathWork {
    /// So few cost no more than reading the object did.
    const FREE_PATHS: usize = 16;

    pub fn spend(&self, paths: usize, values: impl FnOnce() -> usize) -> Result<()> {
        if paths <= Self::FREE_PATHS {
            return Ok(());
        }
        self.0.add(paths * values())
    }
}

/// The rules of one request. Each remembers whether it has been of use.
#[derive(Default)]
pub struct Filters {
    ignore: Vec<(IgnoreRule, AtomicBool)>,
    /// With a flag for each path.
    redact: Vec<(RedactRule, Vec<AtomicBool>)>,
    pub work: PathWork,
}

impl Filters {
    pub fn new(ignore: Vec<IgnoreRule>, redact: Vec<RedactRule>) -> Result<Self> {
        let refuse = |message: &str, pointer: String| {
            Err(Error::new(ErrorCode::InvalidRule, message).at_pointer(pointer))
        };
        let mut entries = ignore.len() + redact.len();
        for (index, rule) in ignore.iter().enumerate() {
            if *rule == IgnoreRule::default() {
                return refuse("an empty rule would ignore everything", format!("/ignore/{index}"));
            }
            let lengths = [
                ("targets", rule.targets.as_ref().map(Vec::len)),
                ("paths", rule.paths.as_ref().map(Vec::len)),
                ("managers", rule.managers.as_ref().map(Vec::len)),
            ];
            for (field, length) in lengths {
                if length == Some(0) {
                    return refuse(
                        "the list is empty; fill it or leave it out",
                        format!("/ignore/{index}/{field}"),
                    );
                }
                entries += length.unwrap_or_default();
            }
        }
        for (index, rule) in redact.iter().enumerate() {
            if rule.paths.is_empty() {
                return refuse("the list is empty", format!("/redact/{index}/paths"));
            }
            entries += rule.paths.len();
        }
        limits::check(entries, "rules and entries in them", MAX_RULES)?;
        let with_flags = |rule: RedactRule| {
            let flags = rule.paths.iter().map(|_| false.into()).collect();
            (rule, flags)
        };
        Ok(Self {
            ignore: ignore.into_iter().map(|rule| (rule, false.into())).collect(),
            redact: redact.into_iter().map(with_flags).collect(),
            work: PathWork::default(),
        })
    }

    /// The rules for one resource, of which `objects` are the versions at hand.
    pub fn on(
        &self,
        resource: &Resource,
        target: Option<&str>,
        objects: &[&Value],
        shape: Shape,
    ) -> Result<Applicable<'_>> {
        let mut applicable = Applicable { is_secret: is_secret(resource), ..Applicable::default() };
        self.work.spend(self.ignore.len() + self.redact.len(), || 1)?;
        for (rule, used) in &self.ignore {
            let in_target = rule
                .targets
                .as_ref()
                .is_none_or(|names| names.iter().any(|name| Some(&**name) == target));
            if in_target
                && selects([&rule.group, &rule.kind, &rule.namespace, &rule.name], resource)
            {
                used.store(true, Relaxed);
                applicable.ignores_object |= rule.paths.is_none() && rule.managers.is_none();
                applicable.ignored.extend(rule.paths.iter().flatten());
                applicable.managers.extend(rule.managers.iter().flatten());
            }
        }
        let values = std::cell::LazyCell::new(|| objects.iter().copied().map(size).sum());
        let selecting = self
            .redact
            .iter()
            .filter(|(r, _)| selects([&r.group, &r.kind, &r.namespace, &r.name], resource));
        let selecting: Vec<_> = selecting.collect();
        applicable.redacted.extend(selecting.iter().flat_map(|(rule, _)| &rule.paths));
        self.work.spend(applicable.ignored.len() + applicable.redacted.len(), || *values)?;
        // A misspelt path leaks, so each has to find a value to count as used.
        for (path, used) in
            selecting.into_iter().flat_map(|(rule, used)| rule.paths.iter().zip(used))
        {
            if !used.load(Relaxed) && objects.iter().any(|object| path.is_in(object, shape)) {
                used.store(true, Relaxed);
            }
        }
        Ok(applicable)
    }

    pub fn unused(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (index, _) in
            self.ignore.iter().enumerate().filter(|(_, (_, used))| !used.load(Relaxed))
        {
            warnings.push(Warning::new(
                WarningCode::UnusedIgnore,
                format!("The rule ignore[{index}] selects no object."),
            ));
        }
        for (index, (rule, used)) in self.redact.iter().enumerate() {
            let unused = rule.paths.iter().zip(used).filter(|(_, used)| !used.load(Relaxed));
            let message = format!("This path of the rule redact[{index}] hides no value.");
            warnings.extend(
                unused.map(|(path, _)| Warning::new(WarningCode::UnusedRedact, &message).at(path)),
            );
        }
        warnings
    }
}

#[derive(Default)]
pub struct Applicable<'r> {
    pub ignores_object: bool,
    ignored: Vec<&'r FieldPath>,
    managers: Vec<&'r String>,
    redacted: Vec<&'r FieldPath>,
    is_secret: bool,
}

static SECRET_PATHS: LazyLock<PathTree> =
    LazyLock::new(|| SECRET_FIELDS.map(FieldPath::of_fields).iter().collect());

impl Applicable<'_> {
    pub fn names_managers(&self) -> bool {
        !self.managers.is_empty()
    }

    pub fn missing_owners(&self, owners: &[Owner]) -> Option<Warning> {
        let message = "An ignore rule names managers, but the live object has no managedFields. \
            `kubectl get` hides them without --show-managed-fields.";
        (self.names_managers() && owners.is_empty())
            .then(|| Warning::new(WarningCode::NoManagedFields, message))
    }

    /// The ignored fields, given the live object and who owns what in it.
    pub fn ignored(&self, owners: &[Owner], live: &Value, shape: Shape) -> PathTree {
        let mut tree: PathTree = self.ignored.iter().copied().collect();
        tree.whole = self.ignores_object;
        // By the time it is compared, a Secret's stringData is in its data.
        for rest in self
            .ignored
            .iter()
            .filter(|_| self.is_secret)
            .filter_map(|path| path.after(&["stringData"]))
        {
            tree.add(&FieldPath([&[Step::Field("data".into())], rest].concat()));
        }
        for owner in
            owners.iter().filter(|owner| self.managers.iter().any(|name| *name == owner.manager()))
        {
            restore::add_owned(&mut tree, &owner.fields, live, shape);
        }
        tree
    }

    pub fn redaction<'s>(&self, shape: Shape<'s>) -> Redaction<'s> {
        let mut tree = if self.is_secret { Cow::Borrowed(&*SECRET_PATHS) } else { Cow::default() };
        for path in &self.redacted {
            add_redacted(tree.to_mut(), &path.0, shape);
            tree.to_mut().add(&FieldPath::of_fields(&["metadata", "annotations", LAST_APPLIED]));
        }
        Redaction::new(tree, shape)
    }
}

/// Adds a path, and the other places where the same value may stand.
fn add_redacted(tree: &mut PathTree, steps: &[Step], shape: Shape) {
    let Some((step, rest)) = steps.split_first() else { return tree.whole = true };
    match (step, aliases(shape)) {
        (Step::Field(name), Some(names)) if names.contains(&&**name) => {
            names.iter().for_each(|name| tree.add(&FieldPath::of_fields(&[name])));
        }
        (Step::Field(name), _) => add_redacted(tree.child(step), rest, shape.field(name)),
        // Items pair by key, so on another side this one may be at any position.
        (Step::Index(_), _) if shape.keyer().is_some() => {
            add_redacted(tree.child(&Step::Every), rest, shape.item())
        }
        _ => add_redacted(tree.child(step), rest, shape.item()),
    }
}
