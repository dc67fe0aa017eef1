//! One request to the API server, as admission sees it.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::context::Known;
use super::seen::Seen;
use crate::data::value::{Value, or_null};
use crate::diagnostic::Result;
use crate::filters::Filtered;
use crate::kube::Identity;
use crate::validate::Candidate;
use crate::validate::evaluate::Evaluator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }

    /// To follow "denies".
    pub fn object(self) -> &'static str {
        if self == Self::Delete { "deleting this" } else { "this" }
    }
}

pub struct Review<'a> {
    pub candidate: &'a Candidate<'a>,
    pub operation: Operation,
    /// For all the policies and webhooks together.
    pub evaluator: Evaluator<'a>,
    /// Most objects match no policy, so this is made on first use.
    seen: OnceCell<Seen>,
}

impl<'a> Review<'a> {
    pub fn new(candidate: &'a Candidate<'a>, operation: Operation) -> Self {
        let evaluator = Evaluator::new(candidate.context.programs());
        Self { candidate, operation, evaluator, seen: OnceCell::new() }
    }

    pub fn of_writing(candidate: &'a Candidate<'a>) -> Self {
        Self::new(
            candidate,
            if candidate.old.is_some() { Operation::Update } else { Operation::Create },
        )
    }

    /// Whether a `redact` rule, or its being a Secret, hides anything in an object of the context.
    pub fn hides_part_of(&self, known: &Known) -> Result<bool> {
        let Known { resource, value, .. } = known;
        let shape = self.candidate.schemas.kind(&resource.api_version, &resource.kind).shape;
        let object = Filtered { resource, versions: &[value], shape };
        Ok(self.candidate.filters.redaction(object)?.hides_part_of(value))
    }

    /// The old object's body. Null on creation.
    pub fn old(&self) -> &'a Value {
        or_null(self.candidate.old.map(|old| old.stored))
    }

    /// None for a cluster-scoped kind, and where the context lacks it.
    pub fn namespace(&self) -> Option<&'a Known<'a>> {
        let name = self.candidate.namespace;
        self.candidate.context.get(Identity { group: "", kind: "Namespace", namespace: "", name })
    }

    /// As a policy that asks for this API version gets it.
    pub fn seen_in(&self, api_version: &str) -> Result<Cow<'_, Seen>> {
        if api_version != self.candidate.resource.api_version {
            return Seen::of(self, api_version).map(Cow::Owned);
        }
        if let Some(seen) = self.seen.get() {
            return Ok(Cow::Borrowed(seen));
        }
        let seen = Seen::of(self, api_version)?;
        Ok(Cow::Borrowed(self.seen.get_or_init(|| seen)))
    }
}
