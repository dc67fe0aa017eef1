//! What we know of the type of an expression, and how an OpenAPI schema gives it.

use foldhash::HashSet;

use super::RESERVED;
use crate::data::value::{Value, text};

#[derive(Clone, Copy)]
pub enum Sort<'a> {
    /// The server knows, and we do not. It fits everywhere.
    Unknown,
    /// CEL's `dyn`: the server does not know either, until it evaluates.
    Dynamic,
    Null,
    Bool,
    Int,
    Double,
    Text,
    /// With the schema of its items, which is null if they are unknown.
    List(&'a Value),
    /// With the schema of its values, likewise.
    Map(&'a Value),
    Object {
        properties: &'a Value,
        /// It has `apiVersion`, `kind` and `metadata`, whatever its schema says.
        is_resource: bool,
    },
    /// An object with these fields, of unknown types.
    Record(&'a HashSet<&'a str>),
    /// The part of a resource's `metadata` that a CRD's rule sees, with its schema's properties.
    Metadata(&'a Value),
}

impl<'a> Sort<'a> {
    pub fn of(schema: &'a Value) -> Self {
        if !schema["x-kubernetes-int-or-string"].is_null() {
            return Self::Dynamic;
        }
        if !schema["x-kubernetes-embedded-resource"].is_null() {
            return Self::of_resource(schema);
        }
        let values = &schema["additionalProperties"];
        match text(&schema["type"]) {
            "boolean" => Self::Bool,
            "integer" => Self::Int,
            "number" => Self::Double,
            "string" => match text(&schema["format"]) {
                "byte" | "date" | "date-time" | "duration" => Self::Unknown,
                _ => Self::Text,
            },
            "array" => Self::List(&schema["items"]),
            "object" if values.is_object() => Self::Map(values),
            "object" => Self::Object { properties: &schema["properties"], is_resource: false },
            _ => Self::Unknown,
        }
    }

    pub fn of_resource(schema: &'a Value) -> Self {
        Self::Object { properties: &schema["properties"], is_resource: true }
    }

    /// None if there surely is no such field.
    pub(super) fn field(self, name: &str) -> Option<Self> {
        match self {
            Self::Unknown | Self::Dynamic => Some(self),
            Self::Map(values) => Some(Self::of(values)),
            Self::Record(names) => names.contains(name).then_some(Self::Unknown),
            Self::Object { properties, is_resource } => match name {
                "apiVersion" | "kind" if is_resource => Some(Self::Text),
                "metadata" if is_resource => Some(Self::Metadata(&properties[name]["properties"])),
                _ => properties.get(&unescaped(name)).filter(|it| !is_hidden(it)).map(Self::of),
            },
            Self::Metadata(_) if matches!(name, "name" | "generateName") => Some(Self::Text),
            Self::Metadata(properties) => properties.get(&unescaped(name)).map(|_| Self::Unknown),
            Self::Null | Self::Bool | Self::Int | Self::Double | Self::Text | Self::List(_) => None,
        }
    }

    /// False for the sorts that may turn out to be anything.
    pub(super) fn is_definite(self) -> bool {
        !matches!(self, Self::Unknown | Self::Dynamic)
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Double)
    }

    pub(super) fn is_object(self) -> bool {
        matches!(self, Self::Object { .. } | Self::Record(_) | Self::Metadata(_))
    }

    /// Whether the two are surely of different types. Only an object can be null.
    pub(super) fn clashes_with(self, other: Self) -> bool {
        let is_like_object = |sort: Self| sort.is_object() || matches!(sort, Self::Null);
        self.is_definite()
            && other.is_definite()
            && !self.is_like(other)
            && !(is_like_object(self) && is_like_object(other))
    }

    pub(super) fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

/// Whether CEL cannot see values of this schema, because it leaves their type open.
pub fn is_hidden(schema: &Value) -> bool {
    match text(&schema["type"]) {
        "array" => is_hidden(&schema["items"]),
        "object" => is_hidden(&schema["additionalProperties"]),
        "" => !schema["x-kubernetes-preserve-unknown-fields"].is_null(),
        _ => false,
    }
}

/// The property that a field's name in CEL stands for.
pub fn unescaped(name: &str) -> String {
    let word = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(word) = word.filter(|word| RESERVED.contains(word)) {
        return word.into();
    }
    const ESCAPES: [(&str, &str); 4] =
        [("__underscores__", "__"), ("__dot__", "."), ("__dash__", "-"), ("__slash__", "/")];
    let mut property = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let plain = &rest[..first.len_utf8()];
        let escape = ESCAPES.into_iter().find(|(escape, _)| rest.starts_with(escape));
        let (read, meant) = escape.unwrap_or((plain, plain));
        property.push_str(meant);
        rest = &rest[read.len()..];
    }
    property
}
