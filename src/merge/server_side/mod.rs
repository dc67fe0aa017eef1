//! What `kubectl apply --server-side --force-conflicts` leaves: the server's apply, and then
//! kubectl's migration of what client-side apply owned.

mod overlay;

use super::apply::Merged;
use super::conflict::{Conflicts, Positions, Sides, Spot};
use super::{Apply, annotation};
use crate::apiserver::Body;
use crate::apiserver::kinds::{KnownKind, account_left_behind};
use crate::apiserver::ownership::{Comparison, Element, FieldSet, Owner, item_element, prune};
use crate::data::value::{Value, items, or_null, text};
use crate::diagnostic::{Error, ErrorCode, Result, WarningCode};
use crate::kube::LAST_APPLIED;
use crate::kube::schema::Shape;
use crate::redaction::{ListNames, PathBudget, Trail};
use crate::warning::Warning;

const ANNOTATION: [&str; 3] = ["metadata", "annotations", LAST_APPLIED];

/// Leaves out what no manager can own.
fn ownable(mut fields: FieldSet, shape: Shape) -> FieldSet {
    if KnownKind::of(shape).has_unowned_spec
        && let Some(spec) = fields.at(&["spec"]).cloned()
    {
        fields.subtract(&FieldSet::new(false, vec![("f:spec".into(), spec)]));
    }
    for path in [&[][..], &["apiVersion"], &["kind"], &["metadata"], &["metadata", "name"]] {
        fields.subtract(&FieldSet::of_fields(path));
    }
    fields
}

/// The entry that creating this object by server-side apply leaves.
pub fn first_owner(local: &Body, shape: Shape, manager: &str) -> Owner {
    let fields = ownable(FieldSet::of(local.as_written(), shape), shape);
    Owner::new(manager, "Apply", text(&local.sent["apiVersion"]), fields)
}

/// The keys of a Secret that this manager last sent as `stringData`.
fn string_data_keys(owners: &[Owner], manager: &str) -> Vec<String> {
    let own = owners.iter().filter(|owner| owner.is_applier(manager) || owns_annotation(owner));
    let elements =
        own.filter_map(|owner| owner.fields.at(&["stringData"])).flat_map(FieldSet::children);
    elements.map(|(element, _)| element[2..].to_owned()).collect()
}

fn owns_annotation(owner: &Owner) -> bool {
    owner.fields.at(&ANNOTATION).is_some()
}

pub(super) fn apply(
    apply: &Apply,
    owners: &mut Vec<Owner>,
    paths: &PathBudget,
    conflicts: &mut Conflicts,
) -> Result<Merged> {
    let (shape, manager) = (apply.kind.shape, apply.field_manager.name());
    let local = apply.local.as_written();
    let former_string_data = string_data_keys(owners, manager);
    let written = apply.redaction.screen(local);
    if let Some(path) = overlay::unkeyable_item(written.root(), shape, Trail::Root, paths) {
        let message = format!(
            "server-side apply refuses {path}: each item of this list needs a key of its own"
        );
        return Err(Error::new(ErrorCode::ApplyRefused, message));
    }
    let own = first_owner(apply.local, shape, manager);
    let Some(remote) = apply.remote else {
        owners.extend(Some(own).filter(|own| !own.fields.is_empty()));
        return Ok(Merged { keeps_annotation: false, ..Merged::new(apply.settle(local.clone())?) });
    };
    let has_annotation = apply.last_applied.is_some();
    if owners.is_empty() {
        owners.push(before_first_apply(remote.stored, shape, has_annotation));
    }

    let (merged, taken) = apply_once(apply, remote.sent, own, owners);
    if !taken.is_empty() {
        let recorded = annotation::read(
            apply.last_applied.filter(|_| apply.field_manager.is_kubectl()),
            apply.kind,
        )?;
        let recorded = recorded.filter(|recorded| recorded["apiVersion"] == local["apiVersion"]);
        let local_screen = apply.redaction.screen(&apply.local.sent);
        let remote_screen = apply.redaction.screen(remote.sent);
        let sides = Sides {
            recorded: Spot::absent(),
            local: Spot { screened: local_screen.root(), stored: &apply.local.stored },
            remote: Spot { screened: remote_screen.root(), stored: remote.stored },
            shape,
        };
        for (manager, fields) in taken {
            report(&fields, sides, recorded.as_ref(), Trail::Root, &manager, conflicts);
        }
    }
    let mut merged = apply.settle(merged)?;

    if apply.field_manager.is_kubectl()
        && has_annotation
        && !owners.iter().any(|owner| owner.applied() && owns_annotation(owner))
    {
        let keeper = Owner::new(
            "kubectl-last-applied",
            "Apply",
            text(&local["apiVersion"]),
            FieldSet::of_fields(&ANNOTATION),
        );
        owners.insert(owners.iter().take_while(|owner| owner.applied()).count(), keeper);
    }
    let mut keeps_annotation = has_annotation;
    if migrate(owners, manager, text(&local["apiVersion"])) {
        let own = first_owner(apply.local, shape, manager);
        let again = apply_once(apply, &merged.sent, own, owners).0;
        merged = apply.settle(again)?;
        keeps_annotation &= owners.iter().any(owns_annotation);
    }
    let warnings = Vec::from_iter(dropped_in_vain(apply, remote.sent, &merged));
    Ok(Merged { body: merged, keeps_annotation, warnings, former_string_data })
}

/// The server copies a service account to the field's deprecated name, which no manager owns and so
/// none removes.
fn dropped_in_vain(apply: &Apply, live: &Value, merged: &Body) -> Option<Warning> {
    let shape = apply.kind.shape;
    let path = account_left_behind(live, &merged.sent, shape)?;
    let is_meant = account_left_behind(live, &apply.local.sent, shape).is_some();
    let message = "Applying removes this field, but it comes back through serviceAccount. To leave \
        the account, name another, such as `default`.";
    (!is_meant).then(|| Warning::new(WarningCode::ApplyLosesData, message).at(path))
}

/// The result, and the fields that were taken from each other manager.
fn apply_once(
    apply: &Apply,
    live: &Value,
    own: Owner,
    owners: &mut Vec<Owner>,
) -> (Value, Vec<(String, FieldSet)>) {
    let (shape, manager) = (apply.kind.shape, apply.field_manager.name());
    let mut merged = overlay::overlay(live, apply.local.as_written(), shape);
    match owners.iter().position(|owner| owner.is_applier(manager)) {
        Some(position) => {
            owners[position].set_api_version(own.api_version());
            let last = std::mem::replace(&mut owners[position].fields, own.fields);
            // `metadata` holds the name, whoever owns what else is in it.
            let name = FieldSet::of_fields(&["metadata", "name"]);
            let sets: Vec<&FieldSet> =
                owners.iter().map(|owner| &owner.fields).chain([&name]).collect();
            prune(&mut merged, shape, &last, &sets);
        }
        None => owners.insert(owners.iter().take_while(|owner| owner.applied()).count(), own),
    }
    let merged = apply.with_ignored(merged);
    let Comparison { mut changed, mut removed } = Comparison::of(Some(live), Some(&merged), shape);
    if apply.last_applied.is_some() {
        // The annotation is set aside here, but it keeps its map in being.
        let map = FieldSet::of_fields(&ANNOTATION[..2]);
        changed.subtract(&map);
        removed.subtract(&map);
    }
    let mut taken = Vec::new();
    for owner in owners.iter_mut().filter(|owner| !owner.is_applier(manager)) {
        let lost = owner.fields.intersection(&changed);
        owner.fields.subtract(&lost);
        owner.fields.subtract(&removed);
        taken.extend((!lost.is_empty()).then(|| (owner.manager().to_owned(), lost)));
    }
    owners.retain(|owner| !owner.fields.is_empty());
    (merged, taken)
}

/// The server gives an object without managedFields one owner for all that is not a Go zero value.
fn before_first_apply(live: &Value, shape: Shape, has_annotation: bool) -> Owner {
    fn zero(shape: Shape) -> Value {
        let fields = shape.defaulted_fields().filter(|(_, field)| field.storage().is_typed);
        let value = |field: Shape| match field.default_value() {
            _ if field.storage().is_inline => Some(zero(field)),
            Some(Value::Null) => Some(Value::Null),
            _ => None,
        };
        fields.filter_map(|(name, field)| Some((name, value(field)?))).collect()
    }
    let mut fields = Comparison::of(Some(&zero(shape)), Some(live), shape).changed;
    if has_annotation {
        fields.add(FieldSet::of_fields(&ANNOTATION));
        fields.add(FieldSet::of_fields(&ANNOTATION[..2]));
    }
    Owner::new("before-first-apply", "Update", text(&live["apiVersion"]), ownable(fields, shape))
}

/// Hands over the fields of every manager that wrote the annotation. Tells whether there was one.
fn migrate(owners: &mut Vec<Owner>, manager: &str, api_version: &str) -> bool {
    let writers = owners.iter().filter(|owner| !owner.applied() && owns_annotation(owner));
    let names: Vec<String> = writers.map(|owner| owner.manager().into()).collect();
    let is_client_side = |owner: &mut Owner| {
        !owner.applied()
            && !owner.is_of_subresource()
            && names.iter().any(|name| name == owner.manager())
    };
    let moved: Vec<Owner> = owners.extract_if(.., is_client_side).collect();
    if !moved.is_empty() && !owners.iter().any(|owner| owner.is_applier(manager)) {
        owners.insert(0, Owner::new(manager, "Apply", api_version, FieldSet::default()));
    }
    if let Some(own) = owners.iter_mut().find(|owner| owner.is_applier(manager)) {
        moved
            .into_iter()
            .filter(|old| old.api_version() == api_version)
            .for_each(|old| own.fields.add(old.fields));
    }
    !names.is_empty()
}

/// `recorded` is this place in the annotation. The server lets kubectl take, unforced, the fields
/// that still are exactly as client-side apply wrote them.
fn report(
    fields: &FieldSet,
    sides: Sides,
    recorded: Option<&Value>,
    trail: Trail,
    manager: &str,
    conflicts: &mut Conflicts,
) {
    if fields.member && recorded != Some(sides.remote.sent()) {
        conflicts.owned(sides, trail, manager);
    }
    if let Some(keyer) = sides.shape.apply_keyer() {
        let (local, remote) = (sides.local.items(), sides.remote.items());
        let (names, in_recorded) = (
            ListNames::new(keyer, sides.local.screened, remote),
            keyer.pair(local, items(or_null(recorded))),
        );
        for (position, partner) in keyer.pair(local, remote).into_iter().enumerate() {
            if let Some(inner) = fields.get(Element::Spelt(&item_element(keyer, &local[position])))
            {
                let item = sides.item(Positions {
                    recorded: None,
                    local: Some(position),
                    remote: partner.filter(|_| !names.is_repeated(position)),
                });
                let recorded = in_recorded[position].map(|at| &or_null(recorded)[at]);
                report(
                    inner,
                    item,
                    recorded,
                    Trail::Item(&trail, &names, position),
                    manager,
                    conflicts,
                );
            }
        }
    }
    for (element, inner) in fields.children() {
        if let Some(name) = element.strip_prefix("f:") {
            report(
                inner,
                sides.field(name),
                or_null(recorded).get(name),
                Trail::Field(&trail, name),
                manager,
                conflicts,
            );
        }
    }
}
