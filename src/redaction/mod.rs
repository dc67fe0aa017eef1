//! The only way from a manifest's values into an answer.
//!
//! A [`Value`] has neither `Serialize` nor `Display`, so an answer cannot hold one. It holds a
//! [`Shown`], which only [`Screened::show`] makes. A [`Screened`] is reached by walking down from
//! [`Redaction::screen`], and so carries what is hidden at its place. Hashing and storing need ways
//! round this, and a test lists the files that may use each.
//!
//! Paths hold values too, as the keys of list items. They are made from a [`Trail`], which names
//! items through the same screen.

mod mask;
mod screen;
mod shown;
mod trail;

use foldhash::HashSet;

pub use screen::{Screen, Screened};
pub use shown::{REDACTED, Shown, Unredacted};
pub use trail::{ListNames, PathBudget, Trail};

use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::kube::PathTree;
use crate::kube::schema::Shape;
use mask::Mask;

/// What is hidden in one resource, in every version of it.
#[derive(Clone, Default)]
pub struct Hidden {
    pub paths: PathTree,
    /// Scalars that are hidden wherever they stand.
    pub values: HashSet<Value>,
    /// Finds more places in one version, by what that version holds.
    pub find_more: Option<fn(object: &Value) -> PathTree>,
}

pub struct Redaction<'s> {
    hidden: Hidden,
    shape: Shape<'s>,
}

impl<'s> Redaction<'s> {
    pub fn new(hidden: Hidden, shape: Shape<'s>) -> Self {
        Self { hidden, shape }
    }

    /// For an object that is made from another, whose hidden places are not known in it.
    pub fn all_or_nothing(hides_all: bool, shape: Shape<'s>) -> Self {
        let mut hidden = Hidden::default();
        if hides_all {
            hidden.paths.add(&FieldPath::default());
        }
        Self::new(hidden, shape)
    }

    pub fn hides_part_of(&self, object: &Value) -> bool {
        !self.hides_nothing() && !self.mask(object).is_clear()
    }

    pub fn hides_nothing(&self) -> bool {
        self.hidden.paths.is_empty() && !self.hides_copies() && !self.finds_more()
    }

    pub fn hides_copies(&self) -> bool {
        !self.hidden.values.is_empty()
    }

    pub fn finds_more(&self) -> bool {
        self.hidden.find_more.is_some()
    }

    /// The same, but a value is not hidden for being equal to a hidden one.
    pub fn without_copies(&self) -> Self {
        let Hidden { paths, find_more, .. } = &self.hidden;
        let hidden = Hidden { paths: paths.clone(), find_more: *find_more, ..Hidden::default() };
        Self::new(hidden, self.shape)
    }

    /// The same, for another version of the kind.
    pub fn with_shape<'t>(&self, shape: Shape<'t>) -> Redaction<'t> {
        Redaction::new(self.hidden.clone(), shape)
    }

    /// The paths start at the root of a whole object. In anything else they would miss the secrets,
    /// so all of it is hidden.
    pub fn screen<'a>(&self, object: &'a Value) -> Screen<'a> {
        let is_whole = || object["kind"].is_string() && object["metadata"].is_object();
        if self.hides_nothing() || is_whole() {
            Screen::new(object, self.mask(object))
        } else {
            Screen::opaque(object)
        }
    }

    /// For some of an object's fields, each still at its own path.
    pub fn screen_excerpt<'a>(&self, excerpt: &'a Value) -> Screen<'a> {
        Screen::new(excerpt, self.mask(excerpt))
    }

    fn mask(&self, object: &Value) -> Mask {
        let Hidden { paths, values, find_more } = &self.hidden;
        let mut mask = Mask::at_paths(paths, object, self.shape);
        if let Some(find_more) = find_more {
            mask.cover(&find_more(object), object, self.shape);
        }
        if !values.is_empty() {
            mask.cover_scalars(object, &|scalar| values.contains(scalar));
        }
        mask
    }
}

#[cfg(test)]
mod tests;
