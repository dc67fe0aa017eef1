//! The step that asks what the API server would refuse of what a deployer sends it.

use super::method::Method;
use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, text};
use crate::data::yaml::Lines;
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::fleet::{File, Subject};
use crate::merge::{self, Mode};
use crate::validate::{Assessment, Candidate, Old, Refusal};
use crate::warning::Warning;

/// What the server is asked to do with a subject's desired manifest.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub method: &'a Method<'a>,
    /// The body that it would leave, as stored.
    pub stored: &'a Value,
    /// None on creation.
    pub old: Option<Old<'a>>,
}

/// The refusals have no file or line yet, and the warnings name no resource.
pub fn assess(subject: &Subject, request: Request) -> Result<Assessment> {
    let Some(desired) = subject.desired else { return Ok(Assessment::default()) };
    let manifest = &desired.value;
    let candidate = Candidate {
        resource: subject.resource,
        kind: subject.kind,
        schemas: &subject.target.schemas,
        manifest,
        stored: request.stored,
        old: request.old,
        is_server_side: request.method.mode == Mode::ServerSide,
        last_applied_bytes: last_applied_bytes(subject, manifest, request),
        redaction: &subject.redaction,
    };
    let mut assessment = merge::assess(&candidate, &subject.ignored)?;
    if !assessment.refusals.is_empty() {
        spare_what_is_filled_in(&mut assessment, subject, manifest);
    }
    Ok(assessment)
}

/// For an edit that changes nothing in the object as stored, such as a misspelt field in `status`.
/// The server still has to read it.
pub fn of_idle_edit(subject: &Subject, request: Request) -> Result<Assessment> {
    let Assessment { mut refusals, mut warnings } = assess(subject, request)?;
    refusals.retain(merge::is_about_text);
    warnings.retain(|warning| warning.code == WarningCode::UnknownKubernetes);
    Ok(Assessment { refusals, warnings })
}

fn last_applied_bytes(subject: &Subject, manifest: &Value, request: Request) -> usize {
    let Method { mode, manager, .. } = request.method;
    let live = subject.live.as_ref().filter(|_| request.old.is_some());
    let live_has_one = live.is_some_and(|live| live.last_applied.is_some());
    let is_written = subject.tool().is_none_or(|tool| tool.writes_last_applied(manifest))
        && mode.writes_last_applied(manager, live_has_one);
    if !is_written {
        return 0;
    }
    let sent = merge::in_namespace(manifest.clone(), subject.resource);
    merge::write_last_applied(&sent, *mode).len()
}

/// The server never sees SOPS's ciphertext, or a variable that the deployer substitutes.
fn spare_what_is_filled_in(assessment: &mut Assessment, subject: &Subject, manifest: &Value) {
    let is_encrypted = manifest["sops"].is_object();
    let is_ciphertext = |text: &str| is_encrypted && text.starts_with("ENC[");
    let is_variable =
        |text: &str| subject.tool().is_some_and(|tool| (tool.substitutes)(manifest, text));
    let Assessment { refusals, warnings } = assessment;
    merge::drop_refusals(refusals, manifest, subject.kind.shape, |refusal, path| {
        if is_encrypted && path.after(&["sops"]).is_some() {
            return true;
        }
        if path.0.is_empty() || refusal.reason == RefusalCode::UnknownField {
            return false;
        }
        let value = value_at(manifest, path);
        let has_variable = has_text(value, &is_variable);
        if has_variable {
            warnings.push(not_checked(refusal));
        }
        has_variable || has_text(value, &is_ciphertext)
    });
}

fn not_checked(refusal: &Refusal) -> Warning {
    let message = "This holds a variable, so it is not checked. The API server would refuse it as \
        it is written.";
    let path = refusal.path.as_ref().map(FieldPath::to_string);
    Warning { path, ..Warning::new(WarningCode::NotChecked, message) }
}

/// Null if the manifest lacks it.
fn value_at<'a>(manifest: &'a Value, path: &FieldPath) -> &'a Value {
    path.0.iter().fold(manifest, |value, step| match step {
        Step::Field(name) => &value[name],
        Step::Index(position) => &value[*position],
        Step::Keys(_) | Step::Member(_) | Step::Every => &Value::Null,
    })
}

fn has_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    budget::check();
    match value {
        Value::Object(map) => map.values().any(|field| has_text(field, test)),
        Value::Array(list) => list.iter().any(|item| has_text(item, test)),
        scalar => test(text(scalar)),
    }
}

/// Gives refusals their files and lines. A target's objects come file by file, so it keeps one.
#[derive(Default)]
pub struct Locator<'a> {
    file: Option<&'a File>,
    lines: Option<Lines<'a>>,
}

impl<'a> Locator<'a> {
    /// `file` holds the subject's desired manifest.
    pub fn locate(&mut self, refusals: &mut [Refusal], subject: &Subject, file: Option<&'a File>) {
        let (Some(manifest), Some(file), false) = (subject.desired, file, refusals.is_empty())
        else {
            return;
        };
        if !self.file.is_some_and(|known| std::ptr::eq(known, file)) {
            (self.file, self.lines) = (Some(file), file.content.lines());
        }
        merge::add_lines(refusals, manifest, subject.kind.shape, self.lines.as_mut());
        for refusal in refusals {
            budget::make_room(file.name.len());
            refusal.file = (!file.name.is_empty()).then(|| file.name.clone());
        }
    }
}
