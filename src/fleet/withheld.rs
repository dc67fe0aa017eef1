//! Fills in the values that a snapshot withholds.
//!
//! Nothing can be compared with such a value. It is taken to be the running manifest's, unless
//! managedFields say that someone else has written it since. Then it stays, and differs from any manifest.

use foldhash::HashMap;

use crate::apiserver::Body;
use crate::apiserver::ownership::{self, Owner, owner_of};
use crate::budget;
use crate::data::path::Step;
use crate::data::value::{Value, items, text};
use crate::deployer::{Tool, author_of};
use crate::diagnostic::Result;
use crate::kube::schema::{Keyer, Kind, Origin, Shape};
use crate::kube::{LAST_APPLIED, Object};
use crate::merge::{self, Mode};
use crate::snapshot::{has_withheld, is_withheld};

pub fn fill_in(live: &Object, running: &Object, kind: Kind, tool: Option<&Tool>) -> Result<Object> {
    let known = Body::of(running.value.clone(), kind)?.stored;
    let owners = ownership::read(live.value["metadata"].get("managedFields").cloned())?;
    let mut filler =
        Filler { author: author_of(&owners, tool), owners: &owners, kind, steps: Vec::new() };
    let mut filled = live.clone();
    filler.fill(&mut filled.value, &known, kind.shape);
    if let Some(annotation) = filled.value.at_mut(&["metadata", "annotations", LAST_APPLIED])
        && is_withheld(text(annotation))
    {
        *annotation = merge::write_last_applied(&running.value, Mode::ClientSide).into();
    }
    Ok(filled)
}

struct Filler<'a> {
    owners: &'a [Owner],
    author: Option<&'a Owner>,
    kind: Kind<'a>,
    /// To the place at hand.
    steps: Vec<Step>,
}

impl Filler<'_> {
    fn fill(&mut self, live: &mut Value, known: &Value, shape: Shape) {
        budget::make_room(0);
        match live {
            _ if known.is_null() => {}
            Value::String(text) if is_withheld(text) && !self.was_edited() => *live = known.clone(),
            Value::Object(fields) => fields.retain(|name, field| {
                self.below(Step::Field(name.clone()), field, &known[name], shape.field(name));
                true
            }),
            Value::Array(list) => self.fill_items(list, items(known), shape),
            _ => {}
        }
    }

    /// Items pair by their keys, or by their positions if those are withheld too.
    fn fill_items(&mut self, list: &mut [Value], known: &[Value], shape: Shape) {
        let step_to = |item: &Value| keys_of(item, shape.keyer()?);
        let by_keys: HashMap<Step, &Value> =
            known.iter().filter_map(|item| Some((step_to(item)?, item))).collect();
        for (position, item) in list.iter_mut().enumerate() {
            let (counterpart, step) = match step_to(item) {
                Some(step) => (by_keys.get(&step).copied(), step),
                None => (known.get(position), Step::Index(position)),
            };
            if let Some(counterpart) = counterpart {
                self.below(step, item, counterpart, shape.item());
            }
        }
    }

    fn below(&mut self, step: Step, live: &mut Value, known: &Value, shape: Shape) {
        self.steps.push(step);
        self.fill(live, known, shape);
        self.steps.pop();
    }

    fn was_edited(&self) -> bool {
        let Some(owner) = owner_of(self.owners, &self.steps, self.kind.shape) else { return false };
        let Some(author) = self.author else { return true };
        // An editor stays the owner of a value that a later deployment writes as `stringData`, or finds
        // equal. Helm leaves edits in custom resources, so there a later deployment proves nothing.
        let was_deployed_since =
            self.kind.origin == Origin::BuiltIn && author.time() > owner.time();
        owner.manager() != author.manager() && !was_deployed_since
    }
}

/// None for a member of a set, and if a key is withheld.
fn keys_of(item: &Value, keyer: Keyer) -> Option<Step> {
    let key = |name: &String| Some((name.clone(), keyer.item.read(item, name)?.clone()));
    let mut keys: Vec<_> = keyer.names.iter().filter_map(key).collect();
    keys.sort_by(|left, right| left.0.cmp(&right.0));
    let is_usable = !keys.is_empty() && !keys.iter().any(|(_, value)| has_withheld(value));
    is_usable.then_some(Step::Keys(keys))
}
