//! The step that asks what the API server would refuse of what a deployer sends it.

use indexmap::IndexSet;

use super::admission;
use super::contexts::Contexts;
use super::method::Method;
use crate::apiserver::{Body, Update, immutable_fields};
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::data::yaml::Lines;
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::diff;
use crate::fleet::{File, LoadedTarget, Pair, Side, Subject};
use crate::merge::{self, Mode};
use crate::snapshot::is_withheld;
use crate::validate::{self, Assessment, Candidate, MAX_ANNOTATION_BYTES, Old, Refusal};
use crate::warning::Warning;

/// What the server is asked to do with a subject's desired manifest.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub contexts: &'a Contexts<'a>,
    pub method: &'a Method<'a>,
    /// The body that it would leave.
    pub body: &'a Body,
    /// None on creation.
    pub old: Option<Old<'a>>,
    /// The server still has to read such an edit, as of a misspelt field in `status`.
    pub changes_nothing: bool,
}

impl<'a> Request<'a> {
    pub fn creation(contexts: &'a Contexts<'a>, method: &'a Method<'a>, body: &'a Body) -> Self {
        Self { contexts, method, body, old: None, changes_nothing: false }
    }
}

/// The refusals have no file or line yet, and the warnings name no resource.
pub fn assess(subject: &Subject, request: Request) -> Result<Assessment> {
    let Some(desired) = subject.desired else { return Ok(Assessment::default()) };
    let manifest = &desired.value;
    let last_applied = last_applied(subject, manifest, request);
    let candidate = Candidate {
        manifest,
        is_server_side: request.method.mode == Mode::ServerSide,
        changes_nothing: request.changes_nothing,
        last_applied: &last_applied,
        ..admission::candidate(subject, request.contexts, request.body.view(), request.old)
    };
    let mut found = merge::assess(&candidate)?;
    admission::adjust(&mut found, &candidate, subject, request.contexts)?;
    let refusals = merge::take_ignored(&mut found.refusals, &candidate, &subject.ignored);
    let mut ignored = Assessment { refusals, ..Assessment::default() };
    ignored.soften(
        WarningCode::NotChecked,
        "This is ignored, but a deployer that sends it is refused",
    );
    found.append(ignored);

    let mut variable = Assessment {
        refusals: take_due_to_variables(&mut found.refusals, subject, manifest),
        of_pods: take_due_to_variables(&mut found.of_pods, subject, manifest),
        warnings: Vec::new(),
    };
    variable.soften(
        WarningCode::NotChecked,
        "This depends on a variable, and is refused as it is written",
    );
    found.append(variable);

    let mut withheld = Assessment {
        refusals: take_due_to_withheld(&mut found.refusals, subject, request.body),
        of_pods: take_due_to_withheld(&mut found.of_pods, subject, request.body),
        warnings: Vec::new(),
    };
    withheld
        .soften(WarningCode::NotChecked, "This may be due to a value that the snapshot withholds");
    found.append(withheld);

    if found.refusals.is_empty() && !request.changes_nothing {
        found.warnings.extend(too_large_for_kubectl(subject, manifest, request.method));
    }
    found.finish();
    Ok(found)
}

/// What an update would change, and a CRD's rule freezes.
pub fn frozen_fields(
    subject: &Subject,
    contexts: &Contexts,
    merged: &Body,
    old: Old,
) -> Result<Vec<FieldPath>> {
    let Some(desired) = subject.desired else { return Ok(Vec::new()) };
    let mut refusals = validate::frozen_changes(&admission::candidate(
        subject,
        contexts,
        merged.view(),
        Some(old),
    ))?;
    // The server gets other values, which may be the ones it has. Assessing the update says so.
    merge::take_encrypted(&mut refusals, &desired.value, subject.kind.shape);
    take_due_to_variables(&mut refusals, subject, &desired.value);
    // A rule that freezes the whole object has no path.
    let paths =
        refusals.into_iter().map(|it| it.path.unwrap_or_else(|| FieldPath::of_fields(&["spec"])));
    Ok(IndexSet::<_>::from_iter(paths).into_iter().collect())
}

/// An untouched manifest is not judged, but an upgrade of the cluster may have removed its API, and
/// the plan may bring a policy, a label or a limit that it breaks.
pub fn of_untouched(subject: &Subject, contexts: &Contexts) -> Result<Vec<Warning>> {
    let unserved = validate::unserved_kind(subject.resource, subject.kind, subject.schemas);
    let unserved = unserved
        .map(|it| it.into_warning_after(WarningCode::NotChecked, admission::IF_APPLIED_AGAIN));
    let mut warnings = Vec::from_iter(unserved);
    warnings.extend(admission::newly_against(subject, contexts)?);
    Ok(warnings)
}

/// For a deployer that sends the whole object in place of the old one, as `kubectl replace` does.
/// That drops what controllers have set, and it does not fall back to deleting the object.
pub fn of_overwrite(subject: &Subject, request: Request, old: Old) -> Result<Assessment> {
    let (shape, redaction) = (subject.kind.shape, &subject.redaction);
    let new = Body::replacing(request.body.sent.clone(), old.stored, shape)?;
    let mut assessment = assess(subject, Request { old: Some(old), body: &new, ..request })?;
    if !subject.is_encrypted() {
        let changes = diff::changes(old.stored, &new.stored, shape, redaction)?;
        let update = Update { old: old.stored, status: old.status, new: &new.stored };
        for path in immutable_fields(update, &changes, subject.kind, redaction) {
            let message = "A mark has this object replaced whole, which would change a field that \
                cannot change. Remove the mark, or put the live value in the manifest.";
            assessment.refusals.push(Refusal::new(RefusalCode::Immutable, message).at(path));
        }
    }
    Ok(assessment)
}

/// Empty if applying leaves none.
fn last_applied(subject: &Subject, manifest: &Value, request: Request) -> String {
    let Method { mode, manager, .. } = request.method;
    let live = subject.live.as_ref().filter(|_| request.old.is_some());
    let live_has_one = live.is_some_and(|live| live.last_applied.is_some());
    let is_written = subject.tool().is_none_or(|tool| tool.writes_last_applied(manifest))
        && mode.writes_last_applied(manager, live_has_one);
    if is_written { annotation(subject, manifest, *mode) } else { String::new() }
}

fn annotation(subject: &Subject, manifest: &Value, mode: Mode) -> String {
    let sent = merge::in_namespace(manifest.clone(), subject.resource);
    merge::write_last_applied(&sent, mode)
}

/// Only these kinds grow so large, and measuring takes a copy.
fn too_large_for_kubectl(subject: &Subject, manifest: &Value, method: &Method) -> Option<Warning> {
    let may_be_large =
        matches!(&*subject.resource.kind, "ConfigMap" | "Secret" | "CustomResourceDefinition");
    let is_way_unknown = subject.tool().is_none() && method.mode == Mode::ThreeWay;
    let is_too_large = may_be_large
        && is_way_unknown
        && annotation(subject, manifest, Mode::ClientSide).len() > MAX_ANNOTATION_BYTES;
    let message = "This is too large for the last-applied annotation, so a client-side apply is \
        refused. Name the `deployer` or the `mode`.";
    is_too_large.then(|| Warning::new(WarningCode::NotChecked, message))
}

/// The server never sees a variable that the deployer substitutes.
fn take_due_to_variables(
    refusals: &mut Vec<Refusal>,
    subject: &Subject,
    manifest: &Value,
) -> Vec<Refusal> {
    let Some(tool) = subject.tool().filter(|_| !refusals.is_empty()) else { return Vec::new() };
    let is_variable = |text: &str| (tool.substitutes)(manifest, text);
    let mut taken =
        merge::take_refusals(refusals, manifest, subject.kind.shape, |refusal, path| {
            merge::is_due_to(refusal, path, manifest, is_variable)
        });
    // A variable in a `type` or a volume's name also misleads the rules of the fields around it.
    let misleads_rules = |refusal: &Refusal| {
        let mut fields = refusal.path.iter().flat_map(|path| path.fields());
        !merge::is_about_text(refusal)
            && !fields.any(|name| matches!(name, "metadata" | "selector"))
    };
    if taken.iter().any(|refusal| {
        misleads_rules(refusal) && !merge::is_of_expression(refusal) && refusal.policy.is_none()
    }) {
        taken.extend(refusals.extract_if(.., |refusal| misleads_rules(refusal)));
    }
    taken
}

/// Applying can leave a live value that is not known.
fn take_due_to_withheld(
    refusals: &mut Vec<Refusal>,
    subject: &Subject,
    left: &Body,
) -> Vec<Refusal> {
    if subject.withheld.is_none() {
        return Vec::new();
    }
    merge::take_refusals(refusals, &left.stored, subject.kind.shape, |refusal, path| {
        merge::is_due_to(refusal, path, &left.stored, is_withheld)
    })
}

/// Gives refusals their files and lines. A target's objects come file by file, so it keeps one.
#[derive(Default)]
pub struct Locator<'a> {
    file: Option<&'a File>,
    lines: Option<Lines<'a>>,
}

impl<'a> Locator<'a> {
    /// For refusals of the pair's desired manifest.
    pub fn locate(&mut self, refusals: &mut [Refusal], target: &LoadedTarget<'a>, pair: &Pair) {
        let (manifest, file) = (pair.on(Side::Desired), target.desired_file(pair));
        let (Some(manifest), Some(file), false) = (manifest, file, refusals.is_empty()) else {
            return;
        };
        if !self.file.is_some_and(|known| std::ptr::eq(known, file)) {
            (self.file, self.lines) = (Some(file), file.content.lines());
        }
        let kind = target.schemas.kind(&pair.resource.api_version, &pair.resource.kind);
        merge::add_lines(refusals, manifest, kind.shape, self.lines.as_mut());
        for refusal in refusals {
            budget::make_room(file.name.len());
            refusal.file = (!file.name.is_empty()).then(|| file.name.clone());
        }
    }
}
