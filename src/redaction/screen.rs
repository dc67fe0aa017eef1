//! An object together with what is hidden in it, and the places in it.

use super::mask::{HIDDEN, Mask};
use super::{REDACTED, Shown};
use crate::data::value::{Text, Value, items};

/// One object, ready to be walked and reported on.
pub struct Screen<'a> {
    object: &'a Value,
    mask: Mask,
}

impl<'a> Screen<'a> {
    pub(super) fn new(object: &'a Value, mask: Mask) -> Self {
        Self { object, mask }
    }

    /// For an object whose secrets are known by their look, not by their place.
    pub fn hiding(object: &'a Value, is_secret: impl Fn(&Value) -> bool) -> Self {
        let mut mask = Mask::default();
        mask.cover_scalars(object, &is_secret);
        Self::new(object, mask)
    }

    /// An object of which nothing can be shown.
    pub fn opaque(object: &'a Value) -> Self {
        Self::new(object, Mask::uniform(true))
    }

    pub fn root(&self) -> Screened<'_> {
        Screened { value: self.object, mask: &self.mask }
    }
}

/// One place in a [`Screen`]: the value there, and what is hidden of it.
#[derive(Clone, Copy)]
pub struct Screened<'a> {
    value: &'a Value,
    mask: &'a Mask,
}

impl<'a> Screened<'a> {
    /// A value of which nothing can be shown, for a walk that reports none of it.
    pub fn hidden(value: &'a Value) -> Self {
        Self { value, mask: &HIDDEN }
    }

    /// For comparing and deciding. What this gives cannot go into an answer.
    pub fn raw(self) -> &'a Value {
        self.value
    }

    pub fn get(self, name: &str) -> Option<Self> {
        Some(Self { value: self.value.get(name)?, mask: self.mask.field(name) })
    }

    /// Null if there is no such field.
    #[inline]
    pub fn field(self, name: &str) -> Self {
        Self { value: &self.value[name], mask: self.mask.field(name) }
    }

    /// Null if there is no such item.
    pub fn item(self, position: usize) -> Self {
        Self { value: &self.value[position], mask: self.mask.item(position) }
    }

    /// Empty unless this is a map.
    pub fn fields(self) -> impl Iterator<Item = (&'a Text, Self)> {
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(move |(name, value)| (name, Self { value, mask: self.mask.field(name) }))
    }

    /// Empty unless this is a list.
    pub fn items(self) -> impl Iterator<Item = Self> {
        (0..items(self.value).len()).map(move |position| self.item(position))
    }

    pub(super) fn is_hidden(self) -> bool {
        self.mask.hides_all()
    }

    /// The text of a string that is not hidden.
    pub fn visible_text(self) -> Option<&'a str> {
        self.value.as_str().filter(|_| !self.is_hidden())
    }

    pub fn show(self) -> Shown {
        Shown::new(self.replace_hidden(&mut |_| REDACTED.into()))
    }

    /// A copy in which `stand_in` has replaced each hidden scalar. Keys stay, so that an answer can
    /// say which value changed.
    pub fn replace_hidden(self, stand_in: &mut impl FnMut(&Value) -> Value) -> Value {
        if self.mask.is_clear() {
            return self.value.clone();
        }
        match self.value {
            Value::Object(_) => self
                .fields()
                .map(|(name, field)| (name.clone(), field.replace_hidden(stand_in)))
                .collect(),
            Value::Array(_) => self.items().map(|item| item.replace_hidden(stand_in)).collect(),
            Value::Null => Value::Null,
            scalar if self.is_hidden() => stand_in(scalar),
            scalar => scalar.clone(),
        }
    }
}
