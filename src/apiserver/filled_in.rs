//! What Kubernetes puts on an object after it is sent: allocated values, bindings, bookkeeping.

use foldhash::{HashMap, HashSet};
use wildmatch::WildMatch;

use super::kinds::{ADMITTED_KEY_PREFIX, KnownKind, ON_EVERY_KIND};
use crate::budget::Table;
use crate::data::path::{FieldPath, Step, steps_after};
use crate::data::value::{Value, items, text};
use crate::kube::schema::Shape;

/// A field that Kubernetes fills in.
#[derive(Clone, Copy)]
pub(super) struct FilledIn {
    /// A key or a value in it may have the wildcards `*` and `?`.
    path: &'static str,
    fate: Fate,
    /// A value that Kubernetes never gives it.
    never: Option<&'static str>,
}

/// What becomes of a filled-in value when an update leaves it out.
#[derive(Clone, Copy)]
enum Fate {
    Returns,
    OutlivesEmpty,
    Removed,
}

impl FilledIn {
    /// The server or a controller puts it back when an update leaves it out.
    pub const fn returns(path: &'static str) -> Self {
        Self { path, fate: Fate::Returns, never: None }
    }

    /// An update can remove it, but an empty value does not count as setting it.
    pub const fn outlives_empty(path: &'static str) -> Self {
        Self { path, fate: Fate::OutlivesEmpty, never: None }
    }

    /// After it has been filled in, it is a field like any other.
    pub const fn once(path: &'static str) -> Self {
        Self { path, fate: Fate::Removed, never: None }
    }

    pub const fn but_never(self, value: &'static str) -> Self {
        Self { never: Some(value), ..self }
    }
}

/// A [`FilledIn`] with its path parsed.
struct Pattern {
    path: FieldPath,
    field: FilledIn,
}

fn parse(fields: &[FilledIn]) -> Vec<Pattern> {
    let pattern = |&field: &FilledIn| Pattern {
        path: field.path.parse().expect("the paths of filled-in fields are well formed"),
        field,
    };
    fields.iter().map(pattern).collect()
}

fn patterns(known: &KnownKind, object: &Value) -> impl Iterator<Item = &'static Pattern> + use<> {
    static COMMON: Table<Vec<Pattern>> = Table::new(|| parse(ON_EVERY_KIND));
    static BY_TYPE: Table<HashMap<&str, Vec<Pattern>>> = Table::new(|| {
        KnownKind::all().map(|known| (known.type_name, parse(known.filled_in))).collect()
    });
    let own = BY_TYPE.get(known.type_name).filter(|_| (known.is_filled_into)(object));
    COMMON.iter().chain(own.into_iter().flatten())
}

impl Pattern {
    fn covers(&self, path: &[Step], value: &Value) -> bool {
        let steps = &self.path.0;
        steps.len() <= path.len()
            && steps.iter().zip(path).all(|(pattern, step)| step_matches(pattern, step))
            && self.field.never.is_none_or(|never| value != never)
    }

    /// Null if the object lacks this field.
    fn value_in<'a>(&self, object: &'a Value) -> &'a Value {
        self.path.fields().fold(object, |value, name| &value[name])
    }

    /// Does nothing where something other than a map is in the way.
    fn set_in(&self, object: &mut Value, value: &Value) {
        let mut place = object;
        for name in self.path.fields() {
            if !place.is_object() && !place.is_null() {
                return;
            }
            place = &mut place[name];
        }
        place.clone_from(value);
    }
}

fn step_matches(pattern: &Step, step: &Step) -> bool {
    let fits = |pattern: &str, text: &str| {
        if pattern.contains(['*', '?']) {
            WildMatch::new(pattern).matches(text)
        } else {
            pattern == text
        }
    };
    match (pattern, step) {
        (Step::Every, _) => true,
        (Step::Field(pattern), Step::Field(name)) => fits(pattern, name),
        (Step::Member(pattern), Step::Member(value)) => fits(text(pattern), text(value)),
        (Step::Keys(pattern), Step::Keys(keys)) => {
            let mut pairs = pattern.iter().zip(keys);
            pairs.all(|((_, pattern), (_, value))| fits(text(pattern), text(value)))
        }
        _ => false,
    }
}

/// Whether Go would take this for a field that is not set.
pub(super) fn is_zero(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_i64() == Some(0)
        || value.as_array().is_some_and(Vec::is_empty)
}

/// Whether it is Kubernetes that took this field of `live` from `written` to `found`.
pub fn is_filled_in(
    path: &[Step],
    written: &Value,
    found: &Value,
    live: &Value,
    shape: Shape,
) -> bool {
    let known = KnownKind::of(shape);
    if let Some(list) = known.admitted_list
        && steps_after(path, &["spec", list]).is_some()
    {
        return only_gains_admitted(items(written), items(found));
    }
    written.is_null() && patterns(known, live).any(|pattern| pattern.covers(path, found))
}

/// Whether a list of tolerations or taints is the written one, with admission's own added.
fn only_gains_admitted(written: &[Value], found: &[Value]) -> bool {
    let written_keys: HashSet<&Value> = written.iter().map(|item| &item["key"]).collect();
    let is_admitted = |item: &Value| {
        text(&item["key"]).starts_with(ADMITTED_KEY_PREFIX) && !written_keys.contains(&item["key"])
    };
    found.iter().filter(|item| !is_admitted(item)).eq(written)
}

/// Gives `merged` the values that Kubernetes filled into `live` and would not let go.
pub fn keep_filled_in(merged: &mut Value, live: &Value, shape: Shape) {
    let known = KnownKind::of(shape);
    (known.readmit)(merged, live);
    for pattern in patterns(known, merged) {
        let is_kept = match pattern.field.fate {
            Fate::Removed => false,
            Fate::Returns => is_zero(pattern.value_in(merged)),
            Fate::OutlivesEmpty => {
                let wanted = pattern.value_in(merged);
                is_zero(wanted) && !wanted.is_null()
            }
        };
        if is_kept && !pattern.value_in(live).is_null() {
            pattern.set_in(merged, pattern.value_in(live));
        }
    }
}
