//! The only way from a manifest's values into an answer.
//!
//! A [`Value`] cannot be serialised or formatted, so an answer cannot hold one. It holds a
//! [`Shown`], which only [`Screened::show`] makes. A [`Screened`] is reached by walking down from
//! [`Redaction::screen`], and so carries what is hidden at its place. A value that was reached or
//! copied in any other way has no means of being shown.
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

    /// `object` is a whole object, since the paths start at its root.
    pub fn screen<'a>(&self, object: &'a Value) -> Screen<'a> {
        Screen::new(object, Mask::at_paths(&self.paths, object, self.shape))
    }
}

#[cfg(test)]
mod tests;
