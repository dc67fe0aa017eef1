//! What rules find, and how it becomes refusals and warnings.
//!
//! Nearly every object is valid, so rules keep no path as they walk. A finding is filed under the
//! address of its value, and one more walk gives it its path and its words. That walk goes through
//! redaction, so no rule can put a hidden value into a message.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::at::{At, Setting};
use super::{Assessment, Candidate, Refusal};
use crate::budget;
use crate::data::go_json;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Text, Value, deep_copy, has_map_twice};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::kube::schema::Shape;
use crate::redaction::{ListNames, PathBudget, Screened, Trail};
use crate::warning::Warning;

/// The most of a value or a key that a message quotes.
const QUOTED_BYTES: usize = 80;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Finding {
    /// The absent fields from the value that it is filed under down to its place.
    pub absent: Vec<Text>,
    pub outcome: Outcome,
    pub wording: Wording,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Outcome {
    Refused(RefusalCode),
    Warned(WarningCode),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Wording {
    Whole(String),
    OfField(String),
    OfValue(String),
    /// With the word in the value that is at fault, which is told only if the value is not hidden.
    OfWord {
        demand: String,
        word: String,
    },
    OfKey(String),
}

#[derive(Default)]
pub struct Findings {
    by_address: RefCell<HashMap<*const Value, Vec<Finding>>>,
}

impl Findings {
    pub(super) fn add(&self, value: &Value, finding: Finding) {
        budget::make_room(0);
        self.by_address.borrow_mut().entry(value).or_default().push(finding);
    }
}

/// Runs rules on one version of the candidate, and explains what they find. They may be run on a copy
/// too, so they must reach the object only through the cursor that they are given.
pub(super) fn inspect(
    candidate: &Candidate,
    object: &Value,
    rules: impl Fn(At),
) -> Result<Assessment> {
    let setting = Setting::of(candidate);
    rules(At::root(object, &setting));
    let by_address = setting.findings.by_address.take();
    if by_address.is_empty() {
        return Ok(Assessment::default());
    }
    // An address has to stand for one place.
    if has_map_twice(object) {
        return inspect(candidate, &deep_copy(object), rules);
    }
    let mut explainer =
        Explainer { by_address, paths: PathBudget::default(), found: Assessment::default() };
    explainer.walk(candidate.redaction.screen(object).root(), candidate.kind.shape, Trail::Root);
    explainer.paths.check()?;
    Ok(explainer.found)
}

struct Explainer {
    by_address: HashMap<*const Value, Vec<Finding>>,
    paths: PathBudget,
    found: Assessment,
}

impl Explainer {
    fn walk(&mut self, place: Screened, shape: Shape, trail: Trail) {
        if let Some(findings) = self.by_address.remove(&std::ptr::from_ref(place.raw())) {
            // Two rules may well find the same thing.
            let mut seen = HashSet::default();
            for finding in findings.iter().filter(|finding| seen.insert(*finding)) {
                self.report(finding, place, trail);
            }
        }
        if self.by_address.is_empty() {
            return;
        }
        for (name, field) in place.fields() {
            self.walk(field, shape.field(name), Trail::Field(&trail, name));
        }
        if place.raw().is_array() {
            let names = shape.keyer().map(|keyer| ListNames::new(keyer, place, &[]));
            for (position, item) in place.items().enumerate() {
                let trail = match &names {
                    Some(names) => Trail::Item(&trail, names, position),
                    None => Trail::Position(&trail, position),
                };
                self.walk(item, shape.item(), trail);
            }
        }
    }

    fn report(&mut self, finding: &Finding, place: Screened, trail: Trail) {
        let mut path = self.paths.path(trail);
        path.0.extend(finding.absent.iter().cloned().map(Step::Field));
        let value = quoted_value(place).filter(|_| finding.absent.is_empty());
        let message = match (&finding.wording, value) {
            (Wording::Whole(message), _) => message.clone(),
            (Wording::OfValue(demand), Some(value)) => {
                format!("{} is {value}, but {demand}.", subject(&path))
            }
            (Wording::OfWord { demand, word }, value) => {
                let word = if value.is_some() { quoted(word) } else { "a name".into() };
                format!("{} has {word}, but {demand}.", subject(&path))
            }
            (Wording::OfValue(predicate) | Wording::OfField(predicate), _) => {
                format!("{} {predicate}.", subject(&path))
            }
            (Wording::OfKey(demand), _) => {
                format!("The key {} {demand}.", quoted(path.fields().last().unwrap_or_default()))
            }
        };
        let path = Some(path).filter(|path| !path.0.is_empty());
        match finding.outcome {
            Outcome::Refused(reason) => {
                budget::make_room_in(&self.found.refusals, 1);
                let is_of_key = matches!(finding.wording, Wording::OfKey(_));
                self.found.refusals.push(Refusal {
                    path,
                    is_of_key,
                    ..Refusal::new(reason, message)
                });
            }
            Outcome::Warned(code) => {
                let path = path.as_ref().map(FieldPath::to_string);
                self.found.warnings.push(Warning { path, ..Warning::new(code, message) });
            }
        }
    }
}

/// What a sentence calls the place that a path leads to.
fn subject(path: &FieldPath) -> String {
    let Some(field) = path.fields().last() else { return "The object".into() };
    let is_plain =
        field.len() <= QUOTED_BYTES && field.bytes().all(|it| it.is_ascii_alphanumeric());
    let name = if is_plain && !field.is_empty() { format!("`{field}`") } else { quoted(field) };
    match path.0.last() {
        Some(Step::Field(_)) => name,
        _ => format!("An item of {name}"),
    }
}

/// None for a list or a map, and for what is hidden.
fn quoted_value(place: Screened) -> Option<String> {
    match place.raw() {
        Value::String(_) => place.visible_text().map(quoted),
        Value::Number(_) | Value::Bool(_) => {
            let shown = place.show();
            (shown.value() == place.raw()).then(|| go_json::to_string(&shown))
        }
        _ => None,
    }
}

/// In quotes and with escapes, so that a stray space or line break can be seen.
pub fn quoted(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(QUOTED_BYTES)];
    if start.len() < text.len() { format!("{start:?}…") } else { format!("{start:?}") }
}

/// A name, a pattern or an expression from a CRD or a policy, on one line and between backticks.
pub fn as_code(text: &str) -> String {
    const MOST_BYTES: usize = 300;
    let start = &text[..text.floor_char_boundary(MOST_BYTES)];
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'");
    format!("`{line}{}`", if start.len() < text.len() { "…" } else { "" })
}

/// The message that a CRD or a policy has for its users.
pub fn as_prose(message: &str) -> String {
    const MOST_BYTES: usize = 2000;
    let start = &message[..message.floor_char_boundary(MOST_BYTES)];
    if start.len() < message.len() { format!("{start}…") } else { start.into() }
}
