//! Many paths as one tree, and what they select in an object.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items};
use crate::kube::schema::Shape;

#[derive(Clone, Debug, Default)]
pub struct PathTree {
    /// A path ends here, so everything below is meant.
    pub whole: bool,
    /// That this list item exists is meant, though not all it holds.
    pub presence: bool,
    /// In the order first added, so that every walk is repeatable.
    children: Vec<(Step, PathTree)>,
    positions: HashMap<Step, usize>,
}

impl<'a> FromIterator<&'a FieldPath> for PathTree {
    fn from_iter<I: IntoIterator<Item = &'a FieldPath>>(paths: I) -> Self {
        let mut tree = Self::default();
        paths.into_iter().for_each(|path| tree.add(path));
        tree
    }
}

impl PathTree {
    pub fn add(&mut self, path: &FieldPath) {
        self.add_steps(&path.0);
    }

    pub fn add_steps(&mut self, steps: &[Step]) {
        steps.iter().fold(self, |tree, step| tree.child(step)).whole = true;
    }

    pub fn child(&mut self, step: &Step) -> &mut Self {
        let position = self.positions.get(step).copied().unwrap_or_else(|| {
            budget::make_room_in(&self.children, 1);
            self.positions.insert(step.clone(), self.children.len());
            self.children.push((step.clone(), Self::default()));
            self.children.len() - 1
        });
        &mut self.children[position].1
    }

    /// Takes out this path, what it encloses and what encloses it. A position cannot be matched with
    /// a key, so it takes out the whole list.
    pub fn remove(&mut self, steps: &[Step]) {
        self.whole = false;
        match steps.split_first() {
            None | Some((Step::Index(_), _)) => *self = Self::default(),
            Some((step, rest)) => {
                if let Some(&position) = self.positions.get(step) {
                    self.children[position].1.remove(rest);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.whole && self.children.is_empty()
    }

    /// Whether this very path, or one that encloses it, is in the tree.
    pub fn covers(&self, path: &FieldPath) -> bool {
        let mut along = path.0.iter().scan(self, |tree, step| {
            *tree = &tree.children[*tree.positions.get(step)?].1;
            Some(*tree)
        });
        self.whole || along.any(|tree| tree.whole)
    }

    pub fn children(&self) -> &[(Step, PathTree)] {
        &self.children
    }

    /// Whether some path leads to a value in this one.
    fn is_in(&self, value: &Value, shape: Shape) -> bool {
        if self.whole {
            return true;
        }
        let items = items(value);
        let mut selector = Selector::new(items, shape.item());
        self.children.iter().any(|(step, child)| match step {
            Step::Field(name) => {
                value.get(name).is_some_and(|field| child.is_in(field, shape.field(name)))
            }
            _ => {
                selector.positions(step).into_iter().any(|at| child.is_in(&items[at], shape.item()))
            }
        })
    }
}

impl FieldPath {
    pub fn is_in(&self, object: &Value, shape: Shape) -> bool {
        PathTree::from_iter([self]).is_in(object, shape)
    }
}

/// Lists up to this long are searched, not indexed.
const SHORT_LIST: usize = 16;

type Index<'a> = HashMap<Vec<Option<Cow<'a, Value>>>, Vec<usize>>;

/// Finds the items of one list that steps select.
pub struct Selector<'a> {
    items: &'a [Value],
    item: Shape<'a>,
    /// The index last built, and the fields it is by.
    index: Option<(Vec<String>, Index<'a>)>,
}

/// In a path `true` is a word like any other, so it finds both the string and the boolean.
fn comparable(value: &Value) -> Cow<'_, Value> {
    match value {
        Value::Bool(flag) => Cow::Owned(flag.to_string().into()),
        other => Cow::Borrowed(other),
    }
}

impl<'a> Selector<'a> {
    pub fn new(items: &'a [Value], item: Shape<'a>) -> Self {
        Self { items, item, index: None }
    }

    pub fn positions(&mut self, step: &Step) -> Vec<usize> {
        budget::make_room(0);
        let (names, wanted): (Vec<&str>, Vec<_>) = match step {
            Step::Field(_) => return Vec::new(),
            Step::Every => return (0..self.items.len()).collect(),
            Step::Index(position) => {
                return self.items.get(*position).map(|_| *position).into_iter().collect();
            }
            Step::Member(value) => (Vec::new(), vec![Some(comparable(value))]),
            Step::Keys(keys) => {
                keys.iter().map(|(name, value)| (name.as_str(), Some(comparable(value)))).unzip()
            }
        };
        let (items, shape) = (self.items, self.item);
        let key_of = |item: &'a Value| -> Vec<_> {
            match names[..] {
                [] => vec![Some(comparable(item))],
                _ => names.iter().map(|name| shape.read(item, name).map(comparable)).collect(),
            }
        };
        if items.len() <= SHORT_LIST {
            return (0..items.len())
                .filter(|&position| key_of(&items[position]) == wanted)
                .collect();
        }
        self.index.take_if(|(indexed, _)| !indexed.iter().eq(names.iter().copied()));
        let (_, index) = self.index.get_or_insert_with(|| {
            let mut index = Index::default();
            for (position, item) in items.iter().enumerate() {
                budget::make_room(0);
                index.entry(key_of(item)).or_default().push(position);
            }
            (names.iter().copied().map(String::from).collect(), index)
        });
        let wanted: Vec<_> =
            wanted.into_iter().map(|value| value.map(|v| Cow::Owned(v.into_owned()))).collect();
        index.get(&wanted).cloned().unwrap_or_default()
    }
}
