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

use std::borrow::Cow;

pub use screen::{Screen, Screened};
pub use shown::{REDACTED, Shown, Unredacted};
pub use trail::{ListNames, PathBudget, Trail};

use crate::data::value::Value;
use crate::kube::PathTree;
use crate::kube::schema::Shape;
use mask::Mask;

/// What is hidden in one resource, in every version of it.
pub struct Redaction<'s> {
    paths: Cow<'static, PathTree>,
    shape: Shape<'s>,
}

impl<'s> Redaction<'s> {
    pub fn new(paths: Cow<'static, PathTree>, shape: Shape<'s>) -> Self {
        Self { paths, shape }
    }

    pub fn hides_nothing(&self) -> bool {
        self.paths.is_empty()
    }

    /// The same paths, for another version of the kind.
    pub fn with_shape<'t>(&self, shape: Shape<'t>) -> Redaction<'t> {
        Redaction::new(self.paths.clone(), shape)
    }

    /// The paths start at the root of a whole object. In anything else they would miss the secrets,
    /// so all of it is hidden.
    pub fn screen<'a>(&self, object: &'a Value) -> Screen<'a> {
        let is_whole = || object["kind"].is_string() && object["metadata"].is_object();
        if self.hides_nothing() || is_whole() {
            Screen::new(object, Mask::at_paths(&self.paths, object, self.shape))
        } else {
            Screen::new(object, Mask::uniform(true))
        }
    }

    /// For some of an object's fields, each still at its own path.
    pub fn screen_excerpt<'a>(&self, excerpt: &'a Value) -> Screen<'a> {
        Screen::new(excerpt, Mask::at_paths(&self.paths, excerpt, self.shape))
    }
}

#[cfg(test)]
mod tests;
