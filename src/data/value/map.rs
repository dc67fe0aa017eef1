//! A map as a vector, sorted by key, which is the order that Go writes. Its copies share that vector
//! until one of them is changed.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use ecow::EcoVec;

use super::{Text, Value};
use crate::budget;

/// Up to here, looking at every key is quicker than halving.
const SHORT: usize = 16;

/// Inserting anywhere but at the end moves what follows, so build large maps with `collect` or
/// `extend`.
#[derive(Clone, Debug, Default, Eq)]
pub struct Map {
    entries: EcoVec<Entry>,
    /// Has the [`bit_for`] each key. Rules mostly ask for fields that are absent, which this tells at once.
    key_bits: u64,
}

type Entry = (Text, Value);

/// What [`Map::try_edited`] does with one value.
pub enum Edit {
    Keep,
    Replace(Value),
    Remove,
}

/// The entries of a map to be, in any order. Of those with one key, the last wins.
pub struct Entries(EcoVec<Entry>);

impl Entries {
    pub fn with_capacity(entries: usize) -> Self {
        budget::make_room(entries * size_of::<Entry>());
        Self(EcoVec::with_capacity(entries))
    }

    #[inline]
    pub fn push(&mut self, key: Text, value: Value) {
        if self.0.len() == self.0.capacity() {
            budget::make_room(size_of_val(self.0.as_slice()));
        }
        self.0.push((key, value));
    }
}

impl PartialEq for Map {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is_copy_of(other) || self.entries == other.entries
    }
}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries.hash(state);
    }
}

pub struct Iter<'a>(std::slice::Iter<'a, (Text, Value)>);

impl<'a> Iterator for Iter<'a> {
    type Item = (&'a Text, &'a Value);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// Keys share bits, so only a bit that is clear says anything.
#[inline]
fn bit_for(key: &str) -> u64 {
    let last = key.as_bytes().last().copied().map_or(0, usize::from);
    1 << ((7 * key.len() + last) % 64)
}

/// Byte order. Keys mostly differ early, so a loop beats a call to `memcmp`.
pub fn compare(left: &str, right: &str) -> Ordering {
    let differing = left.bytes().zip(right.bytes()).find(|(left, right)| left != right);
    differing.map_or_else(|| left.len().cmp(&right.len()), |(left, right)| left.cmp(&right))
}

impl Map {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_capacity(entries: usize) -> Self {
        Self { entries: Entries::with_capacity(entries).0, key_bits: 0 }
    }

    /// Whether the two share their entries. Equal maps need not.
    #[inline]
    pub fn is_copy_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.entries.as_slice(), other.entries.as_slice())
    }

    /// Changing them copies them first, if they are shared.
    fn entries_mut(&mut self) -> &mut EcoVec<Entry> {
        if !self.entries.is_unique() {
            budget::make_room(self.entries.capacity() * size_of::<Entry>());
        }
        &mut self.entries
    }

    fn value_mut(&mut self, position: usize) -> &mut Value {
        &mut self.entries_mut().make_mut()[position].1
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Where the key is, or else where it belongs.
    fn search(&self, key: &str) -> Result<usize, usize> {
        match self.entries.last() {
            Some((last, _)) if compare(last, key).is_ge() => {
                self.entries.binary_search_by(|(known, _)| compare(known, key))
            }
            _ => Err(self.entries.len()),
        }
    }

    #[inline]
    fn position(&self, key: &str) -> Option<usize> {
        if self.key_bits & bit_for(key) == 0 { None } else { self.look_for(key) }
    }

    fn look_for(&self, key: &str) -> Option<usize> {
        if self.entries.len() > SHORT {
            self.search(key).ok()
        } else {
            self.entries.iter().position(|(known, _)| known == key)
        }
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|position| &self.entries[position].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|position| self.value_mut(position))
    }

    pub fn get_or_insert_with(&mut self, key: &str, make: impl FnOnce() -> Value) -> &mut Value {
        let position = self.search(key).unwrap_or_else(|position| {
            self.insert_at(position, key.into(), make());
            position
        });
        self.value_mut(position)
    }

    pub fn insert(&mut self, key: Text, value: Value) {
        match self.search(&key) {
            Ok(position) => *self.value_mut(position) = value,
            Err(position) => self.insert_at(position, key, value),
        }
    }

    fn insert_at(&mut self, position: usize, key: Text, value: Value) {
        self.key_bits |= bit_for(&key);
        self.entries_mut().insert(position, (key, value));
    }

    pub fn remove_entry(&mut self, key: &str) -> Option<(Text, Value)> {
        self.position(key).map(|position| self.entries_mut().remove(position))
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.remove_entry(key).map(|(_, value)| value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.entries_mut().retain(|(key, value)| keep(key, value));
    }

    /// A copy, which shares its entries if none is edited. Otherwise it has room for `spare` more.
    pub fn try_edited<E>(
        &self,
        spare: usize,
        mut edit: impl FnMut(&Text, &Value) -> Result<Edit, E>,
    ) -> Result<Self, E> {
        let mut edited: Option<Self> = None;
        for (position, (key, value)) in self.entries.iter().enumerate() {
            let new = match edit(key, value)? {
                Edit::Keep if edited.is_none() => continue,
                Edit::Keep => Some(value.clone()),
                Edit::Replace(new) => Some(new),
                Edit::Remove => None,
            };
            let edited = edited.get_or_insert_with(|| {
                let mut start =
                    Self { key_bits: self.key_bits, ..Self::with_capacity(self.len() + spare) };
                start.entries.extend_from_slice(&self.entries[..position]);
                start
            });
            if let Some(new) = new {
                edited.entries.push((key.clone(), new));
            }
        }
        Ok(edited.unwrap_or_else(|| self.clone()))
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter(self.entries.iter())
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries_mut().make_mut().iter_mut().map(|(_, value)| value)
    }
}

impl From<Entries> for Map {
    fn from(Entries(mut entries): Entries) -> Self {
        budget::make_room(0);
        if !entries.is_sorted_by(|left, right| compare(&left.0, &right.0).is_lt()) {
            entries.make_mut().sort_by(|left, right| compare(&left.0, &right.0));
            if entries.windows(2).any(|pair| compare(&pair[0].0, &pair[1].0).is_eq()) {
                let alike = entries.chunk_by(|left, right| left.0 == right.0);
                entries = alike.filter_map(<[Entry]>::last).cloned().collect();
            }
        }
        let key_bits = entries.iter().fold(0, |bits, (key, _)| bits | bit_for(key));
        Self { entries, key_bits }
    }
}

impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut all = Entries::with_capacity(entries.size_hint().0);
        entries.for_each(|(key, value)| all.push(key, value));
        all.into()
    }
}

impl Extend<(Text, Value)> for Map {
    fn extend<I: IntoIterator<Item = (Text, Value)>>(&mut self, entries: I) {
        self.entries_mut().extend(entries);
        *self = Entries(std::mem::take(&mut self.entries)).into();
    }
}

impl IntoIterator for Map {
    type Item = (Text, Value);
    type IntoIter = ecow::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'a> IntoIterator for &'a Map {
    type Item = (&'a Text, &'a Value);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}
