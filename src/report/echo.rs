//! The server copies `serviceAccountName` to `serviceAccount`, so one change to it shows as two.

use foldhash::HashSet;

use crate::apiserver::kinds::SERVICE_ACCOUNT;
use crate::data::path::{FieldPath, Step};
use crate::diff::Change;
use crate::merge::Conflict;
use crate::plan::Drift;
use crate::redaction::Shown;

/// Something that is said of one field.
pub trait AtField {
    fn path(&self) -> &FieldPath;

    /// What the field holds before and after.
    fn values(&self) -> [Option<&Shown>; 2];
}

/// All but those that repeat, under the deprecated name, what another says.
pub fn without_echo<T: AtField>(all: &[T]) -> Vec<&T> {
    let [name, deprecated] = SERVICE_ACCOUNT;
    let originals: HashSet<_> = all.iter().filter_map(|one| said_of(one, name)).collect();
    let is_echo = |one: &T| said_of(one, deprecated).is_some_and(|said| originals.contains(&said));
    all.iter().filter(|one| !is_echo(one)).collect()
}

#[derive(PartialEq, Eq, Hash)]
struct Said<'a> {
    pod_spec: &'a [Step],
    values: [Option<&'a Shown>; 2],
}

fn said_of<'a>(one: &'a impl AtField, field: &str) -> Option<Said<'a>> {
    let (last, pod_spec) = one.path().0.split_last()?;
    // The server drops an empty name, and only the one that was written shows as empty.
    let values = || one.values().map(|value| value.filter(|shown| shown.value() != ""));
    last.is_field(field).then(|| Said { pod_spec, values: values() })
}

impl AtField for Change {
    fn path(&self) -> &FieldPath {
        &self.path
    }

    fn values(&self) -> [Option<&Shown>; 2] {
        [self.before.as_ref(), self.after.as_ref()]
    }
}

impl AtField for Drift {
    fn path(&self) -> &FieldPath {
        &self.change.path
    }

    fn values(&self) -> [Option<&Shown>; 2] {
        self.change.values()
    }
}

impl AtField for Conflict {
    fn path(&self) -> &FieldPath {
        &self.path
    }

    fn values(&self) -> [Option<&Shown>; 2] {
        [self.remote.as_ref(), self.local.as_ref()]
    }
}
