//! Telling the items of a list apart, and pairing those of two lists in linear time.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashMapExt};

use super::Shape;
use super::node::List;
use crate::data::value::Value;

/// Identifies items by their key fields or, in a set, by themselves.
#[derive(Clone, Copy)]
pub struct Keyer<'a> {
    /// Empty for a set.
    pub names: &'a [String],
    pub item: Shape<'a>,
}

#[derive(Clone, Copy)]
pub struct Key<'a> {
    keyer: Keyer<'a>,
    item: &'a Value,
}

impl<'a> Key<'a> {
    /// Each key field and its value, which may be the schema's default.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Option<&'a Value>)> {
        self.keyer
            .names
            .iter()
            .map(move |name| (name.as_str(), self.keyer.item.read(self.item, name)))
    }

    fn is_whole_item(self) -> bool {
        self.keyer.is_set() || !self.item.is_object()
    }
}

/// The key fields that have a value.
impl serde::Serialize for Key<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(self.fields().filter_map(|(name, value)| Some((name, value?.as_json()))))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        if self.is_whole_item() || other.is_whole_item() {
            return self.item == other.item;
        }
        self.fields().zip(other.fields()).all(|((_, left), (_, right))| left == right)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_whole_item() {
            self.item.hash(state);
        } else {
            self.fields().for_each(|(_, value)| value.hash(state));
        }
    }
}

impl<'a> Shape<'a> {
    /// A field of `item` as the server would hold it: its default if it is absent.
    pub fn read(self, item: &'a Value, name: &str) -> Option<&'a Value> {
        match item.get(name) {
            None | Some(Value::Null) => self.field(name).default_value(),
            Some(Value::String(text))
                if text.is_empty() && self.field(name).storage().omits_zero =>
            {
                self.field(name).default_value()
            }
            value => value,
        }
    }
}

impl<'a> Keyer<'a> {
    pub(super) fn new(list: &'a List, shape: Shape<'a>) -> Option<Self> {
        match list {
            List::Atomic => None,
            List::Set => Some(Self { names: &[], item: shape.item() }),
            List::Keyed(names) => Some(Self { names, item: shape.item() }),
        }
    }

    pub fn is_set(self) -> bool {
        self.names.is_empty()
    }

    pub fn key(self, item: &'a Value) -> Key<'a> {
        Key { keyer: self, item }
    }

    /// The positions at which each key stands, last first.
    pub fn index(self, items: &'a [Value]) -> HashMap<Key<'a>, Vec<usize>> {
        let mut index: HashMap<Key, Vec<usize>> = HashMap::default();
        for (position, item) in items.iter().enumerate().rev() {
            index.entry(self.key(item)).or_default().push(position);
        }
        index
    }

    /// For each item of `left`, its partner's position in `right`. Repeats pair by occurrence.
    pub fn pair(self, left: &'a [Value], right: &'a [Value]) -> Vec<Option<usize>> {
        let aligned =
            left.iter().zip(right).take_while(|(l, r)| self.key(l) == self.key(r)).count();
        let mut partners = Vec::with_capacity(left.len());
        partners.extend((0..aligned).map(Some));
        if aligned == left.len() || aligned == right.len() {
            partners.resize(left.len(), None);
        } else {
            let mut index = self.index(&right[aligned..]);
            let mut partner = |item| Some(aligned + index.get_mut(&self.key(item))?.pop()?);
            partners.extend(left[aligned..].iter().map(&mut partner));
        }
        partners
    }

    /// The positions, in a list of this length, that `pair` left without a partner.
    pub fn unpaired(
        partners: &[Option<usize>],
        length: usize,
    ) -> impl Iterator<Item = usize> + use<> {
        let mut paired = vec![false; length];
        partners.iter().flatten().for_each(|&position| paired[position] = true);
        (0..length).filter(move |&position| !paired[position])
    }
}

/// Says which items of a list share their key with another, looking only when first asked.
pub struct Repeats<'a> {
    keyer: Keyer<'a>,
    items: &'a [Value],
    /// The list it is compared with, in which a key must not repeat either.
    others: &'a [Value],
    repeated: OnceCell<Vec<bool>>,
}

impl<'a> Repeats<'a> {
    pub fn new(keyer: Keyer<'a>, items: &'a [Value], others: &'a [Value]) -> Self {
        Self { keyer, items, others, repeated: OnceCell::new() }
    }

    pub fn is_repeated(&self, position: usize) -> bool {
        // Up to here, counting is quicker than building a table.
        const SHORT: usize = 4;
        if self.items.len().max(self.others.len()) <= SHORT {
            let key = self.keyer.key(&self.items[position]);
            let count =
                |list: &'a [Value]| list.iter().filter(|item| self.keyer.key(item) == key).count();
            return count(self.items) > 1 || count(self.others) > 1;
        }
        self.repeated.get_or_init(|| self.find_repeated())[position]
    }

    fn find_repeated(&self) -> Vec<bool> {
        #[derive(Default)]
        struct Counts {
            in_items: usize,
            in_others: usize,
        }
        let mut counts: HashMap<Key, Counts> = HashMap::with_capacity(self.items.len());
        for item in self.items {
            counts.entry(self.keyer.key(item)).or_default().in_items += 1;
        }
        for item in self.others {
            counts.entry(self.keyer.key(item)).or_default().in_others += 1;
        }
        let is_repeated = |item| {
            let counts = &counts[&self.keyer.key(item)];
            counts.in_items > 1 || counts.in_others > 1
        };
        self.items.iter().map(is_repeated).collect()
    }
}
