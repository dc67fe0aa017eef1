//! The one walk that does to an object what the API server does before it stores it.

use super::kinds::{Context, fill_defaults};
use crate::budget;
use crate::data::value::{Edit, Map, Value, size};
use crate::diagnostic::Result;
use crate::diagnostic::limits::{self, DEFAULTS_PER_VALUE, MAX_DEPTH, MAX_VALUES};
use crate::kube::quantity;
use crate::kube::schema::{Form, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    AsStored,
    /// Spellings are unified, but no default is filled in.
    WithoutDefaults,
}

/// Never drops or moves the items of a list, so positions hold before and after. A Secret's
/// `stringData` has to be folded already.
///
/// `known` is another version of the object that is normalised, or null. What equals it needs no
/// second look, and is shared with it.
pub fn normalised(
    object: &Value,
    known: &Value,
    shape: Shape,
    fidelity: Fidelity,
) -> Result<Value> {
    let own =
        if shape.storage().is_typed || shape.form() == Form::Unknown { 0 } else { size(object) };
    let changed =
        Normaliser { fidelity, own, defaulted: 0, depth: 0 }.value(object, known, shape)?;
    Ok(changed.unwrap_or_else(|| object.clone()))
}

/// None for a value that stays as it is.
type Changed = Option<Value>;

struct Normaliser {
    fidelity: Fidelity,
    /// The values that a custom kind came with, and those its defaults have added.
    own: usize,
    defaulted: usize,
    depth: usize,
}

fn is_absent(value: &Value, shape: Shape) -> bool {
    match value {
        Value::Null => shape.storage().drops_null,
        Value::Array(list) => list.is_empty() && shape.storage().is_typed,
        Value::Object(map) => map.is_empty() && shape.storage().is_typed && shape.is_collection(),
        Value::String(text) => text.is_empty() && shape.storage().omits_zero,
        // Neither is the zero of a string. The server refuses them there, so they must stay in sight.
        Value::Number(_) | Value::Bool(_) if shape.form() == Form::String => false,
        Value::Number(number) => number.as_i64() == Some(0) && shape.storage().omits_zero,
        Value::Bool(flag) => !flag && shape.storage().omits_zero,
    }
}

impl Normaliser {
    fn value(&mut self, value: &Value, known: &Value, shape: Shape) -> Result<Changed> {
        // A schema's defaults can hold themselves.
        limits::check(self.depth, "levels of nesting", MAX_DEPTH)?;
        self.depth += 1;
        let changed = match (shape.form(), value) {
            (Form::Quantity, _) => quantity::respelt(value, false),
            (Form::Bytes, Value::String(text)) if text.contains(['\n', '\r']) => {
                Some(text.replace(['\n', '\r'], "").into())
            }
            (_, Value::Object(_) | Value::Array(_)) if self.depth > 1 && value == known => {
                Some(known.clone())
            }
            (_, Value::Object(map)) => {
                let stored = self.map(map, known, shape)?;
                (!stored.is_copy_of(map)).then(|| stored.into())
            }
            (Form::List, Value::Array(list)) => self.list(list, known, shape.item())?,
            _ => None,
        };
        self.depth -= 1;
        Ok(changed)
    }

    fn list(&mut self, list: &[Value], known: &Value, item_shape: Shape) -> Result<Changed> {
        let mut changed: Option<Vec<Value>> = None;
        for (position, item) in list.iter().enumerate() {
            if let Some(new) = self.entry(item, &known[position], item_shape)? {
                let copy = || {
                    budget::make_room(size_of_val(list));
                    list.to_vec()
                };
                changed.get_or_insert_with(copy)[position] = new;
            }
        }
        Ok(changed.map(Value::from))
    }

    /// An item of a list or an entry of a map, where Go reads null as the type's zero.
    fn entry(&mut self, value: &Value, known: &Value, shape: Shape) -> Result<Changed> {
        let zero = match shape.form() {
            _ if !value.is_null() => None,
            Form::String | Form::Bytes if shape.storage().is_typed => Some("".into()),
            Form::Quantity if shape.storage().is_typed => Some("0".into()),
            Form::Map if shape.storage().is_typed => Some(Map::new().into()),
            _ if shape.storage().drops_null => self.default(shape)?,
            _ => None,
        };
        Ok(self.value(zero.as_ref().unwrap_or(value), known, shape)?.or(zero))
    }

    fn default(&mut self, shape: Shape) -> Result<Option<Value>> {
        let default = shape.default_value();
        let weight = |value: &Value| if shape.storage().is_typed { 0 } else { size(value) };
        self.defaulted += default.map_or(0, weight);
        let allowed = MAX_VALUES.min(10_000 + DEFAULTS_PER_VALUE * self.own);
        limits::check(self.defaulted, "values added by a schema's defaults", allowed)?;
        Ok(default.cloned())
    }

    /// What the server makes of one field of a map.
    fn field(&mut self, name: &str, value: &Value, known_map: &Value, map: Shape) -> Result<Edit> {
        let has_parts = value.is_object() || value.is_array();
        let known = if has_parts { &known_map[name] } else { &Value::Null };
        let changed = match map.named_field(name) {
            Some(field) if is_absent(value, field) => return Ok(Edit::Remove),
            Some(field) => match self.value(value, known, field)? {
                // Otherwise a second normalising would change it again.
                Some(changed) if is_absent(&changed, field) => return Ok(Edit::Remove),
                changed => changed,
            },
            None if map.storage().prunes_unknown => return Ok(Edit::Remove),
            None if !map.is_collection() => {
                let is_dropped = value.is_null() && map.storage().is_typed;
                return Ok(if is_dropped { Edit::Remove } else { Edit::Keep });
            }
            None if map.item().form() == Form::Quantity && !value.is_null() => {
                quantity::respelt(value, map.storage().rounds_to_milli)
            }
            None => self.entry(value, known, map.item())?,
        };
        if changed.as_ref().unwrap_or(value).is_null() && map.item().storage().drops_null {
            return Ok(Edit::Remove);
        }
        Ok(changed.map_or(Edit::Keep, Edit::Replace))
    }

    fn map(&mut self, sent: &Map, known: &Value, shape: Shape) -> Result<Map> {
        budget::make_room(0);
        let spare = shape.defaulted_fields().len();
        let mut map =
            sent.try_edited(spare, |name, value| self.field(name, value, known, shape))?;
        let is_root = self.depth == 1;
        for (name, field) in shape.defaulted_fields() {
            // Even without defaults, a struct that is always there compares equal to an empty one.
            let is_wanted = self.fidelity == Fidelity::AsStored || field.form() == Form::Map;
            // An object's own status is kept apart from its body.
            let is_own_status = is_root && name == "status";
            if is_wanted
                && !is_own_status
                && !map.contains_key(name)
                && let Some(default) = self.default(field)?
            {
                let changed = self.value(&default, &Value::Null, field)?;
                map.insert(name.into(), changed.unwrap_or(default));
            }
        }
        if self.fidelity == Fidelity::AsStored && !shape.type_name().is_empty() {
            fill_defaults(&mut map, Context { shape, is_root });
        }
        Ok(map)
    }
}

/// A built-in type with nothing set but its defaults.
pub(super) fn only_defaults(shape: Shape) -> Value {
    normalised(&Map::new().into(), &Value::Null, shape, Fidelity::AsStored).unwrap_or_default()
}
