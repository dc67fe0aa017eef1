//! Where something happens: to which object, and on which targets.

use std::fmt;

use super::sentence::{NAMED, Sentence, codes, listed, plural, prose};
use crate::kube::Resource;
use crate::plan::{Plan, TargetPlan};

/// An object's name in a report. It leaves out the target's own namespace, so that targets that
/// differ only in that read the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label<'a> {
    pub kind: KindName<'a>,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    /// How many objects with the same `generateName` come before it in its target.
    pub namesakes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindName<'a> {
    name: &'a str,
    /// Empty unless another kind in the target has the same name.
    group: &'a str,
}

impl<'a> Label<'a> {
    pub fn of(resource: &'a Resource, target: Option<&TargetPlan>) -> Self {
        let is_own = |namespace: &str| target.is_some_and(|target| target.namespace == namespace);
        let is_ambiguous = target.is_some_and(|it| it.ambiguous_kinds.contains(&*resource.kind));
        let group = if is_ambiguous { resource.identity().group } else { "" };
        Self {
            kind: KindName { name: &resource.kind, group },
            namespace: resource.namespace.as_deref().filter(|namespace| !is_own(namespace)),
            name: &resource.name,
            namesakes: 0,
        }
    }

    pub fn numbered_name(&self) -> String {
        match self.namesakes {
            0 => self.name.into(),
            before => format!("{} ({})", self.name, before + 1),
        }
    }
}

impl fmt::Display for KindName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group {
            "" => f.write_str(self.name),
            group => write!(f, "{}.{group}", self.name),
        }
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.numbered_name()),
            None => write!(f, "{} {}", self.kind, self.numbered_name()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    /// A position in the plan.
    pub target: usize,
    /// None for the target as a whole.
    pub object: Option<Label<'a>>,
}

impl<'a> Place<'a> {
    pub fn of(position: usize, target: &TargetPlan, resource: &'a Resource) -> Self {
        Self { target: position, object: Some(Label::of(resource, Some(target))) }
    }
}

/// Some of a plan's targets, by their positions.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Targets(Vec<usize>);

impl FromIterator<usize> for Targets {
    fn from_iter<I: IntoIterator<Item = usize>>(positions: I) -> Self {
        let mut positions = Vec::from_iter(positions);
        positions.sort_unstable();
        positions.dedup();
        Self(positions)
    }
}

impl Targets {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// In ascending order.
    pub fn positions(&self) -> &[usize] {
        &self.0
    }

    pub fn overlap(&self, others: &Self) -> bool {
        self.0.iter().any(|position| others.0.binary_search(position).is_ok())
    }

    pub fn names<'a>(&self, plan: &'a Plan) -> Vec<&'a str> {
        self.0.iter().map(|&position| plan.targets[position].name()).collect()
    }

    /// Words that follow "on". None where there are no targets to tell apart.
    pub fn describe(&self, plan: &Plan) -> Option<Sentence<'static>> {
        let (count, total) = (self.len(), plan.targets.len());
        if count == 0 || total == 1 {
            return None;
        }
        if count == total {
            let all =
                if total == 2 { "both targets".into() } else { format!("all {total} targets") };
            return Some(vec![prose(all)]);
        }
        if count <= NAMED {
            return Some(listed(codes(self.names(plan)), NAMED));
        }
        let (opening, names) = if total - count <= NAMED {
            let others = (0..total).filter(|position| self.0.binary_search(position).is_err());
            ("(all but ", Self(others.collect()).names(plan))
        } else {
            ("(", self.names(plan))
        };
        let mut words = vec![prose(format!("{} {opening}", plural(count, "target")))];
        words.extend(listed(codes(names), NAMED));
        words.push(prose(")"));
        Some(words)
    }

    /// Whether [`Self::describe`] leaves a reader unable to tell which they are.
    pub fn are_too_many_to_name(&self, plan: &Plan) -> bool {
        self.len() > NAMED && plan.targets.len() - self.len() > NAMED
    }
}
