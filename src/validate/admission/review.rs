//! One request to the API server, as admission sees it.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::context::{Known, Standing};
use super::seen::Seen;
use crate::data::value::{Value, or_null};
use crate::diagnostic::{Result, WarningCode};
use crate::kube::Identity;
use crate::validate::evaluate::Evaluator;
use crate::validate::{Assessment, Candidate};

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
    heeds_only_news: bool,
    /// Most objects match no policy, so this is made on first use.
    seen: OnceCell<Seen>,
}

impl<'a> Review<'a> {
    pub fn new(candidate: &'a Candidate<'a>, operation: Operation) -> Self {
        let evaluator = Evaluator::new(candidate.context.programs);
        Self { candidate, operation, evaluator, heeds_only_news: false, seen: OnceCell::new() }
    }

    pub fn heeding_only_news(self) -> Self {
        Self { heeds_only_news: true, ..self }
    }

    pub fn heeds(&self, standing: Standing) -> bool {
        !self.heeds_only_news || standing == Standing::New
    }

    /// The old object's body. Null on creation.
    pub fn old(&self) -> &'a Value {
        or_null(self.candidate.old.map(|old| old.stored))
    }

    /// Empty for a cluster-scoped kind.
    pub fn namespace_name(&self) -> &'a str {
        self.candidate.namespace
    }

    /// None too where the context lacks it.
    pub fn namespace(&self) -> Option<&'a Known<'a>> {
        let name = self.namespace_name();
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

impl Assessment {
    /// Turns its refusals into warnings, each after a sentence that ends in a colon.
    pub(super) fn soften(&mut self, code: WarningCode, why: &str) {
        let softened = self.refusals.drain(..).map(|refusal| refusal.into_warning_after(code, why));
        self.warnings.extend(softened);
    }

    /// For what an object of this standing has found.
    pub(super) fn heed(&mut self, standing: Standing) {
        if standing == Standing::Leaving {
            let why =
                "This is refused for as long as the cluster has something that the manifests drop";
            self.soften(WarningCode::NotChecked, why);
        }
    }
}
