//! Changes as their author wrote them, for people to read. The JSON answer has them as stored.

use foldhash::HashMap;

use crate::apiserver::View;
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::Result;
use crate::diff::{Change, Op, Reading, each_difference};
use crate::fleet::Subject;
use crate::redaction::{PathBudget, Screened, Shown, Trail};

/// Maps whose entries each get a change of their own, so that two versions of a file can be compared.
const BY_ENTRY: [&str; 3] = ["metadata", "data", "binaryData"];
/// These name the object, which a report does in its own way.
const IDENTITY: [&[&str]; 3] = [&["apiVersion"], &["kind"], &["metadata", "name"]];

/// What a creation sets, without the server's defaults.
pub fn creation(subject: &Subject, manifest: &Value) -> Vec<Change> {
    let screen = subject.redaction.screen(manifest);
    let mut changes = Vec::new();
    let mut add = |fields: &[&str], value: Screened| {
        if !value.raw().is_null() && !IDENTITY.contains(&fields) {
            let (path, after) = (FieldPath::of_fields(fields), Some(value.show()));
            budget::make_room_in(&changes, 1);
            changes.push(Change { path, op: Op::Add, before: None, after });
        }
    };
    for (name, field) in screen.root().fields() {
        if BY_ENTRY.contains(&name.as_str()) && field.raw().is_object() {
            field.fields().for_each(|(key, entry)| add(&[name, key], entry));
        } else {
            add(&[name], field);
        }
    }
    changes
}

/// Takes the server's defaults out of what an update adds. Where the server drops a written `false`,
/// `0` or `""`, that is shown in place of a removal.
pub fn respell(changes: &mut [Change], subject: &Subject, old: &Value, new: View) -> Result<()> {
    if changes.iter().all(|change| change.op == Op::Replace) {
        return Ok(());
    }
    let redaction = &subject.redaction;
    let (before, after) = (redaction.screen(old), redaction.screen(new.stored));
    let (sent, paths) = (redaction.screen(new.sent), PathBudget::default());
    let mut written: HashMap<FieldPath, Shown> = HashMap::default();
    each_difference(&before, &after, subject.kind.shape, Reading::Stored, |difference| {
        let value = follow(difference.trail, sent.root());
        let is_added = difference.before.is_none();
        // The position of a removed item is one in the old list.
        let is_dropped = difference.after.is_none() && matches!(difference.trail, Trail::Field(..));
        if (is_added || is_dropped) && !value.raw().is_null() {
            written.insert(paths.path(difference.trail), value.show());
        }
    });
    for change in changes {
        if let Some(value) = written.remove(&change.path) {
            change.op = if change.before.is_some() { Op::Replace } else { Op::Add };
            change.after = Some(value);
        }
    }
    paths.check()
}

/// An object has its items at the same positions as sent and as stored.
fn follow<'a>(trail: Trail, root: Screened<'a>) -> Screened<'a> {
    match trail {
        Trail::Root => root,
        Trail::Field(parent, name) => follow(*parent, root).field(name),
        Trail::Item(parent, _, position) | Trail::Position(parent, position) => {
            follow(*parent, root).item(position)
        }
    }
}
