//! The one walk that does to an object what the API server does before it stores it.

use super::kinds::{Context, fill_defaults, fold_string_data};
use crate::budget;
use crate::data::value::{Map, Value, size};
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

/// Never drops or moves the items of a list, so positions hold before and after.
pub fn normalise(object: &mut Value, shape: Shape, fidelity: Fidelity) -> Result<()> {
    fold_string_data(object, shape);
    let own =
        if shape.storage().is_typed || shape.form() == Form::Unknown { 0 } else { size(object) };
    Normaliser { fidelity, own, defaulted: 0, depth: 0 }.value(object, shape)
}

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
    fn value(&mut self, value: &mut Value, shape: Shape) -> Result<()> {
        // A schema's defaults can hold themselves.
        limits::check(self.depth, "levels of nesting", MAX_DEPTH)?;
        self.depth += 1;
        match (shape.form(), &mut *value) {
            (Form::Quantity, _) => quantity::canonicalise(value, false),
            (Form::Bytes, Value::String(text)) if text.contains(['\n', '\r']) => {
                text.retain(|c| c != '\n' && c != '\r');
            }
            (_, Value::Object(map)) => self.map(map, shape)?,
            (Form::List, Value::Array(list)) => {
                list.iter_mut().try_for_each(|item| self.entry(item, shape.item()))?;
            }
            _ => {}
        }
        self.depth -= 1;
        Ok(())
    }

    /// An item of a list or an entry of a map, where Go reads null as the type's zero.
    fn entry(&mut self, value: &mut Value, shape: Shape) -> Result<()> {
        match shape.form() {
            _ if !value.is_null() => {}
            Form::String | Form::Bytes if shape.storage().is_typed => *value = "".into(),
            Form::Quantity if shape.storage().is_typed => *value = "0".into(),
            Form::Map if shape.storage().is_typed => *value = Map::new().into(),
            _ if shape.storage().drops_null => *value = self.default(shape)?.unwrap_or_default(),
            _ => {}
        }
        self.value(value, shape)
    }

    fn default(&mut self, shape: Shape) -> Result<Option<Value>> {
        let default = shape.default_value();
        let weight = |value: &Value| if shape.storage().is_typed { 0 } else { size(value) };
        self.defaulted += default.map_or(0, weight);
        let allowed = MAX_VALUES.min(10_000 + DEFAULTS_PER_VALUE * self.own);
        limits::check(self.defaulted, "values added by a schema's defaults", allowed)?;
        Ok(default.cloned())
    }

    /// Normalises one field of a map, and tells whether the server keeps it.
    fn field(&mut self, name: &str, value: &mut Value, map: Shape) -> Result<bool> {
        match map.named_field(name) {
            Some(field) if is_absent(value, field) => return Ok(false),
            Some(field) => self.value(value, field)?,
            None if map.storage().prunes_unknown => return Ok(false),
            None if !map.is_collection() => return Ok(!(value.is_null() && map.storage().is_typed)),
            None if map.item().form() == Form::Quantity && !value.is_null() => {
                quantity::canonicalise(value, map.storage().rounds_to_milli);
            }
            None => self.entry(value, map.item())?,
        }
        Ok(!(value.is_null() && map.item().storage().drops_null))
    }

    fn map(&mut self, map: &mut Map, shape: Shape) -> Result<()> {
        budget::make_room(0);
        let mut failure = None;
        map.retain(|name, value| {
            self.field(name, value, shape).unwrap_or_else(|error| {
                failure = Some(error);
                true
            })
        });
        if let Some(error) = failure {
            return Err(error);
        }
        let is_root = self.depth == 1;
        for (name, field) in shape.defaulted_fields() {
            // Even without defaults, a struct that is always there compares equal to an empty one.
            let is_wanted = self.fidelity == Fidelity::AsStored || field.form() == Form::Map;
            // An object's own status is kept apart from its body.
            let is_own_status = is_root && name == "status";
            if is_wanted
                && !is_own_status
                && !map.contains_key(name)
                && let Some(mut default) = self.default(field)?
            {
                self.value(&mut default, field)?;
                map.insert(name.into(), default);
            }
        }
        if self.fidelity == Fidelity::AsStored && !shape.type_name().is_empty() {
            fill_defaults(map, Context { shape, is_root });
        }
        Ok(())
    }
}

/// A built-in type with nothing set but its defaults.
pub(super) fn only_defaults(shape: Shape) -> Value {
    let mut value = Map::new().into();
    normalise(&mut value, shape, Fidelity::AsStored).map_or(Value::Null, |()| value)
}
