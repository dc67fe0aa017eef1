//! The one place where values are redacted. Whatever reports a value or a path goes through it.

use std::cell::Cell;
use std::marker::PhantomData;

use foldhash::HashSet;

use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::diagnostic::limits::{self, MAX_PATH_BYTES};
use crate::diff::Trail;
use crate::kube::PathTree;
use crate::kube::schema::Shape;

pub const REDACTED: &str = "(redacted)";

/// The values not to show. They are known by address, so it does not matter how a walk reaches
/// one: by key, by position, or inside something larger.
#[derive(Default)]
pub struct Hidden<'a> {
    addresses: HashSet<usize>,
    /// The memory of the paths made so far, which long keys above many values multiply.
    path_bytes: Cell<usize>,
    objects: PhantomData<&'a Value>,
}

fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

impl<'a> Hidden<'a> {
    pub fn new(
        paths: &PathTree,
        objects: impl IntoIterator<Item = &'a Value>,
        shape: Shape,
    ) -> Self {
        let mut hidden = Self::default();
        if !paths.is_empty() {
            for object in objects {
                paths.select(object, shape, &mut |value| hidden.hide(value));
            }
        }
        hidden
    }

    /// Keys stay, so that an answer can say which value changed.
    pub fn hide(&mut self, value: &'a Value) {
        match value {
            Value::Object(map) => map.values().for_each(|value| self.hide(value)),
            Value::Array(list) => list.iter().for_each(|value| self.hide(value)),
            Value::Null => {}
            _ => drop(self.addresses.insert(address(value))),
        }
    }

    pub fn hides(&self, value: &Value) -> bool {
        self.addresses.contains(&address(value))
    }

    pub fn show(&self, value: &Value) -> Value {
        self.replace(value, &mut |_| REDACTED.into())
    }

    /// A copy in which `stand_in` has replaced each hidden value.
    pub fn replace(&self, value: &Value, stand_in: &mut impl FnMut(&Value) -> Value) -> Value {
        match value {
            _ if self.addresses.is_empty() => value.clone(),
            Value::Object(map) => map
                .iter()
                .map(|(key, value)| (key.clone(), self.replace(value, stand_in)))
                .collect(),
            Value::Array(list) => list.iter().map(|value| self.replace(value, stand_in)).collect(),
            _ if self.hides(value) => stand_in(value),
            _ => value.clone(),
        }
    }

    /// Empty once the paths are over their limit, which `check` then says.
    pub fn path(&self, trail: Trail) -> FieldPath {
        if self.path_bytes.get() > MAX_PATH_BYTES {
            return FieldPath::default();
        }
        let path = trail.to_path(&|value| self.hides(value));
        self.path_bytes.update(|bytes| bytes + path.bytes());
        path
    }

    pub fn check(&self) -> Result<()> {
        limits::check(self.path_bytes.get(), "bytes of field paths for one object", MAX_PATH_BYTES)
    }
}
