//! A set of fields as a tree, and its `FieldsV1` form.

use crate::budget;
use crate::data::go_json;
use crate::data::path::Step;
use crate::data::value::{Text, Value, compare};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldSet {
    /// Whether this node itself is in the set.
    pub member: bool,
    /// Sorted by element, as `FieldsV1` spells it. None is empty.
    children: Vec<(Text, FieldSet)>,
}

/// One step down: `f:name`, or an item's `k:{…}`, `v:…` or `i:0`.
#[derive(Clone, Copy)]
pub enum Element<'a> {
    Field(&'a str),
    Spelt(&'a str),
}

pub(super) fn element_of_step(step: &Step) -> Option<String> {
    match step {
        Step::Field(name) => Some(format!("f:{name}")),
        Step::Keys(keys) => Some(format!(
            "k:{}",
            go_json::to_string(&Value::from_iter(keys.iter().cloned()).as_json())
        )),
        Step::Member(value) => Some(format!("v:{}", go_json::to_string(&value.as_json()))),
        Step::Index(_) | Step::Every => None,
    }
}

impl FieldSet {
    pub const MEMBER: Self = Self { member: true, children: Vec::new() };

    pub fn new(member: bool, mut children: Vec<(Text, FieldSet)>) -> Self {
        budget::make_room(0);
        children.retain(|(_, child)| !child.is_empty());
        if children.is_sorted_by(|left, right| compare(&left.0, &right.0).is_lt()) {
            return Self { member, children };
        }
        children.sort_by(|left, right| left.0.cmp(&right.0));
        children.dedup_by(|(element, later), (known, earlier)| {
            earlier.member |= element == known && later.member;
            element == known
        });
        Self { member, children }
    }

    pub fn of_fields(names: &[&str]) -> Self {
        names.iter().rfold(Self::MEMBER, |inner, name| {
            Self::new(false, vec![(format!("f:{name}").into(), inner)])
        })
    }

    pub fn from_fields_v1(value: Value) -> Result<Self, &'static str> {
        Self::read(value).map(|set| Self { member: false, ..set })
    }

    fn read(value: Value) -> Result<Self, &'static str> {
        let Value::Object(map) = value else { return Err("holds something other than a mapping") };
        // One key with no space or escape has only one spelling.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || br#"{}":_-/"#.contains(&byte);
        let mut member = map.is_empty();
        let mut children = Vec::with_capacity(map.len());
        for (element, child) in map {
            let element = match element.split_at_checked(2) {
                _ if element == "." => {
                    member = true;
                    continue;
                }
                Some(("f:" | "i:", _)) => element,
                Some(("k:" | "v:", json)) if json.bytes().all(is_plain) => element,
                // Other writers may space or order the JSON differently.
                Some((prefix @ ("k:" | "v:"), json)) => {
                    let value: Value =
                        serde_json::from_str(json).or(Err("has a key that is not JSON"))?;
                    go_json::with_prefix(prefix, &value.as_json()).into()
                }
                _ => return Err("has a key that starts with none of f:, k:, v: and i:"),
            };
            children.push((element, Self::read(child)?));
        }
        Ok(Self::new(member, children))
    }

    pub fn into_fields_v1(self) -> Value {
        let own = (self.member && !self.children.is_empty()).then(|| (".".into(), Self::MEMBER));
        own.into_iter()
            .chain(self.children)
            .map(|(element, child)| (element, child.into_fields_v1()))
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        !self.member && self.children.is_empty()
    }

    /// How many fields it has.
    pub fn count(&self) -> usize {
        let inside = self.children.iter().map(|(_, child)| child.count());
        usize::from(self.member) + inside.sum::<usize>()
    }

    pub fn children(&self) -> &[(Text, FieldSet)] {
        &self.children
    }

    fn position(&self, element: Element) -> Option<usize> {
        let found = self.children.binary_search_by(|(known, _)| match element {
            Element::Field(name) => {
                compare(&known[..2], "f:").then_with(|| compare(&known[2..], name))
            }
            Element::Spelt(element) => compare(known, element),
        });
        found.ok()
    }

    pub fn get(&self, element: Element) -> Option<&Self> {
        self.position(element).map(|position| &self.children[position].1)
    }

    pub fn at(&self, names: &[&str]) -> Option<&Self> {
        names.iter().try_fold(self, |set, name| set.get(Element::Field(name)))
    }

    /// The set's part for this field, and for each field around it, outermost first.
    pub(super) fn along<'a>(&'a self, elements: &[String]) -> impl Iterator<Item = &'a Self> {
        elements.iter().scan(self, |set, element| {
            set.get(Element::Spelt(element)).inspect(|inner| *set = inner)
        })
    }

    pub fn subtract(&mut self, other: &Self) {
        self.member &= !other.member;
        for (element, theirs) in &other.children {
            if let Some(position) = self.position(Element::Spelt(element)) {
                self.children[position].1.subtract(theirs);
            }
        }
        self.children.retain(|(_, child)| !child.is_empty());
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let shared = other.children.iter().filter_map(|(element, theirs)| {
            let both = self.get(Element::Spelt(element))?.intersection(theirs);
            (!both.is_empty()).then(|| (element.clone(), both))
        });
        Self { member: self.member && other.member, children: shared.collect() }
    }

    pub fn add(&mut self, other: Self) {
        let mut missing = Vec::new();
        for (element, theirs) in other.children {
            match self.position(Element::Spelt(&element)) {
                Some(position) => self.children[position].1.add(theirs),
                None => missing.push((element, theirs)),
            }
        }
        self.children.append(&mut missing);
        *self = Self::new(self.member || other.member, std::mem::take(&mut self.children));
    }
}
