//! How one object is applied: as the request says, or else as its deployer does.

use std::borrow::Cow;

use crate::apiserver::Body;
use crate::apiserver::ownership::{FieldSet, Owner};
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::fleet::{Live, Subject};
use crate::merge::{self, FieldManager, Mode};

pub struct ApplyOptions {
    pub mode: Option<Mode>,
    pub field_manager: Option<FieldManager>,
    pub ignore_converged: bool,
    /// Delete what desired no longer has.
    pub prune: bool,
    pub reader: Reader,
}

/// Who a plan is for. That decides how its changes are spelt, and nothing else.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// As the server stores them.
    Program,
    /// As their author wrote them.
    Person,
}

pub struct Method<'a> {
    pub mode: Mode,
    pub manager: Cow<'a, FieldManager>,
    /// The deployer applies server-side, but the snapshot lacks the managedFields to follow that.
    pub lacks_owners: bool,
}

impl<'a> Method<'a> {
    pub fn choose(
        options: &'a ApplyOptions,
        subject: &Subject,
        manifest: &Value,
        live: Option<&Live>,
    ) -> Result<Self> {
        let owners = live.map_or(&[][..], |live| &live.owners);
        let way = subject.tool().map(|tool| (tool.way)(manifest, owners));
        let manager = match &options.field_manager {
            Some(given) => Cow::Borrowed(given),
            None => {
                let name = way.map_or(FieldManager::KUBECTL, |way| way.manager);
                Cow::Owned(FieldManager::new(name.into())?)
            }
        };
        let mut method = Self { mode: Mode::ThreeWay, manager, lacks_owners: false };
        let is_bare = live.is_some() && owners.is_empty();
        let has_annotation = live.is_some_and(|live| live.last_applied.is_some());
        // Where live lacks the record that the tool goes by, running is the best account of it.
        match (options.mode, way.map(|way| way.mode)) {
            (Some(given), _) => method.mode = given,
            (None, Some(Mode::ServerSide)) if is_bare => method.lacks_owners = true,
            (None, Some(Mode::ClientSide)) if is_bare && !has_annotation => {}
            (None, Some(Mode::ClientSide)) if method.has_applied_server_side(options, owners) => {
                method.mode = Mode::ServerSide;
            }
            (None, tools) => method.mode = tools.unwrap_or_default(),
        }
        Ok(method)
    }

    /// A tool knows only its own managers, and the request may name another.
    fn has_applied_server_side(&self, options: &ApplyOptions, owners: &[Owner]) -> bool {
        options.field_manager.is_some()
            && owners.iter().any(|owner| owner.is_applier(self.manager.name()))
    }

    /// The managedFields that a server-side apply starts from.
    pub fn owners(
        &self,
        subject: &Subject,
        desired: &Body,
        running: Option<&Body>,
        live: Option<&Live>,
    ) -> Vec<Owner> {
        let entry_for = |body| merge::first_owner(body, subject.kind.shape, self.manager.name());
        match (live, running) {
            _ if self.mode != Mode::ServerSide => Vec::new(),
            (Some(live), _) => {
                let mut owners = live.owners.clone();
                if owners.iter().any(|owner| is_undone(subject, owner)) {
                    take_over(&mut owners, entry_for(desired), |it| is_undone(subject, it));
                }
                owners
            }
            (None, running) => running.map(entry_for).into_iter().collect(),
        }
    }
}

fn is_undone(subject: &Subject, owner: &Owner) -> bool {
    !owner.is_of_subresource()
        && subject.tool().is_some_and(|tool| (tool.undoes)(owner.manager(), subject.marked))
}

/// Hands the applier what some managers added beyond `wanted`, so that applying prunes it. They keep
/// the fields that it wants, where overwriting their values is a conflict.
fn take_over(owners: &mut Vec<Owner>, mut wanted: Owner, is_taken: impl Fn(&Owner) -> bool) {
    let mut taken = FieldSet::default();
    for owner in owners.iter_mut().filter(|owner| is_taken(owner)) {
        let mut added = owner.fields.clone();
        added.subtract(&wanted.fields);
        owner.fields.subtract(&added);
        taken.add(added);
    }
    match owners.iter_mut().find(|owner| owner.is_applier(wanted.manager())) {
        Some(applier) => applier.fields.add(taken),
        None => {
            wanted.fields = taken;
            owners.insert(0, wanted);
        }
    }
}
