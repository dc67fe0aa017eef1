//! The part of an object that applying can change, in its two readings: as sent and as stored.

use super::kinds::{KnownKind, fold_string_data};
use super::{Fidelity, Parts, keep_filled_in, normalised};
use crate::data::value::{Value, items, or_null};
use crate::diagnostic::Result;
use crate::kube::schema::{Kind, Shape};

/// An object twice: as sent, which says what is set, and as stored, which is what compares.
#[derive(Clone)]
pub struct Body {
    /// With a Secret's `stringData` folded.
    pub sent: Value,
    pub stored: Value,
    unfolded: Option<Value>,
}

impl Body {
    /// The body of a whole manifest.
    pub fn of(manifest: Value, kind: Kind) -> Result<Self> {
        Self::new(Parts::of(manifest, kind).body, kind.shape)
    }

    pub fn new(sent: Value, shape: Shape) -> Result<Self> {
        Self::beside(sent, None, shape)
    }

    /// The same as [`Self::new`], and quicker by all that it has in common with `other`.
    pub fn beside(sent: Value, other: Option<&Self>, shape: Shape) -> Result<Self> {
        Self::make(sent, &Value::Null, or_null(other.map(|other| &other.stored)), shape)
    }

    /// As an update of `old`, which is as stored.
    pub fn replacing(sent: Value, old: &Value, shape: Shape) -> Result<Self> {
        Self::make(sent, old, old, shape)
    }

    fn make(mut sent: Value, old: &Value, known: &Value, shape: Shape) -> Result<Self> {
        let unfolded = sent.get("stringData").map(|_| sent.clone());
        fold_string_data(&mut sent, shape);
        let mut filled = sent.clone();
        if !old.is_null() {
            keep_filled_in(&mut filled, old, shape);
        }
        let mut stored = normalised(&filled, known, shape, Fidelity::AsStored)?;
        (KnownKind::of(shape).on_update)(&mut stored, old);
        Ok(Self { sent, stored, unfolded })
    }

    /// As kubectl sees it, to which `stringData` is a field like any other.
    pub fn as_written(&self) -> &Value {
        self.unfolded.as_ref().unwrap_or(&self.sent)
    }

    pub fn view(&self) -> View<'_> {
        View { sent: &self.sent, stored: &self.stored }
    }
}

/// One place in a [`Body`]. Null stands for absent.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub sent: &'a Value,
    pub stored: &'a Value,
}

impl<'a> View<'a> {
    pub const ABSENT: View<'static> = View { sent: &Value::Null, stored: &Value::Null };

    pub fn field(self, name: &str) -> Self {
        Self { sent: &self.sent[name], stored: &self.stored[name] }
    }

    pub fn item(self, position: Option<usize>) -> Self {
        position.map_or(View::ABSENT, |at| Self { sent: &self.sent[at], stored: &self.stored[at] })
    }

    pub fn is_set(self) -> bool {
        !self.sent.is_null()
    }

    pub fn items(self) -> &'a [Value] {
        items(self.sent)
    }
}
