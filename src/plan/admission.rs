//! What a plan adds to admission's verdict on one request: the context changes with the plan, and the
//! deployer adds to the object.

use super::contexts::Contexts;
use crate::apiserver::View;
use crate::data::value::Value;
use crate::deployer::Handling;
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::fleet::Subject;
use crate::validate::{self, Assessment, Candidate, Old, UNKNOWN, assess_admission};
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
        schemas: &subject.target.schemas,
        manifest: body.sent,
        sent: body.sent,
        stored: body.stored,
        old,
        is_server_side: false,
        changes_nothing: false,
        last_applied: "",
        redaction: &subject.redaction,
        context: &contexts.after,
        filters: subject.filters,
    }
}

/// `found` is the candidate's own assessment.
pub fn complete(
    found: &mut Assessment,
    candidate: &Candidate,
    subject: &Subject,
    contexts: &Contexts,
) -> Result<()> {
    if candidate.changes_nothing {
        // Admission also sees a request that stores nothing, if the deployer sends one.
        let is_sent = candidate.is_server_side || !candidate.last_applied.is_empty();
        if !is_sent {
            found.warnings.extend(of_news(subject, contexts)?);
            return Ok(());
        }
        found.append(assess_admission(candidate)?);
    }
    add_passing_doubts(found, candidate, contexts, assess_admission)?;
    doubt_what_the_deployer_may_mend(found, candidate, subject)
}

pub fn of_deletion(subject: &Subject, contexts: &Contexts, old: Old) -> Result<Assessment> {
    let candidate =
        candidate(subject, contexts, View { sent: old.stored, stored: old.stored }, Some(old));
    let mut found = validate::assess_deletion(&candidate)?;
    add_passing_doubts(&mut found, &candidate, contexts, validate::assess_deletion)?;
    Ok(found)
}

/// What the plan's policies, labels and limits newly hold against an object that it leaves as it is.
pub fn of_news(subject: &Subject, contexts: &Contexts) -> Result<Vec<Warning>> {
    let Some(before) = &contexts.before else { return Ok(Vec::new()) };
    let Some(body) = subject.desired_body()? else { return Ok(Vec::new()) };
    let old = Old {
        stored: &body.stored,
        status: &Value::Null,
        server_metadata: None,
        is_from_cluster: false,
    };
    // Each run of a hook is a creation.
    let old = Some(old).filter(|_| !matches!(subject.handling, Handling::Hook { .. }));
    let candidate = candidate(subject, contexts, body.view(), old);
    let mut found = assess_admission(&candidate)?;
    if !found.is_empty() {
        found.subtract(&assess_admission(&Candidate { context: before, ..candidate })?);
    }
    found.soften(WarningCode::NotChecked, IF_APPLIED_AGAIN);
    Ok(found.warnings)
}

/// A deployer may delete last, and a hook comes and goes.
fn add_passing_doubts(
    found: &mut Assessment,
    candidate: &Candidate,
    contexts: &Contexts,
    assess: fn(&Candidate) -> Result<Assessment>,
) -> Result<()> {
    let Some(context) = &contexts.meanwhile else { return Ok(()) };
    let mut meanwhile = assess(&Candidate { context, ..*candidate })?;
    meanwhile.subtract(found);
    meanwhile.warnings.clear();
    let why = "This is refused while the cluster has a hook, or something that the plan deletes";
    meanwhile.soften(WarningCode::NotChecked, why);
    found.append(meanwhile);
    Ok(())
}

/// A policy may ask for a label that the deployer adds.
fn doubt_what_the_deployer_may_mend(
    found: &mut Assessment,
    candidate: &Candidate,
    subject: &Subject,
) -> Result<()> {
    let is_denied =
        found.refusals.iter().any(|refusal| refusal.reason == RefusalCode::PolicyDenied);
    let Some(tool) = subject.tool().filter(|_| is_denied) else { return Ok(()) };
    let mut marked = candidate.stored.clone();
    tool.add_tracking(&mut marked, UNKNOWN);
    let remaining = assess_admission(&Candidate { stored: &marked, ..*candidate })?.refusals;
    let mended = found.refusals.extract_if(.., |refusal| {
        refusal.reason == RefusalCode::PolicyDenied
            && remaining.iter().all(|it| it.policy != refusal.policy)
    });
    let why = "The labels and annotations that the deployer adds may mend this. Without them";
    found
        .warnings
        .extend(mended.map(|refusal| refusal.into_warning_after(WarningCode::NotChecked, why)));
    Ok(())
}
