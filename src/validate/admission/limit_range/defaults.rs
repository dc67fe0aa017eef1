//! The requests and limits that LimitRanges give to a container that does not say.

use std::collections::BTreeMap;

use super::Range;
use crate::budget;
use crate::data::value::Value;
use crate::kube::quantity;
use crate::validate::admission::pods::containers_of;

/// What a container's `resources` can say of one resource.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    Request,
    Limit,
}

impl Figure {
    pub const BOTH: [Self; 2] = [Self::Request, Self::Limit];

    pub fn field(self) -> &'static str {
        if self == Self::Request { "requests" } else { "limits" }
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Request { "request" } else { "limit" }
    }

    /// The field of a LimitRange that has its defaults.
    fn defaults(self) -> &'static str {
        if self == Self::Request { "defaultRequest" } else { "default" }
    }
}

/// Those of one namespace, by figure and resource.
#[derive(Default)]
pub struct Defaults<'a> {
    pub values: BTreeMap<(Figure, &'a str), Filling<'a>>,
}

pub struct Filling<'a> {
    pub value: &'a Value,
    /// The name of the LimitRange.
    pub giver: &'a str,
    /// Another LimitRange gives another value, and the server takes whichever it meets first.
    is_disputed: bool,
}

impl<'a> Defaults<'a> {
    pub fn of(ranges: &'a [Range<'a>]) -> Self {
        let mut defaults = Self::default();
        for (range, figure) in
            ranges.iter().flat_map(|range| Figure::BOTH.map(|figure| (range, figure)))
        {
            // Within one LimitRange, the last item wins.
            let lists =
                range.items_for("Container").filter_map(|item| item[figure.defaults()].as_object());
            let own: BTreeMap<_, _> =
                lists.flatten().map(|(name, value)| (name.as_str(), value)).collect();
            for (name, value) in own {
                let first = Filling { value, giver: range.name, is_disputed: false };
                let first = defaults.values.entry((figure, name)).or_insert(first);
                first.is_disputed |= quantity::amount(first.value) != quantity::amount(value);
            }
        }
        defaults
    }

    /// The one that a container gets. A limit of its own is also its request, unless it has one.
    pub fn taken_by(
        &self,
        container: &Value,
        figure: Figure,
        name: &'a str,
    ) -> Option<&Filling<'a>> {
        self.values.get(&(figure, name)).filter(|_| written(container, figure, name).is_none())
    }

    pub fn is_disputed_in(&self, spec: &Value) -> bool {
        let mut disputed = self.values.iter().filter(|(_, default)| default.is_disputed);
        disputed.any(|(&(figure, name), _)| {
            budget::make_room(0);
            containers_of(spec).any(|it| written(it, figure, name).is_none())
        })
    }

    pub fn give_to(&self, container: &mut Value) {
        // Requests come first, so that a default limit is not taken for the container's own.
        for (&(figure, name), default) in &self.values {
            budget::make_room(0);
            if written(container, figure, name).is_none() {
                container["resources"][figure.field()][name] = default.value.clone();
            }
        }
    }

    /// What a container ends up with. None for no value, and for one that cannot be read.
    pub fn amount(&self, container: &Value, figure: Figure, name: &'a str) -> Option<i128> {
        budget::make_room(0);
        let default = || self.taken_by(container, figure, name).map(|default| default.value);
        quantity::amount(written(container, figure, name).or_else(default)?)
    }
}

fn written<'a>(container: &'a Value, figure: Figure, name: &str) -> Option<&'a Value> {
    let resources = &container["resources"];
    resources[figure.field()].get(name).or_else(|| resources["limits"].get(name))
}
