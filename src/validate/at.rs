//! The cursor that rules are written with: a place in an object, which may be absent.

use foldhash::HashSet;

use super::Candidate;
use super::evaluate::Evaluator;
use super::findings::{Finding, Findings, Outcome, Wording};
use crate::data::value::{Value, items, text};
use crate::diagnostic::{RefusalCode, WarningCode};
use crate::kube::quantity;

/// How many absent fields in a row a path names. Beyond that, it stops short.
const ABSENT_NAMES: usize = 3;

/// What is the same at every place in one object.
pub struct Setting<'a> {
    /// The minor version of Kubernetes, such as 34.
    pub minor: u8,
    /// The cluster runs a version that has no table, and `minor` is the nearest that has.
    pub is_version_guessed: bool,
    evaluator: Evaluator<'a>,
    /// The object that an update replaces, as stored. None on creation.
    pub old: Option<&'a Value>,
    /// None for a cluster-scoped kind, and where the manifest leaves it to its deployer.
    pub namespace: Option<&'a str>,
    /// That object's status. Null where it is not known.
    pub old_status: &'a Value,
    /// As its author wrote it.
    pub manifest: &'a Value,
    pub findings: Findings,
}

impl<'a> Setting<'a> {
    pub fn of(candidate: &Candidate<'a>) -> Self {
        Self {
            minor: candidate.schemas.version().minor(),
            is_version_guessed: candidate.schemas.cluster_version().is_guess(),
            evaluator: Evaluator::new(candidate.context.programs()),
            old: candidate.old.map(|old| old.stored),
            namespace: candidate.resource.namespace.as_deref(),
            old_status: candidate.old.map_or(&Value::Null, |old| old.status),
            manifest: candidate.manifest,
            findings: Findings::default(),
        }
    }
}

/// A place in an object. A value of the wrong type reads as empty, since decoding reports it.
#[derive(Clone, Copy)]
pub struct At<'a> {
    /// The value here, or else the nearest one above that is present.
    nearest: &'a Value,
    /// The fields from `nearest` down to here. Empty if there is a value here.
    absent: [Option<&'a str>; ABSENT_NAMES],
    setting: &'a Setting<'a>,
}

impl<'a> At<'a> {
    pub fn root(object: &'a Value, setting: &'a Setting<'a>) -> Self {
        Self { nearest: object, absent: [None; ABSENT_NAMES], setting }
    }

    pub fn inner(self, value: &'a Value) -> Self {
        Self::root(value, self.setting)
    }

    #[inline]
    pub fn field(mut self, name: &'a str) -> Self {
        if let Some(value) = self.value().get(name) {
            return self.inner(value);
        }
        if let Some(free) = self.absent.iter_mut().find(|name| name.is_none()) {
            *free = Some(name);
        }
        self
    }

    /// Several steps at once, such as `spec.template.spec`.
    pub fn path(self, fields: &'a str) -> Self {
        // For names this short, a plain loop is several times quicker than `split`.
        match fields.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.field(&fields[..dot]).path(&fields[dot + 1..]),
            None => self.field(fields),
        }
    }

    /// The same, for names that may hold a dot.
    pub fn below(self, names: &'a [impl AsRef<str>]) -> Self {
        names.iter().map(AsRef::as_ref).fold(self, Self::field)
    }

    /// Empty unless this is a list.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        items(self.value()).iter().map(move |item| self.inner(item))
    }

    /// Empty unless this is a map.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.value().as_object().into_iter().flatten();
        entries.map(move |(key, value)| (key.as_str(), self.inner(value)))
    }

    /// Null if absent.
    pub fn value(self) -> &'a Value {
        if self.absent[0].is_some() { &Value::Null } else { self.nearest }
    }

    pub fn is_set(self) -> bool {
        !self.value().is_null()
    }

    pub fn has(self, name: &str) -> bool {
        !self.value()[name].is_null()
    }

    /// Absent, or a string, list or map with nothing in it.
    pub fn is_empty(self) -> bool {
        !matches!(self.value(), Value::Bool(_) | Value::Number(_)) && self.len() == 0
    }

    /// A string's bytes, a list's items or a map's entries.
    pub fn len(self) -> usize {
        match self.value() {
            Value::Array(list) => list.len(),
            Value::Object(map) => map.len(),
            other => text(other).len(),
        }
    }

    pub fn text(self) -> &'a str {
        text(self.value())
    }

    pub fn is(self, wanted: &str) -> bool {
        self.value().as_str() == Some(wanted)
    }

    pub fn is_true(self) -> bool {
        *self.value() == Value::Bool(true)
    }

    pub fn is_false(self) -> bool {
        *self.value() == Value::Bool(false)
    }

    pub fn int(self) -> Option<i64> {
        self.value().as_i64()
    }

    /// A quantity, in billionths.
    pub fn amount(self) -> Option<i128> {
        quantity::amount(self.value())
    }

    /// The minor version of Kubernetes, such as 34.
    pub fn minor(self) -> u8 {
        self.setting.minor
    }

    pub fn is_version_guessed(self) -> bool {
        self.setting.is_version_guessed
    }

    pub fn evaluator(self) -> &'a Evaluator<'a> {
        &self.setting.evaluator
    }

    /// The whole object that an update replaces, as stored. None on creation.
    pub fn old_object(self) -> Option<&'a Value> {
        self.setting.old
    }

    /// The object's own, if it is known.
    pub fn namespace(self) -> Option<&'a str> {
        self.setting.namespace
    }

    /// The whole object as its author wrote it.
    pub fn manifest(self) -> &'a Value {
        self.setting.manifest
    }

    pub fn old_status(self) -> &'a Value {
        self.setting.old_status
    }

    pub fn is_creation(self) -> bool {
        self.setting.old.is_none()
    }
}

/// Reporting. No text given here may quote the manifest: the field's name and, where redaction
/// allows, its value are put in afterwards.
impl<'a> At<'a> {
    fn report(self, outcome: Outcome, wording: Wording) {
        let absent = self.absent.into_iter().flatten().map(Into::into).collect();
        self.setting.findings.add(self.nearest, Finding { absent, outcome, wording });
    }

    /// With whole sentences of its own.
    pub fn refuse(self, reason: RefusalCode, message: impl Into<String>) {
        self.report(Outcome::Refused(reason), Wording::Whole(message.into()));
    }

    /// A list or a map is not quoted, nor what stands where one should: a `redact` rule for what
    /// should be inside does not cover that.
    pub fn wrong_type(self, wanted: &str) {
        let wants_parts = matches!(wanted, "a list" | "a map");
        let found = match self.value() {
            Value::Null => "null",
            Value::Array(_) => "a list",
            Value::Object(_) => "a map",
            Value::String(_) if wants_parts => "a string",
            _ if wants_parts => "a single value",
            _ => return self.refuse_value(RefusalCode::WrongType, format!("must be {wanted}")),
        };
        self.refuse_field(RefusalCode::WrongType, format!("is {found}, but must be {wanted}"));
    }

    /// "`name` is `value`, but {demand}.", where the demand starts with a verb: "must be even".
    pub fn refuse_value(self, reason: RefusalCode, demand: impl Into<String>) {
        self.report(Outcome::Refused(reason), Wording::OfValue(demand.into()));
    }

    /// "`name` {predicate}."
    pub fn refuse_field(self, reason: RefusalCode, predicate: impl Into<String>) {
        self.report(Outcome::Refused(reason), Wording::OfField(predicate.into()));
    }

    /// "`name` {predicate}.", for what the server accepts.
    pub fn warn(self, code: WarningCode, predicate: impl Into<String>) {
        self.report(Outcome::Warned(code), Wording::OfField(predicate.into()));
    }

    /// "`name` is `value`, but {demand}."
    pub fn invalid(self, demand: impl Into<String>) {
        self.refuse_value(RefusalCode::Invalid, demand);
    }

    /// "`name` has `word`, but {demand}.", for one word of a long text.
    pub fn invalid_word(self, word: &str, demand: String) {
        self.report(
            Outcome::Refused(RefusalCode::Invalid),
            Wording::OfWord { demand, word: word.into() },
        );
    }

    /// "The key `key` {demand}.", for an entry of a map.
    pub fn invalid_key(self, demand: impl Into<String>) {
        self.report(Outcome::Refused(RefusalCode::Invalid), Wording::OfKey(demand.into()));
    }

    pub fn missing(self) {
        let predicate = if self.is_set() { "cannot be empty" } else { "is required" };
        self.refuse_field(RefusalCode::Required, predicate);
    }

    /// If absent: "`name` is required {condition}.", such as "when `type` is Pods".
    pub fn require(self, condition: &str) {
        if !self.is_set() || self.is("") {
            self.refuse_field(RefusalCode::Required, format!("is required {condition}"));
        }
    }

    /// If set: "`name` cannot be set {condition}.", such as "unless `type` is Pods".
    pub fn forbid(self, condition: &str) {
        if self.is_set() {
            self.refuse_field(RefusalCode::Forbidden, format!("cannot be set {condition}"));
        }
    }

    /// Required if `is_wanted`, and else forbidden. The condition is such as "`type` is Pods".
    pub fn set_exactly_when(self, is_wanted: bool, condition: &str) {
        if is_wanted {
            self.require(&format!("when {condition}"));
        } else {
            self.forbid(&format!("unless {condition}"));
        }
    }

    pub fn repeated(self) {
        self.refuse_value(RefusalCode::Duplicate, "repeats an earlier one, and has to be unique");
    }

    /// Of this map's fields. Any of those that clash may be the one to go, so each is reported.
    pub fn at_most_one_of(self, names: &[&'a str]) {
        let set = names.iter().filter(|name| self.has(name));
        for name in set.clone() {
            if let Some(other) = set.clone().find(|other| *other != name) {
                self.field(name).forbid(&format!("together with `{other}`"));
            }
        }
    }

    pub fn at_least_one_of(self, names: &[&str]) {
        if !names.iter().any(|name| self.has(name)) {
            let choices = either(names.iter().map(|name| format!("`{name}`")));
            self.refuse_field(RefusalCode::Required, format!("needs {choices}"));
        }
    }

    /// For a pair of which `usual` is the one to add if both are missing.
    pub fn require_unless(self, usual: &'a str, other: &str) {
        if !self.has(other) {
            self.field(usual).require(&format!("unless `{other}` is set"));
        }
    }

    pub fn exactly_one_of(self, names: &[&'a str]) {
        self.at_most_one_of(names);
        self.at_least_one_of(names);
    }
}

/// Reports each of these values that an earlier one equals. Absent and empty ones are passed over.
pub fn refuse_repeats<'a>(places: impl Iterator<Item = At<'a>>) {
    let mut seen = HashSet::default();
    for place in places {
        if !place.is_empty() && !seen.insert(place.value()) {
            place.repeated();
        }
    }
}

/// "a, b or c".
pub fn either(choices: impl Iterator<Item = String>) -> String {
    let mut choices: Vec<String> = choices.collect();
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}
