//! Which parts of one value are hidden.

use std::collections::BTreeMap;

use crate::budget;
use crate::data::path::Step;
use crate::data::value::{Text, Value, items};
use crate::kube::schema::Shape;
use crate::kube::{PathTree, Selector};

/// A tree with the layout of its value, without the branches in which nothing can be hidden.
#[derive(Default)]
pub(super) struct Mask {
    hides_all: bool,
    fields: BTreeMap<Text, Mask>,
    items: BTreeMap<usize, Mask>,
}

pub(super) static CLEAR: Mask = Mask::uniform(false);
pub(super) static HIDDEN: Mask = Mask::uniform(true);

impl Mask {
    pub const fn uniform(hides_all: bool) -> Self {
        Self { hides_all, fields: BTreeMap::new(), items: BTreeMap::new() }
    }

    pub fn at_paths(paths: &PathTree, value: &Value, shape: Shape) -> Self {
        let mut mask = Self::default();
        mask.cover(paths, value, shape);
        mask
    }

    pub fn cover(&mut self, paths: &PathTree, value: &Value, shape: Shape) {
        self.hides_all |= paths.whole;
        if self.hides_all || paths.is_empty() {
            return;
        }
        budget::make_room(0);
        let list = items(value);
        let mut selector = Selector::new(list, shape.item());
        for (step, inner) in paths.children() {
            if let Step::Field(name) = step
                && let Some(field) = value.get(name)
            {
                self.fields.entry(name.clone()).or_default().cover(inner, field, shape.field(name));
            }
            for position in selector.positions(step) {
                self.items.entry(position).or_default().cover(inner, &list[position], shape.item());
            }
        }
    }

    /// Also hides the scalars that pass a test, wherever they are.
    pub fn cover_scalars(&mut self, value: &Value, is_secret: &impl Fn(&Value) -> bool) {
        budget::make_room(0);
        match value {
            _ if self.hides_all => {}
            Value::Object(map) => {
                for (name, field) in map {
                    let mut inner = self.fields.remove(name).unwrap_or_default();
                    inner.cover_scalars(field, is_secret);
                    if !inner.is_clear() {
                        self.fields.insert(name.clone(), inner);
                    }
                }
            }
            Value::Array(list) => {
                for (position, item) in list.iter().enumerate() {
                    let mut inner = self.items.remove(&position).unwrap_or_default();
                    inner.cover_scalars(item, is_secret);
                    if !inner.is_clear() {
                        self.items.insert(position, inner);
                    }
                }
            }
            scalar => self.hides_all = is_secret(scalar),
        }
    }

    pub fn hides_all(&self) -> bool {
        self.hides_all
    }

    /// A quick look: a mask with branches may hide nothing all the same.
    pub fn is_clear(&self) -> bool {
        !self.hides_all && self.fields.is_empty() && self.items.is_empty()
    }

    pub fn field(&self, name: &str) -> &Self {
        if self.hides_all { self } else { self.fields.get(name).unwrap_or(&CLEAR) }
    }

    pub fn item(&self, position: usize) -> &Self {
        if self.hides_all { self } else { self.items.get(&position).unwrap_or(&CLEAR) }
    }
}
