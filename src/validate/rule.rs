//! The regular rules, as data, and the rules of one type.

use super::at::{At, either, refuse_repeats};
use super::syntax::Syntax;

/// A demand on one value. All but `Required` pass over an absent one.
#[derive(Clone, Copy)]
pub enum Rule {
    /// Present, and not an empty string or list.
    Required,
    /// For a string that may be absent, but that the server tells from an empty one.
    NotEmpty,
    OneOf(&'static [&'static str]),
    Is(Syntax),
    AtLeast(i64),
    /// Both ends are allowed.
    Between(i64, i64),
    MaxBytes(usize),
    /// Of a list or a map.
    MaxItems(usize),
    /// No two items of this list are equal.
    Unique,
    /// No two items of this list have the same value in this field.
    UniqueBy(&'static str),
    /// For each item of a list, or each value of a map.
    Each(&'static [Rule]),
    /// For each key of a map.
    Keys(Syntax),
    /// For a string that the server stores even when it is empty, and then takes as absent.
    UnlessEmpty(&'static [Rule]),
    /// From this minor version of Kubernetes on.
    Since(u8, &'static [Rule]),
    /// Up to this minor version of Kubernetes, but not in it.
    Before(u8, &'static [Rule]),
    With(fn(At)),
}

impl At<'_> {
    /// Stops at the first rule that the value itself breaks, and tells whether there was none.
    pub fn check(self, rules: &[Rule]) -> bool {
        rules.iter().all(|rule| rule.holds(self))
    }
}

impl Rule {
    /// Reports what is wrong. A fault inside a list or map does not count against the whole.
    fn holds(self, at: At) -> bool {
        match self {
            Self::Required if at.is_empty() && !at.value().is_object() => {
                at.missing();
                return false;
            }
            Self::NotEmpty if at.is("") => {
                at.missing();
                return false;
            }
            Self::Since(minor, rules) => return at.minor() < minor || at.check(rules),
            Self::Before(minor, rules) => return at.minor() >= minor || at.check(rules),
            _ if !at.is_set() => {}
            Self::UnlessEmpty(rules) => return at.is_empty() || at.check(rules),
            Self::Unique => refuse_repeats(at.items()),
            Self::UniqueBy(name) => refuse_repeats(at.items().map(|item| item.field(name))),
            Self::Each(rules) => {
                for inner in at.items().chain(at.entries().map(|(_, entry)| entry)) {
                    inner.check(rules);
                }
            }
            Self::Keys(syntax) => {
                for (_, entry) in at.entries().filter(|(key, _)| !syntax.accepts(key)) {
                    entry.invalid_key(syntax.demand);
                }
            }
            Self::With(check) => check(at),
            _ => {
                if let Some(demand) = self.unmet_demand(at) {
                    at.invalid(demand);
                    return false;
                }
            }
        }
        true
    }

    fn unmet_demand(self, at: At) -> Option<String> {
        let text = at.value().as_str();
        match self {
            Self::OneOf(choices) if !choices.contains(&text?) => {
                let shown = choices.iter().filter(|choice| !choice.is_empty());
                Some(format!("must be {}", either(shown.map(|choice| choice.to_string()))))
            }
            Self::Is(syntax) if !syntax.accepts(text?) => Some(syntax.demand.into()),
            Self::AtLeast(0) if at.int()? < 0 => Some("cannot be negative".into()),
            Self::AtLeast(least) if at.int()? < least => Some(format!("must be at least {least}")),
            Self::Between(least, most) if !(least..=most).contains(&at.int()?) => {
                Some(format!("must be from {least} to {most}"))
            }
            Self::MaxBytes(most) if text?.len() > most => {
                Some(format!("must be at most {most} bytes long"))
            }
            Self::MaxItems(most) if text.is_none() && at.len() > most => {
                Some(format!("can hold at most {most}, and has {}", at.len()))
            }
            _ => None,
        }
    }
}

/// The rules of one type, which hold wherever it stands in an object. What holds only in some
/// places belongs to the type around them.
pub struct Type {
    /// As the built-in table has it, such as `core.v1.Container`.
    pub name: &'static str,
    pub fields: &'static [(&'static str, &'static [Rule])],
    /// The rules across its fields.
    pub across: fn(At),
    /// For the type of a whole object, the rules of `metadata.name`. None for any other type.
    pub object_name: Option<Syntax>,
    /// Whether the rules of the types in one of its fields are left out.
    pub skips: fn(At, field: &str) -> bool,
}

impl Type {
    pub const fn named(name: &'static str) -> Self {
        Self { name, fields: &[], across: |_| {}, object_name: None, skips: |_, _| false }
    }

    /// The type of a whole object, whose name has this syntax.
    pub const fn kind(name: &'static str, object_name: Syntax) -> Self {
        Self { object_name: Some(object_name), ..Self::named(name) }
    }

    pub const fn fields(self, fields: &'static [(&'static str, &'static [Rule])]) -> Self {
        Self { fields, ..self }
    }

    pub const fn and(self, across: fn(At)) -> Self {
        Self { across, ..self }
    }

    /// For a type that the server does not look into, or whose own rules do the walking.
    pub const fn opaque(self) -> Self {
        self.skipping(|_, _| true)
    }

    pub const fn skipping(self, skips: fn(At, field: &str) -> bool) -> Self {
        Self { skips, ..self }
    }

    pub fn check(&self, at: At) {
        for (name, rules) in self.fields {
            at.field(name).check(rules);
        }
        (self.across)(at);
    }
}
