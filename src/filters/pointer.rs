//! A rule's path, which may be a JSON Pointer, as Argo CD and Flux write theirs.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Deserializer, de};

use crate::data::path::{FieldPath, Step};
use crate::data::value::Value;
use crate::diagnostic::limits::MAX_DEPTH;

#[derive(Clone, Debug, PartialEq)]
pub enum RulePath {
    Field(FieldPath),
    /// As written.
    Pointer(String),
}

impl RulePath {
    /// A number in a pointer is a key or a position, which only the objects can tell.
    pub fn for_objects(&self, versions: &[&Value]) -> Cow<'_, FieldPath> {
        let pointer = match self {
            Self::Field(path) => return Cow::Borrowed(path),
            Self::Pointer(pointer) => pointer,
        };
        let (mut steps, mut reached) = (Vec::new(), versions.to_vec());
        for token in pointer.split('/').skip(1) {
            let is_list = reached.iter().any(|value| value.is_array());
            if is_list && let Ok(position) = token.parse::<usize>() {
                reached = reached.into_iter().map(|list| &list[position]).collect();
                steps.push(Step::Index(position));
            } else {
                let name = token.replace("~1", "/").replace("~0", "~");
                reached = reached.into_iter().map(|map| &map[&name]).collect();
                steps.push(Step::Field(name.into()));
            }
        }
        Cow::Owned(FieldPath(steps))
    }
}

impl fmt::Display for RulePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(path) => path.fmt(f),
            Self::Pointer(pointer) => f.write_str(pointer),
        }
    }
}

impl<'de> Deserialize<'de> for RulePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if !text.starts_with('/') {
            return text.parse().map(Self::Field).map_err(de::Error::custom);
        }
        if text.matches('/').count() > MAX_DEPTH {
            return Err(de::Error::custom("not a field path: too many steps"));
        }
        Ok(Self::Pointer(text))
    }
}
