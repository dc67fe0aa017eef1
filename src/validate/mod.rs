//! What the API server would refuse: first what it cannot decode, and then what breaks its rules.

mod at;
mod decode;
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

use foldhash::HashSet;

pub use decode::unserved_kind;
pub use metadata::MAX_ANNOTATION_BYTES;
pub use refusal::Refusal;

use crate::data::path::Step;
use crate::data::value::{Map, Value};
use crate::diagnostic::{RefusalCode, Result};
use crate::kube::Resource;
use crate::kube::schema::{Kind, Schemas};
use crate::redaction::Redaction;
use crate::warning::Warning;

/// One object on its way to the API server.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// With the namespace that it is sent to.
    pub resource: &'a Resource,
    pub kind: Kind<'a>,
    pub schemas: &'a Schemas,
    /// As its author wrote it, with its status and all of its metadata.
    pub manifest: &'a Value,
    /// The body that applying leaves, as stored.
    pub stored: &'a Value,
    /// None on creation.
    pub old: Option<Old<'a>>,
    pub is_server_side: bool,
    /// Applying leaves the stored object as it is, so only the manifest's own text can be at fault.
    pub changes_nothing: bool,
    /// The length of the last-applied annotation that applying leaves. Zero if it leaves none.
    pub last_applied_bytes: usize,
    pub redaction: &'a Redaction<'a>,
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

#[derive(Default)]
pub struct Assessment {
    pub refusals: Vec<Refusal>,
    /// They name no resource yet.
    pub warnings: Vec<Warning>,
}

/// Immutable fields are left to the caller: a merge refuses them, and a plan replaces the object.
pub fn assess(candidate: &Candidate) -> Result<Assessment> {
    let mut assessment = decode::check(candidate)?;
    assessment.refusals.extend(written::check(candidate)?);
    if candidate.changes_nothing {
        return Ok(assessment);
    }
    assessment.warnings.extend(version::warnings(candidate)?);

    let mut by_rules = object::check(candidate, &version::without_gated_fields(candidate))?;
    drop_echoes(&mut by_rules.refusals, &assessment.refusals);
    drop_tolerated(&mut by_rules.refusals, candidate)?;
    assessment.refusals.extend(by_rules.refusals);
    assessment.warnings.extend(by_rules.warnings);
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
        let unchanged = Candidate { manifest: old.stored, last_applied_bytes: 0, ..*candidate };
        let tolerated = HashSet::from_iter(object::check(&unchanged, old.stored)?.refusals);
        refusals.retain(|refusal| !tolerated.contains(refusal));
    }
    Ok(())
}
