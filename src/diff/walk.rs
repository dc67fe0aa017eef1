//! The walk that finds where two objects differ.

use super::same;
use crate::data::value::{Map, Value, items, or_null, zip_fields};
use crate::kube::looks_like_pod_template;
use crate::kube::schema::{Keyer, Shape};
use crate::redaction::{ListNames, Screen, Screened, Trail};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// As in [`same`].
    Stored,
    /// The same, but the nulls count that the server keeps in a custom kind.
    WithNulls,
    /// The same again, and a custom kind's pod templates are read like built-in ones.
    Rollout,
    /// Every byte counts, as it does for a hash.
    Exact,
}

/// One place, with the values that two objects have there. None stands for absent.
#[derive(Clone, Copy)]
pub struct Difference<'a> {
    pub trail: Trail<'a>,
    pub before: Option<Screened<'a>>,
    pub after: Option<Screened<'a>>,
}

impl<'a> Difference<'a> {
    pub fn raw_before(self) -> &'a Value {
        or_null(self.before.map(Screened::raw))
    }

    pub fn raw_after(self) -> &'a Value {
        or_null(self.after.map(Screened::raw))
    }
}

/// Calls `report` for each place at which two objects differ.
pub fn each_difference(
    before: &Screen,
    after: &Screen,
    shape: Shape,
    reading: Reading,
    mut report: impl FnMut(Difference),
) {
    let root =
        Difference { trail: Trail::Root, before: Some(before.root()), after: Some(after.root()) };
    Walk { reading, report: &mut report }.compare(root, shape);
}

struct Walk<'r> {
    reading: Reading,
    report: &'r mut dyn FnMut(Difference),
}

impl Walk<'_> {
    fn compare(&mut self, mut here: Difference, mut shape: Shape) {
        let is_stored = match self.reading {
            Reading::Stored => true,
            // To Helm and its like, a null among free-form values is not the same as none.
            Reading::WithNulls | Reading::Rollout => shape.storage().drops_null,
            Reading::Exact => false,
        };
        if is_stored {
            here.before.take_if(|side| side.raw().is_null());
            here.after.take_if(|side| side.raw().is_null());
        }
        if here.before.is_none() && here.after.is_none() {
            return;
        }
        if self.reading == Reading::Rollout
            && !shape.storage().is_typed
            && looks_like_pod_template(here.raw_after())
        {
            shape = shape.pod_template();
        }
        // Where empty and absent are one, a first label reads like any other.
        let absent_is_empty = is_stored && shape.storage().is_typed && shape.is_collection();
        let both_are = |form: fn(&Value) -> bool| {
            let fits =
                |side: Option<Screened>| side.map_or(absent_is_empty, |side| form(side.raw()));
            fits(here.before) && fits(here.after)
        };
        if (both_are(Value::is_object) && !shape.is_opaque()) || self.opens_lone_map(here) {
            self.compare_fields(here, shape);
        } else if let Some(keyer) = shape.keyer()
            && both_are(Value::is_array)
        {
            self.compare_items(here, keyer);
        } else if !(is_stored && same(here.raw_before(), here.raw_after(), shape)) {
            (self.report)(here);
        }
    }

    /// A watched field that appears or goes is named itself, not by the maps around it.
    fn opens_lone_map(&self, here: Difference) -> bool {
        let is_filled = |side: Screened| side.raw().as_object().is_some_and(|map| !map.is_empty());
        self.reading == Reading::Exact && here.before.xor(here.after).is_some_and(is_filled)
    }

    fn compare_fields(&mut self, here: Difference, shape: Shape) {
        let none = Map::new();
        let old_fields = here.raw_before().as_object().unwrap_or(&none);
        let new_fields = here.raw_after().as_object().unwrap_or(&none);
        for (name, old, new) in zip_fields(old_fields, new_fields) {
            if old != new {
                let field = Difference {
                    trail: Trail::Field(&here.trail, name),
                    before: here.before.and_then(|map| map.get(name)),
                    after: here.after.and_then(|map| map.get(name)),
                };
                self.compare(field, shape.field(name));
            }
        }
    }

    fn compare_items(&mut self, here: Difference, keyer: Keyer) {
        let no_list = Screened::hidden(&Value::Null);
        let (old_list, new_list) = (here.before.unwrap_or(no_list), here.after.unwrap_or(no_list));
        let (old, new) = (items(old_list.raw()), items(new_list.raw()));
        let partners = keyer.pair(new, old);
        let keeps_order = partners.iter().flatten().is_sorted();
        if !keeps_order {
            return (self.report)(here);
        }
        let old_names = ListNames::new(keyer, old_list, new);
        for position in Keyer::unpaired(&partners, old.len()) {
            let trail = Trail::Item(&here.trail, &old_names, position);
            (self.report)(Difference { trail, before: Some(old_list.item(position)), after: None });
        }
        let new_names = ListNames::new(keyer, new_list, old);
        for (position, partner) in partners.into_iter().enumerate() {
            let item = Difference {
                trail: Trail::Item(&here.trail, &new_names, position),
                before: partner.map(|at| old_list.item(at)),
                after: Some(new_list.item(position)),
            };
            match partner {
                Some(at) if old[at] == new[position] => {}
                Some(_) => self.compare(item, keyer.item),
                None => (self.report)(item),
            }
        }
    }
}
