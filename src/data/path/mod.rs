//! Field paths, in the one syntax that requests and responses share.

mod parse;

use std::fmt::{self, Write};

use crate::data::value::{Text, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Text),
    /// The items with these values in these fields, which are in alphabetical order.
    Keys(Vec<(Text, Value)>),
    /// A member of a set of scalars.
    Member(Value),
    Index(usize),
    Every,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(pub Vec<Step>);

impl FieldPath {
    pub fn of_fields(names: &[&str]) -> Self {
        Self(names.iter().map(|&name| Step::Field(name.into())).collect())
    }

    /// About the memory it takes.
    pub fn bytes(&self) -> usize {
        self.0.iter().map(Step::bytes).sum()
    }

    /// Its field names, without the list items between them.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|step| if let Step::Field(name) = step { Some(&**name) } else { None })
    }

    /// The steps after these fields, if the path starts with them.
    pub fn after(&self, names: &[&str]) -> Option<&[Step]> {
        steps_after(&self.0, names)
    }
}

/// The steps after these fields, if `steps` starts with them.
pub fn steps_after<'a>(steps: &'a [Step], names: &[&str]) -> Option<&'a [Step]> {
    let (start, rest) = steps.split_at_checked(names.len())?;
    start.iter().zip(names).all(|(step, name)| step.is_field(name)).then_some(rest)
}

impl Step {
    /// About the memory it takes.
    pub fn bytes(&self) -> usize {
        let text = |value: &Value| value.as_str().map_or(0, str::len);
        let held = match self {
            Self::Field(name) => name.len(),
            Self::Keys(keys) => {
                keys.iter().map(|(name, value)| 64 + name.len() + text(value)).sum()
            }
            Self::Member(value) => text(value),
            Self::Index(_) | Self::Every => 0,
        };
        size_of::<Self>() + held
    }

    pub fn is_field(&self, name: &str) -> bool {
        matches!(self, Self::Field(field) if field == name)
    }
}

fn is_bare_key(key: &str) -> bool {
    let is_special = |c: char| ".[]\"*\\".contains(c) || c.is_whitespace() || c.is_control();
    let is_usual = key.bytes().all(|byte| byte.is_ascii_alphanumeric());
    !key.is_empty() && (is_usual || !key.contains(is_special))
}

fn is_bare_value(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_/-".contains(&byte);
    !text.is_empty() && text.bytes().all(is_plain) && parse::number(text).is_none()
}

fn write_value(f: &mut impl Write, value: &Value) -> fmt::Result {
    match value {
        Value::String(text) if is_bare_value(text) => f.write_str(text),
        other => write!(f, "{}", other.as_json()),
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt()?)
    }
}

impl FieldPath {
    /// An answer has many paths, and a formatter is slow for pieces as small as theirs.
    fn spelt(&self) -> Result<String, fmt::Error> {
        const USUAL_BYTES: usize = 128;
        let mut f = String::with_capacity(USUAL_BYTES);
        for (position, step) in self.0.iter().enumerate() {
            match step {
                // At the start, these would read as JSONPath.
                Step::Field(key)
                    if position == 0 && is_bare_key(key) && !key.starts_with(['$', '{']) =>
                {
                    f.write_str(key)?;
                }
                Step::Field(key) if position > 0 && is_bare_key(key) => {
                    f.write_char('.')?;
                    f.write_str(key)?;
                }
                Step::Field(key) => write!(f, "[{}]", Value::from(key.as_str()).as_json())?,
                Step::Keys(keys) => {
                    for (position, (name, value)) in keys.iter().enumerate() {
                        f.write_char(if position == 0 { '[' } else { ',' })?;
                        if is_bare_value(name) {
                            f.write_str(name)?;
                        } else {
                            write!(f, "{}", Value::from(name.as_str()).as_json())?;
                        }
                        f.write_char('=')?;
                        write_value(&mut f, value)?;
                    }
                    f.write_char(']')?;
                }
                Step::Member(value) => {
                    f.write_str("[=")?;
                    write_value(&mut f, value)?;
                    f.write_char(']')?;
                }
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Every => f.write_str("[*]")?,
            }
        }
        Ok(f)
    }
}

impl Serialize for FieldPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.spelt().map_err(serde::ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for FieldPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl utoipa::ToSchema for FieldPath {}

impl utoipa::PartialSchema for FieldPath {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        utoipa::openapi::ObjectBuilder::new()
            .schema_type(utoipa::openapi::Type::String)
            .description(Some("A field path. Any path in a response can be pasted into a request."))
            .examples(["spec.template.spec.containers[name=web].image"])
            .into()
    }
}

#[cfg(test)]
mod tests;
