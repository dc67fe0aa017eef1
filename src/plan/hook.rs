//! A hook comes and goes in the cluster, so only its manifests are compared.

use super::privilege::{self, Stages};
use super::{Action, Reader, ResourcePlan, written};
use crate::data::value::Map;
use crate::diagnostic::Result;
use crate::diff::{self, Reading};
use crate::filters::with_ignored_from;
use crate::fleet::Subject;

pub fn plan(subject: &Subject, reader: Reader) -> Result<ResourcePlan> {
    let mut plan = ResourcePlan::new(subject.resource, Action::Unchanged);
    plan.is_hook = true;
    let Some(desired) = subject.desired_body()? else { return Ok(plan) };
    let (shape, redaction) = (subject.kind.shape, &subject.redaction);
    let running = subject.running_body()?;
    let stages = Stages {
        running: running.map(|body| &body.stored),
        live: None,
        desired: &desired.stored,
        applied: &desired.stored,
    };
    plan.privileges_gained = privilege::gained(subject, &stages)?;
    let Some(running) = running else {
        plan.action = Action::Create;
        plan.changes = match reader {
            Reader::Person => written::creation(subject, &desired.sent),
            Reader::Program => {
                diff::changes(&Map::new().into(), &desired.stored, shape, redaction)?
            }
        };
        return Ok(plan);
    };
    let desired = with_ignored_from(&running.sent, desired, &subject.ignored, shape)?;
    plan.changes =
        diff::changes_as(Reading::WithNulls, &running.stored, &desired.stored, shape, redaction)?;
    if !plan.changes.is_empty() {
        plan.action = Action::Update;
    }
    if reader == Reader::Person {
        written::respell(&mut plan.changes, subject, &running.stored, desired.view())?;
    }
    Ok(plan)
}
