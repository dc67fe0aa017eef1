//! What a plan adds to admission's verdict on one request: the context changes with the plan, and the
//! deployer adds to the object.

use foldhash::HashSet;

use super::contexts::Contexts;
use crate::apiserver::View;
use crate::data::value::Value;
use crate::deployer::Handling;
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::fleet::Subject;
use crate::validate::{
    Assessment, Candidate, Old, Refusal, UNKNOWN, assess_admission, assess_deletion,
};
use crate::warning::Warning;

pub const IF_APPLIED_AGAIN: &str = "This does not change, but applying it again is refused";

/// For a request that has no manifest of its own.
pub fn candidate<'a>(
    subject: &'a Subject,
    contexts: &'a Contexts,
    body: View<'a>,
    old: Option<Old<'a>>,
) -> Candidate<'a> {
    Candidate {
        resource: subject.resource,
        namespace: subject.resource.identity().namespace,
        kind: subject.kind,
        schemas: subject.schemas,
        manifest: body.sent,
        sent: body.sent,
        stored: body.stored,
        old,
        is_server_side: false,
        changes_nothing: false,
        last_applied: "",
        redaction: &subject.redaction,
        // Hooks come together.
        context: contexts
            .meanwhile
            .as_ref()
            .filter(|_| is_hook(subject))
            .unwrap_or(&contexts.after),
        filters: subject.filters,
    }
}

/// `found` is what the candidate gets under the context that the plan leaves.
pub fn adjust(
    found: &mut Assessment,
    candidate: &Candidate,
    subject: &Subject,
    contexts: &Contexts,
) -> Result<()> {
    if candidate.changes_nothing {
        // Admission also sees a request that stores nothing, if the deployer sends one.
        let is_sent = candidate.is_server_side || !candidate.last_applied.is_empty();
        if !is_sent {
            found.warnings.extend(newly_against(subject, contexts)?);
            return Ok(());
        }
        found.append(assess_admission(candidate)?);
    }
    let mut alternatives = Vec::from_iter(meanwhile(candidate, contexts, assess_admission)?);
    if let Some(tool) = subject.tool().filter(|_| candidate.context.has_bindings()) {
        let mut stored = candidate.stored.clone();
        tool.add_tracking(&mut stored, UNKNOWN);
        let marked = assess_admission(&Candidate { stored: &stored, ..*candidate })?;
        // The marks' values are made up, so reading one is no reason to warn.
        let found = Assessment { warnings: Vec::new(), ..marked };
        let why = "This depends on the labels and annotations that the deployer adds";
        alternatives.push(Alternative { found, why });
    }
    doubt_differences(found, alternatives);
    Ok(())
}

pub fn of_deletion(subject: &Subject, contexts: &Contexts, old: Old) -> Result<Assessment> {
    let candidate =
        candidate(subject, contexts, View { sent: old.stored, stored: old.stored }, Some(old));
    let mut found = assess_deletion(&candidate)?;
    doubt_differences(
        &mut found,
        Vec::from_iter(meanwhile(&candidate, contexts, assess_deletion)?),
    );
    Ok(found)
}

/// What the plan's policies, labels and limits newly hold against an object that it leaves as it is.
pub fn newly_against(subject: &Subject, contexts: &Contexts) -> Result<Vec<Warning>> {
    let Some(before) = contexts.before_if_changed_for(subject.resource) else {
        return Ok(Vec::new());
    };
    let Some(desired) = subject.desired_body()? else { return Ok(Vec::new()) };
    let body = subject.live.as_ref().map_or(desired, |live| &live.body);
    let old = Old {
        stored: &body.stored,
        status: &Value::Null,
        server_metadata: None,
        is_from_cluster: false,
    };
    // Each run of a hook is a creation.
    let old = Some(old).filter(|_| !is_hook(subject));
    let candidate = candidate(subject, contexts, body.view(), old);
    let mut found = assess_admission(&candidate)?;
    if !found.is_empty() {
        found.subtract(&assess_admission(&Candidate { context: before, ..candidate })?);
    }
    found.finish();
    found.soften(WarningCode::NotChecked, IF_APPLIED_AGAIN);
    Ok(found.warnings)
}

fn is_hook(subject: &Subject) -> bool {
    matches!(subject.handling, Handling::Hook { .. })
}

/// What admission finds if things are otherwise, as they well may be.
struct Alternative {
    found: Assessment,
    why: &'static str,
}

fn meanwhile(
    candidate: &Candidate,
    contexts: &Contexts,
    assess: fn(&Candidate) -> Result<Assessment>,
) -> Result<Option<Alternative>> {
    let Some(context) = &contexts.meanwhile else { return Ok(None) };
    let why = "This depends on when a hook is there, or when the plan deletes something";
    Ok(Some(Alternative { found: assess(&Candidate { context, ..*candidate })?, why }))
}

/// What only an alternative has becomes a warning, and so does a denial that it lacks.
fn doubt_differences(found: &mut Assessment, alternatives: Vec<Alternative>) {
    if alternatives.is_empty() {
        return;
    }
    let likely = found.clone();
    // A policy that denies both ways may do so in other words, so denials are compared by policy.
    let is_denial_beside = |refusal: &Refusal, policies: &HashSet<Option<String>>| {
        refusal.reason == RefusalCode::PolicyDenied && !policies.contains(&refusal.policy)
    };
    let policies_in =
        |found: &Assessment| found.refusals.iter().map(|it| it.policy.clone()).collect();
    let likely_policies = policies_in(&likely);
    for Alternative { found: mut other, why } in alternatives {
        let other_policies = policies_in(&other);
        other.subtract(&likely);
        other.refusals.retain(|it| {
            it.reason != RefusalCode::PolicyDenied || is_denial_beside(it, &likely_policies)
        });
        other
            .refusals
            .extend(found.refusals.extract_if(.., |it| is_denial_beside(it, &other_policies)));
        other.soften(WarningCode::NotChecked, why);
        found.append(other);
    }
}
