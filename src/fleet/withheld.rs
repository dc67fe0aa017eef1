//! Fills in the values that a snapshot withholds.
//!
//! Nothing can be compared with such a value. It is taken to be the running manifest's, unless
//! managedFields say that someone else has written it since. Then it stays, and differs from any manifest.

use foldhash::HashMap;

use super::{LoadedTarget, Pair, Side};
use crate::apiserver::Body;
use crate::apiserver::ownership::{self, Owner, owner_as_string, owner_of};
use crate::budget;
use crate::data::path::Step;
use crate::data::value::{Text, Value, items, text};
use crate::deployer::{deploys_with_kubectl, is_deployers, is_persons_client, likeliest_author};
use crate::diagnostic::Result;
use crate::kube::schema::{Keyer, Kind, Origin, Shape};
use crate::kube::{LAST_APPLIED, Object};
use crate::merge::{self, Mode};
use crate::snapshot::{has_withheld, is_withheld};

/// A live object that came without some of its values.
pub struct Filled {
    pub object: Object,
    /// Why the values may be filled in wrongly, or are not at all.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy)]
pub enum Doubt {
    NotRunning,
    NoOwners,
    /// The deployer that the request names has not written the object.
    OtherDeployer,
    /// More than one of its managers could be the deployer.
    SeveralDeployers,
    KeysWithheld,
}

/// None if the pair's live object is whole. Several steps may ask, so the pair keeps the answer.
pub fn filled<'a>(pair: &'a Pair, kind: Kind, target: &LoadedTarget) -> Result<Option<&'a Filled>> {
    if let Some(filled) = pair.filled_in.get() {
        return Ok(Some(filled));
    }
    let is_incomplete = |live: &&Object| target.snapshot.is_some() && has_withheld(&live.value);
    let Some(live) = pair.on(Side::Live).filter(is_incomplete) else { return Ok(None) };
    let filled = fill_in(live, pair.on(Side::Running), kind, target)?;
    Ok(Some(pair.filled_in.get_or_init(|| filled.into())))
}

fn fill_in(
    live: &Object,
    running: Option<&Object>,
    kind: Kind,
    target: &LoadedTarget,
) -> Result<Filled> {
    let mut object = live.clone();
    let Some(running) = running else {
        return Ok(Filled { object, doubt: Some(Doubt::NotRunning) });
    };
    let owners = ownership::read(live.value["metadata"].get("managedFields").cloned())?;
    let (author, doubt) = find_author(&owners, target);
    let mut filler = Filler { owners: &owners, author, kind, steps: Vec::new(), doubt };
    filler.fill(&mut object.value, &Body::of(running.value.clone(), kind)?.stored, kind.shape);
    if let Some(annotation) = object.value.at_mut(&["metadata", "annotations", LAST_APPLIED])
        && is_withheld(text(annotation))
    {
        *annotation = merge::write_last_applied(&running.value, Mode::ClientSide).into();
    }
    Ok(Filled { object, doubt: filler.doubt })
}

/// The entry of whoever deploys the object. None if only people have written it.
fn find_author<'a>(
    owners: &'a [Owner],
    target: &LoadedTarget,
) -> (Option<&'a Owner>, Option<Doubt>) {
    if owners.is_empty() {
        return (None, Some(Doubt::NoOwners));
    }
    let may_be_deployers =
        |it: &&Owner| target.applying.writes_as(it.manager(), target.tool()) != Some(false);
    let is_named = target.applying.field_manager.is_some();
    if let Some(author) = likeliest_author(owners.iter().filter(may_be_deployers)) {
        // People use kubectl too, so beside another deployer's entry it may be either.
        let has_rival =
            owners.iter().any(|it| it.manager() != author.manager() && is_deployers(it.manager()));
        let is_guess = has_rival && !is_named && is_persons_client(author.manager());
        return (Some(author), is_guess.then_some(Doubt::SeveralDeployers));
    }
    // A deployer's library goes by the name of the program that it is built into, and the object may be
    // from before a change of deployer or mode.
    let may_have_deployed = |it: &&Owner| {
        !is_persons_client(it.manager()) || (!is_named && deploys_with_kubectl(it.manager()))
    };
    let other = likeliest_author(owners.iter().filter(may_have_deployed));
    (other, other.map(|_| Doubt::OtherDeployer))
}

struct Filler<'a> {
    owners: &'a [Owner],
    author: Option<&'a Owner>,
    kind: Kind<'a>,
    /// To the place at hand.
    steps: Vec<Step>,
    doubt: Option<Doubt>,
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
            let Some(counterpart) = counterpart else { continue };
            for name in shape.keyer().iter().flat_map(|keyer| keyer.names) {
                if is_withheld(text(&item[name])) {
                    item[name] = counterpart[name].clone();
                    self.doubt.get_or_insert(Doubt::KeysWithheld);
                }
            }
            self.below(step, item, counterpart, shape.item());
        }
    }

    fn below(&mut self, step: Step, live: &mut Value, known: &Value, shape: Shape) {
        self.steps.push(step);
        self.fill(live, known, shape);
        self.steps.pop();
    }

    fn was_edited(&self) -> bool {
        let shape = self.kind.shape;
        // Managers share a field only while they agree on its value. Of a list, they may own other items.
        let is_exact = !self.steps.iter().any(|step| matches!(step, Step::Index(_)));
        let is_authors = self.author.is_some_and(|author| {
            is_exact && owner_of(std::slice::from_ref(author), &self.steps, shape).is_some()
        });
        let of_value = owner_of(self.owners, &self.steps, shape).filter(|_| !is_authors);
        let of_string = owner_as_string(self.owners, &self.steps, shape);
        of_value.into_iter().chain(of_string).any(|writer| self.is_edit_by(writer))
    }

    fn is_edit_by(&self, writer: &Owner) -> bool {
        let Some(author) = self.author else { return true };
        // An editor stays the owner of a value that a later deployment writes as `stringData`, or finds
        // equal. Helm leaves edits in custom resources, so there a later deployment proves nothing.
        let was_deployed_since =
            self.kind.origin == Origin::BuiltIn && author.time() > writer.time();
        writer.manager() != author.manager() && !was_deployed_since
    }
}

/// None for a member of a set, and if a key is withheld.
fn keys_of(item: &Value, keyer: Keyer) -> Option<Step> {
    let key = |name: &String| Some((Text::from(name), keyer.item.read(item, name)?.clone()));
    let mut keys: Vec<_> = keyer.names.iter().filter_map(key).collect();
    keys.sort_by(|left, right| left.0.cmp(&right.0));
    let is_usable = !keys.is_empty() && !keys.iter().any(|(_, value)| has_withheld(value));
    is_usable.then_some(Step::Keys(keys))
}
