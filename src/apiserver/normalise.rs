//! The one walk that does to an object what the API server does before it stores it.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::defaults;
use crate::data::value::{Map, Value, map_at, size};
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

/// Moves a Secret's `stringData` into its `data`.
pub fn fold_string_data(object: &mut Value, shape: Shape) {
    let Some(object) = object.as_object_mut().filter(|_| shape.type_name() == "core.v1.Secret")
    else {
        return;
    };
    if object.get("stringData").is_some_and(|entries| entries.is_object() || entries.is_null())
        && let Some(Value::Object(entries)) = object.remove("stringData")
    {
        let encode = |value| match value {
            Value::Null => Value::Null,
            Value::String(text) => BASE64_STANDARD.encode(text).into(),
            other => BASE64_STANDARD.encode(other.as_json().to_string()).into(),
        };
        if !entries.is_empty() {
            map_at(object, "data")
                .extend(entries.into_iter().map(|(key, value)| (key, encode(value))));
        }
    }
}

pub(super) struct Normaliser {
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
        Value::Number(number) => number.as_i64() == Some(0) && shape.storage().omits_zero,
        Value::Bool(flag) => !flag && shape.storage().omits_zero,
    }
}

impl Normaliser {
    pub(super) fn value(&mut self, value: &mut Value, shape: Shape) -> Result<()> {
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

    fn map(&mut self, map: &mut Map, shape: Shape) -> Result<()> {
        let mut outcome = Ok(());
        map.retain(|key, value| {
            let walked = match shape.named_field(key) {
                Some(field) if is_absent(value, field) => return false,
                Some(field) => self.value(value, field),
                None if shape.storage().prunes_unknown => return false,
                None if !shape.is_collection() => {
                    return !(value.is_null() && shape.storage().is_typed);
                }
                None if shape.item().form() == Form::Quantity && !value.is_null() => {
                    quantity::canonicalise(value, shape.storage().rounds_to_milli);
                    Ok(())
                }
                None => self.entry(value, shape.item()),
            };
            if walked.is_err() {
                outcome = walked;
            }
            !(value.is_null() && shape.item().storage().drops_null)
        });
        outcome?;
        for (name, field) in shape.defaulted_fields() {
            let fills = self.fidelity == Fidelity::AsStored || field.form() == Form::Map;
            // An object's own status is kept apart.
            let fills = fills && !(self.depth == 1 && name == "status");
            if fills
                && !map.contains_key(name)
                && let Some(mut default) = self.default(field)?
            {
                self.value(&mut default, field)?;
                map.insert(name.into(), default);
            }
        }
        if self.fidelity == Fidelity::AsStored && !shape.type_name().is_empty() {
            defaults::apply(map, shape, self.depth == 1);
        }
        Ok(())
    }
}

/// A built-in type with nothing set but its defaults.
pub(super) fn empty(shape: Shape) -> Value {
    let mut value = Map::new().into();
    normalise(&mut value, shape, Fidelity::AsStored).map_or(Value::Null, |()| value)
}
