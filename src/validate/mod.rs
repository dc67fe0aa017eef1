//! What the API server would refuse: first what it cannot decode, then what breaks its rules or a
//! CRD's, and then what admission turns down.

mod admission;
mod assessment;
mod at;
mod custom;
mod decode;
mod evaluate;
mod expression;
mod findings;
mod kinds;
mod metadata;
mod object;
mod pattern;
mod refusal;
mod rule;
mod syntax;
mod version;
mod written;

use std::borrow::Cow;

use foldhash::HashSet;

pub use admission::{
    ADMISSION_GROUP, BINDING, Context, Known, POLICY, SharedContext, assess_admission,
    assess_deletion, bears_on_admission,
};
pub use assessment::Assessment;
pub use custom::frozen_changes;
pub use decode::unserved_kind;
pub use evaluate::UNKNOWN;
pub use metadata::MAX_ANNOTATION_BYTES;
pub use refusal::Refusal;

use crate::data::path::Step;
use crate::data::value::{Map, Value, text};
use crate::diagnostic::{RefusalCode, Result};
use crate::filters::Filters;
use crate::kube::Resource;
use crate::kube::schema::{Kind, Schemas};
use crate::redaction::Redaction;
use evaluate::Programs;

/// One object on its way to the API server.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// With the namespace that it is sent to.
    pub resource: &'a Resource,
    /// The one that it lands in, also where `resource` leaves that open. Empty for a cluster-scoped kind.
    pub namespace: &'a str,
    pub kind: Kind<'a>,
    pub schemas: &'a Schemas,
    /// As its author wrote it, with its status and all of its metadata.
    pub manifest: &'a Value,
    /// The body that applying leaves, as it is sent and as it is stored.
    pub sent: &'a Value,
    pub stored: &'a Value,
    /// None on creation.
    pub old: Option<Old<'a>>,
    pub is_server_side: bool,
    /// Applying leaves the stored object as it is, so only the manifest's own text can be at fault.
    pub changes_nothing: bool,
    /// The last-applied annotation that applying leaves. Empty if it leaves none.
    pub last_applied: &'a str,
    pub redaction: &'a Redaction<'a>,
    pub context: &'a Context<'a>,
    /// They say what is hidden in the objects of the context.
    pub filters: &'a Filters,
}

impl<'a> Candidate<'a> {
    fn crd_schema(&self) -> Option<&'a Value> {
        let definition =
            self.kind.definition.filter(|it| it.crd.is_some() && it.schema.is_object());
        definition.map(|definition| &definition.schema)
    }

    /// Where no schema says, it is guessed as kubectl guesses it.
    fn plural(&self) -> Cow<'a, str> {
        if !self.kind.plural.is_empty() {
            return self.kind.plural.into();
        }
        let singular = self.resource.kind.as_str().to_lowercase();
        let is_vowel = |c| "aeiou".contains(c);
        Cow::Owned(match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(is_vowel) => format!("{stem}ies"),
            _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => {
                singular + "es"
            }
            _ => singular + "s",
        })
    }

    /// A name such as the server makes of a `generateName`. None if the object has its own.
    fn generated_name(&self) -> Option<String> {
        const LONGEST_START: usize = 58;
        let metadata = &self.stored["metadata"];
        let start =
            metadata["generateName"].as_str().filter(|_| text(&metadata["name"]).is_empty())?;
        Some(format!("{}x7k2p", &start[..start.floor_char_boundary(LONGEST_START)]))
    }

    /// If so, no message may be computed from it.
    fn has_hidden_values(&self) -> bool {
        if self.redaction.hides_nothing() {
            return false;
        }
        let old = self.old.map(|old| {
            let mut whole = old.stored.clone();
            if !old.status.is_null() {
                whole["status"] = old.status.clone();
            }
            whole
        });
        let mut versions = [self.manifest, self.stored].into_iter().chain(&old);
        versions.any(|version| self.redaction.hides_part_of(version))
    }
}

/// The object that an update replaces.
#[derive(Clone, Copy)]
pub struct Old<'a> {
    /// Its body, as stored.
    pub stored: &'a Value,
    /// Null where it is not known.
    pub status: &'a Value,
    /// Its `uid` and the like, which its body lacks. None where they are not known.
    pub server_metadata: Option<&'a Map>,
    /// A cluster holds it, so that cluster has accepted it.
    pub is_from_cluster: bool,
}

/// A built-in kind's immutable fields are left to the caller: a merge refuses them, and a plan
/// replaces the object.
pub fn assess(candidate: &Candidate) -> Result<Assessment> {
    let mut assessment = decode::check(candidate)?;
    assessment.refusals.extend(written::check(candidate)?);
    if candidate.changes_nothing {
        return Ok(assessment);
    }
    assessment.warnings.extend(version::warnings(candidate)?);

    let mut by_rules = object::check(candidate, &version::without_gated_fields(candidate))?;
    drop_tolerated(&mut by_rules.refusals, candidate)?;
    by_rules.append(custom::check(candidate)?);
    by_rules.append(admission::check(candidate)?);
    drop_echoes(&mut by_rules.refusals, &assessment.refusals);
    assessment.append(by_rules);
    Ok(assessment)
}

/// What the rules say of a value that cannot be read only distracts from that.
fn drop_echoes(refusals: &mut Vec<Refusal>, undecodable: &[Refusal]) {
    let unread = undecodable.iter().filter(|refusal| refusal.reason == RefusalCode::WrongType);
    let unread: HashSet<&[Step]> = unread.filter_map(|it| Some(&it.path.as_ref()?.0[..])).collect();
    refusals.retain(|refusal| {
        let steps = refusal.path.as_ref().map_or(&[][..], |path| &path.0);
        !(1..=steps.len()).any(|length| unread.contains(&steps[..length]))
    });
}

/// When Kubernetes tightens a rule, it spares the objects that already break it. So what a cluster
/// holds today is no reason to refuse an update.
fn drop_tolerated(refusals: &mut Vec<Refusal>, candidate: &Candidate) -> Result<()> {
    if let Some(old) = candidate.old
        && old.is_from_cluster
        && !refusals.is_empty()
    {
        let unchanged = Candidate { manifest: old.stored, last_applied: "", ..*candidate };
        let tolerated = HashSet::from_iter(object::check(&unchanged, old.stored)?.refusals);
        refusals.retain(|refusal| !tolerated.contains(refusal));
    }
    Ok(())
}
