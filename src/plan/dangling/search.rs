//! The walk that finds what one object needs of the things that a plan removes.

use super::removed::Removed;
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::{items, text};
use crate::diagnostic::Result;
use crate::kube::Identity;
use crate::kube::references::{Reference, each_route};
use crate::kube::schema::Shape;
use crate::redaction::{ListNames, PathBudget, Screened, Trail};

/// An object that goes, or one of its keys.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loss<'r> {
    pub object: Identity<'r>,
    pub key: Option<&'r str>,
}

pub struct Need<'r> {
    pub loss: Loss<'r>,
    pub path: FieldPath,
    /// Some of the reference is redacted.
    pub is_hidden: bool,
}

pub fn needs<'r>(
    needer: Identity,
    object: Screened,
    shape: Shape,
    removed: &'r Removed<'r>,
) -> Result<Vec<Need<'r>>> {
    let paths = PathBudget::default();
    let mut search = Search { namespace: needer.namespace, removed, paths, found: Vec::new() };
    each_route(needer, object.raw(), |reference, route| {
        search.follow(reference, route, object, shape, Trail::Root);
    });
    search.paths.check()?;
    Ok(search.found)
}

struct Search<'a, 'r> {
    namespace: &'a str,
    removed: &'r Removed<'r>,
    paths: PathBudget,
    found: Vec<Need<'r>>,
}

impl<'r> Search<'_, 'r> {
    fn follow(
        &mut self,
        reference: &Reference,
        steps: &[&str],
        place: Screened,
        shape: Shape,
        trail: Trail,
    ) {
        match steps {
            _ if place.raw().is_null() => {}
            [] => self.check(reference, place, trail),
            ["*", rest @ ..] => {
                let names = shape.keyer().map(|keyer| ListNames::new(keyer, place, &[]));
                for (position, item) in place.items().enumerate() {
                    let trail = match &names {
                        Some(names) => Trail::Item(&trail, names, position),
                        None => Trail::Position(&trail, position),
                    };
                    self.follow(reference, rest, item, shape.item(), trail);
                }
            }
            [name, rest @ ..] => {
                let trail = Trail::Field(&trail, name);
                self.follow(reference, rest, place.field(name), shape.field(name), trail);
            }
        }
    }

    fn check(&mut self, reference: &Reference, place: Screened, trail: Trail) {
        let map = place.raw();
        let Some(removal) = self.removed.find(reference.named_by(map, self.namespace)) else {
            return;
        };
        if map["optional"] == true {
            return;
        }
        let (object, is_hidden) = (removal.object, place.show().value() != map);
        if removal.keys.is_empty() {
            return self.add(
                Loss { object, key: None },
                Trail::Field(&trail, reference.name),
                is_hidden,
            );
        }
        let in_items = Trail::Field(&trail, "items");
        let items = items(&map["items"]).iter().enumerate();
        let items = items.map(|(position, item)| (item, Trail::Position(&in_items, position)));
        for (holder, trail) in items.chain([(map, trail)]) {
            if let Some(&key) = removal.keys.get(text(&holder["key"])) {
                self.add(Loss { object, key: Some(key) }, Trail::Field(&trail, "key"), is_hidden);
            }
        }
    }

    fn add(&mut self, loss: Loss<'r>, trail: Trail, is_hidden: bool) {
        budget::make_room_in(&self.found, 1);
        self.found.push(Need { loss, path: self.paths.path(trail), is_hidden });
    }
}
