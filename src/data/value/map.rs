//! A map as a vector, sorted by key, which is the order that Go writes.

use std::cmp::Ordering;

use super::{Text, Value};
use crate::budget;

/// Up to here, looking at every key is quicker than halving.
const SHORT: usize = 16;

/// Inserting anywhere but at the end moves what follows, so build large maps with `collect` or
/// `extend`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Map(Vec<(Text, Value)>);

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
        budget::make_room(entries * size_of::<(Text, Value)>());
        Self(Vec::with_capacity(entries))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where the key is, or else where it belongs.
    fn search(&self, key: &str) -> Result<usize, usize> {
        match self.0.last() {
            Some((last, _)) if compare(last, key).is_ge() => {
                self.0.binary_search_by(|(known, _)| compare(known, key))
            }
            _ => Err(self.0.len()),
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        if self.0.len() > SHORT {
            self.search(key).ok()
        } else {
            self.0.iter().position(|(known, _)| known == key)
        }
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|position| &self.0[position].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|position| &mut self.0[position].1)
    }

    pub fn get_or_insert_with(&mut self, key: &str, make: impl FnOnce() -> Value) -> &mut Value {
        let position = self.search(key).unwrap_or_else(|position| {
            self.0.insert(position, (key.into(), make()));
            position
        });
        &mut self.0[position].1
    }

    pub fn insert(&mut self, key: Text, value: Value) {
        match self.search(&key) {
            Ok(position) => self.0[position].1 = value,
            Err(position) => self.0.insert(position, (key, value)),
        }
    }

    pub fn remove_entry(&mut self, key: &str) -> Option<(Text, Value)> {
        self.position(key).map(|position| self.0.remove(position))
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.remove_entry(key).map(|(_, value)| value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter(self.0.iter())
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().map(|(_, value)| value)
    }
}

/// Of entries with one key, the last wins.
impl From<Vec<(Text, Value)>> for Map {
    fn from(mut entries: Vec<(Text, Value)>) -> Self {
        budget::make_room(0);
        if !entries.is_sorted_by(|left, right| compare(&left.0, &right.0).is_lt()) {
            entries.sort_by(|left, right| compare(&left.0, &right.0));
            entries.dedup_by(|later, earlier| {
                let repeats = later.0 == earlier.0;
                if repeats {
                    std::mem::swap(later, earlier);
                }
                repeats
            });
        }
        Self(entries)
    }
}

impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

impl Extend<(Text, Value)> for Map {
    fn extend<I: IntoIterator<Item = (Text, Value)>>(&mut self, entries: I) {
        self.0.extend(entries);
        *self = std::mem::take(&mut self.0).into();
    }
}

impl IntoIterator for Map {
    type Item = (Text, Value);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Map {
    type Item = (&'a Text, &'a Value);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}
