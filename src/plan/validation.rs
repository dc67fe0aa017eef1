//! A desired side on its own: what the API server would refuse if every object were created.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::apply::Applier;
use super::contexts::Contexts;
use super::method::Method;
use super::pass::in_resource;
use super::refusals::{self, Locator, Request};
use super::{ApplyOptions, Gates, Proposal, coverage};
use crate::apiserver::Body;
use crate::budget;
use crate::deployer::Handling;
use crate::diagnostic::limits::{MAX_ANSWER_VALUES, Tally};
use crate::diagnostic::{ErrorCode, RefusalCode, Result, WarningCode};
use crate::fleet::{LoadedTarget, Needs, Pair, Subject};
use crate::kube::schema::Origin;
use crate::kube::{PathTree, Resource};
use crate::merge::Apply;
use crate::validate::{Assessment, Refusal};
use crate::warning::Warning;

/// What the API server would say to the creation of each object.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Validation {
    /// Whether no object is refused.
    pub valid: bool,
    /// How many objects have each outcome, over all targets.
    pub counts: ValidationCounts,
    /// All of them, in the order of the targets and their files.
    pub refusals: Vec<ObjectRefusal>,
    /// What the answer does not cover, or what deserves a person's look.
    pub warnings: Vec<Warning>,
    /// A report names no target if there is only one.
    #[serde(skip)]
    pub targets: usize,
}

/// How many objects have each outcome.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ValidationCounts {
    /// How many objects have a schema and no refusal.
    pub accepted: usize,
    /// How many have a refusal.
    pub refused: usize,
    /// How many have no schema, and no refusal of their metadata.
    pub unchecked: usize,
}

/// A refusal, and the object that it is about.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ObjectRefusal {
    /// The name of the target that the object is in.
    pub target: String,
    /// Which object it is.
    pub resource: Resource,
    #[serde(flatten)]
    pub refusal: Refusal,
}

pub fn validate(proposal: &Proposal, options: &ApplyOptions) -> Result<Validation> {
    proposal.repeatably(|threads| validate_on(threads, proposal, options))
}

fn validate_on(threads: usize, proposal: &Proposal, options: &ApplyOptions) -> Result<Validation> {
    let Proposal { fleet, filters, .. } = proposal;
    let answer = &Tally::new("values in the answer", MAX_ANSWER_VALUES + fleet.weight() / 4);
    let validator = Validator { proposal, options, answer };
    let mut all = Validation::default();
    let needs = Needs { context: &proposal.context, hand_made: false };
    for found in fleet.map_targets(needs, threads, |target| validator.target(&target))? {
        all.targets += 1;
        all.append(found);
    }
    all.warnings.extend(fleet.unclaimed_manifests());
    all.warnings.extend(filters.unused());
    all.valid = all.refusals.is_empty();
    Ok(all)
}

struct Validator<'a> {
    proposal: &'a Proposal,
    options: &'a ApplyOptions,
    answer: &'a Tally,
}

/// What is found in one object. Its refusals have no file or line yet.
struct Outcome {
    assessment: Assessment,
    has_schema: bool,
}

impl Validator<'_> {
    fn target(&self, loaded: &LoadedTarget) -> Result<Validation> {
        let name = &loaded.target.name;
        let mut found = Validation::default();
        found.warnings.extend(loaded.warnings.iter().map(|it| it.clone().in_target(name)));
        found.warnings.extend(coverage::unread_context(loaded).map(|it| it.in_target(name)));
        let applier = Applier { options: self.options, gates: &Gates::default() };
        let contexts = Contexts::of(loaded, self.proposal, &applier);
        // This only stops the work early. The answer is counted below, with the names of its files.
        let so_far = self.answer.for_part();
        let outcomes = budget::try_map_on_threads(&loaded.pairs, loaded.threads, |pair| {
            let outcome = self.object(loaded, pair, &contexts);
            let outcome = outcome.map_err(|error| in_resource(error, name, &pair.resource))?;
            let size = |it: &Outcome| size_of_answer(&it.assessment, name, &pair.resource);
            so_far.add(outcome.as_ref().map_or(0, size)).map(|()| outcome)
        })?;
        let mut locator = Locator::default();
        for (pair, outcome) in loaded.pairs.iter().zip(outcomes) {
            let Some(mut outcome) = outcome else { continue };
            locator.locate(&mut outcome.assessment.refusals, loaded, pair);
            self.answer.add(size_of_answer(&outcome.assessment, name, &pair.resource))?;
            found.add(name, &pair.resource, outcome);
        }
        Ok(found)
    }

    /// None for one that its deployer does not send.
    fn object(
        &self,
        loaded: &LoadedTarget,
        pair: &Pair,
        contexts: &Contexts,
    ) -> Result<Option<Outcome>> {
        let subject = Subject::new(loaded, pair, &self.proposal.filters)?;
        let Some(subject) = subject.filter(|it| it.handling != Handling::LeftOut) else {
            return Ok(None);
        };
        let assessment = self.creation(&subject, contexts)?;
        Ok(Some(Outcome { assessment, has_schema: subject.kind.origin != Origin::Unknown }))
    }

    fn creation(&self, subject: &Subject, contexts: &Contexts) -> Result<Assessment> {
        let Some(desired) = subject.desired_body()? else { return Ok(Assessment::default()) };
        let method = Method::choose(self.options, subject, &desired.sent, None)?;
        let apply = Apply {
            kind: subject.kind,
            mode: method.mode,
            field_manager: &method.manager,
            ignore_converged: true,
            local: desired,
            recorded: None,
            remote: None,
            last_applied: None,
            ignored: &PathTree::default(),
            redaction: &subject.redaction,
        };
        let assess =
            |body: &Body| refusals::assess(subject, Request::creation(contexts, &method, body));
        match apply.run(Vec::new()) {
            Ok(applied) => assess(&applied.merged),
            // A plan cannot go on from here, but this is one object's fault like any other.
            Err(error) if error.code == ErrorCode::ApplyRefused => {
                let mut assessment = assess(desired)?;
                let message = format!("The {}.", error.detail);
                assessment.refusals.push(Refusal::new(RefusalCode::Invalid, message));
                Ok(assessment)
            }
            Err(error) => Err(error),
        }
    }
}

/// Each refusal repeats the names of its object and its target.
fn size_of_answer(assessment: &Assessment, target: &str, resource: &Resource) -> usize {
    let names = (resource.name.len() + target.len()) / 64;
    let refusals = assessment.refusals.iter().map(|refusal| refusal.size() + names);
    refusals.chain(assessment.warnings.iter().map(|warning| 1 + warning.size() + names)).sum()
}

impl Validation {
    fn append(&mut self, mut more: Self) {
        self.counts.accepted += more.counts.accepted;
        self.counts.refused += more.counts.refused;
        self.counts.unchecked += more.counts.unchecked;
        budget::make_room_in(&self.refusals, more.refusals.len());
        self.refusals.append(&mut more.refusals);
        budget::make_room_in(&self.warnings, more.warnings.len());
        self.warnings.append(&mut more.warnings);
    }

    fn add(&mut self, target: &str, resource: &Resource, outcome: Outcome) {
        let Assessment { refusals, mut warnings, .. } = outcome.assessment;
        if !refusals.is_empty() {
            self.counts.refused += 1;
        } else if !outcome.has_schema {
            self.counts.unchecked += 1;
            let message = "No schema is known for this kind, so only its metadata is checked.";
            warnings.push(Warning::new(WarningCode::NoSchema, message));
        } else {
            self.counts.accepted += 1;
        }
        for refusal in refusals {
            budget::make_room_in(&self.refusals, 1);
            let (target, resource) = (target.into(), resource.clone());
            self.refusals.push(ObjectRefusal { target, resource, refusal });
        }
        for warning in warnings {
            budget::make_room_in(&self.warnings, 1);
            self.warnings.push(warning.about(resource.clone()).in_target(target));
        }
    }
}
