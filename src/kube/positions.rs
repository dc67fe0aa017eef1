//! Paths that name list items by their positions in one object, which is how its text has them.

use foldhash::HashMap;

use super::{PathTree, Selector};
use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items};
use crate::kube::schema::Shape;

/// A path stays as it is from the first item on that the object lacks.
pub fn name_by_position(paths: &mut [FieldPath], object: &Value, shape: Shape) {
    rename(paths.iter_mut().collect(), 0, object, shape);
}

/// All of `paths` lead to `value` in their first `depth` steps. They go on together, so that a long
/// list is searched once.
fn rename(paths: Vec<&mut FieldPath>, depth: usize, value: &Value, shape: Shape) {
    let mut by_step: HashMap<Step, Vec<&mut FieldPath>> = HashMap::default();
    for path in paths {
        budget::make_room(0);
        if let Some(step) = path.0.get(depth) {
            by_step.entry(step.clone()).or_default().push(path);
        }
    }
    let mut selector = Selector::new(items(value), shape.item());
    for (step, mut paths) in by_step {
        if let Step::Field(name) = &step {
            if let Some(field) = value.get(name) {
                rename(paths, depth + 1, field, shape.field(name));
            }
        } else if let Some(&position) = selector.positions(&step).first() {
            for path in &mut paths {
                path.0[depth] = Step::Index(position);
            }
            rename(paths, depth + 1, &value[position], shape.item());
        }
    }
}

impl PathTree {
    /// What this tree selects in the object, to hold such paths against.
    pub fn by_position(&self, object: &Value, shape: Shape) -> Self {
        let mut positioned = Self::default();
        self.add_by_position(&mut positioned, object, shape);
        positioned
    }

    fn add_by_position(&self, positioned: &mut Self, value: &Value, shape: Shape) {
        positioned.whole |= self.whole;
        let mut selector = Selector::new(items(value), shape.item());
        for (step, inner) in self.children() {
            if let Step::Field(name) = step {
                inner.add_by_position(positioned.child(step), &value[name], shape.field(name));
            }
            for position in selector.positions(step) {
                let item = positioned.child(&Step::Index(position));
                inner.add_by_position(item, &value[position], shape.item());
            }
        }
    }
}
