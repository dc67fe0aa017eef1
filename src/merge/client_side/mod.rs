//! What `kubectl apply` leaves: a strategic merge patch for built-in kinds, and a JSON merge patch
//! for custom ones. The patch is never written out; its faults are copied all the same.

mod conflicts;
mod lists;

pub use conflicts::find_conflicts;

use super::Apply;
use crate::apiserver::kinds::aliases;
use crate::data::value::{Map, Value, items, or_null, zip_fields};
use crate::diagnostic::WarningCode;
use crate::kube::schema::{Origin, Shape};
use crate::redaction::{PathBudget, Screened, Trail};
use crate::warning::Warning;

pub fn merge(
    apply: &Apply,
    recorded: &Value,
    paths: &PathBudget,
    warnings: &mut Vec<Warning>,
) -> Value {
    let local = apply.local.as_written();
    let Some(remote) = apply.remote else { return without_nulls(local) };
    let mut patcher =
        Patcher { is_strategic: apply.kind.origin == Origin::BuiltIn, paths, warnings };
    let screen = apply.redaction.screen(local);
    let mut merged =
        patcher.value(recorded, screen.root(), remote.sent, apply.kind.shape, Trail::Root);
    // kubectl always sends its own annotation, so it never removes the map as a whole.
    if local["metadata"]["annotations"].is_null() {
        let dropped = &recorded["metadata"]["annotations"];
        let mut kept =
            remote.sent["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
        kept.retain(|key, _| dropped.get(key).is_none());
        if !kept.is_empty() {
            merged["metadata"]["annotations"] = kept.into();
        }
    }
    merged
}

struct Patcher<'a> {
    is_strategic: bool,
    paths: &'a PathBudget,
    warnings: &'a mut Vec<Warning>,
}

/// What is created or added whole is first cleared of its nulls.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(map) => map
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.clone(), without_nulls(value)))
            .collect(),
        Value::Array(list) => list.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}

impl Patcher<'_> {
    fn value(
        &mut self,
        recorded: &Value,
        screened: Screened,
        remote: &Value,
        shape: Shape,
        trail: Trail,
    ) -> Value {
        let (is_strategic, local) = (self.is_strategic, screened.raw());
        match (local, remote) {
            (Value::Object(_), Value::Object(_))
                if is_strategic && shape.merging().patch_replaces =>
            {
                local.clone()
            }
            (Value::Object(_), Value::Object(remote)) => self.map(
                recorded,
                screened,
                remote,
                shape,
                is_strategic && shape.merging().retains_keys,
                trail,
            ),
            (Value::Array(list), Value::Array(remote)) if is_strategic => match shape.patch_keyer()
            {
                Some(keyer) if keyer.is_set() && !remote.is_empty() => {
                    lists::set(items(recorded), list, remote).into()
                }
                Some(keyer) if !remote.is_empty() => {
                    self.list(recorded, screened, remote, shape, keyer, trail).into()
                }
                _ => local.clone(),
            },
            _ if local == remote => local.clone(),
            _ => without_nulls(local),
        }
    }

    fn map(
        &mut self,
        recorded: &Value,
        screened: Screened,
        remote: &Map,
        shape: Shape,
        retains_keys: bool,
        trail: Trail,
    ) -> Value {
        let Value::Object(local) = screened.raw() else { return screened.raw().clone() };
        let retains_keys = retains_keys && local.values().any(|value| !value.is_null());
        let mut merged = Map::with_capacity(local.len().max(remote.len()));
        for (key, own, theirs) in zip_fields(local, remote) {
            let value = match own {
                // A JSON merge patch only holds the nulls that are new.
                Some(Value::Null) if !self.is_strategic && recorded.get(key) == own => {
                    theirs.cloned()
                }
                Some(Value::Null) => {
                    theirs.filter(|theirs| self.is_strategic && theirs.is_null()).cloned()
                }
                Some(Value::Object(_) | Value::Array(_)) => Some(self.value(
                    &recorded[key],
                    screened.field(key),
                    or_null(theirs),
                    shape.field(key),
                    Trail::Field(&trail, key),
                )),
                Some(scalar) => Some(scalar.clone()),
                None if retains_keys || recorded.get(key).is_some() => None,
                None => theirs.cloned(),
            };
            if let Some(value) = value {
                merged.insert(key.into(), value);
            }
        }
        if let Some([name, alias]) = aliases(shape)
            && !recorded[name].is_null()
            && !merged.contains_key(name)
            && merged.contains_key(alias) != local.contains_key(alias)
        {
            let message = format!("kubectl removes this field, but it comes back through {alias}.");
            self.warn(message, Trail::Field(&trail, name));
        }
        merged.into()
    }

    fn warn(&mut self, message: String, trail: Trail) {
        self.warnings
            .push(Warning::new(WarningCode::ApplyLosesData, message).at(self.paths.path(trail)));
    }
}
