//! Files that changed and that no target reads. A change must not pass because it was not looked at.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::app_config::Found;
use super::files::FileId;
use super::names::is_manifest_name;
use super::{BySide, Compared, Content, Files, Layout, Side, Target};
use crate::budget;
use crate::deployer::pipecd::is_config_name;
use crate::diagnostic::WarningCode;
use crate::warning::Warning;

pub fn changes(targets: &[Target], sides: &BySide<Files>, is_from_config: bool) -> Vec<Warning> {
    if !sides.running.is_given() {
        return Vec::new();
    }
    let mut findings = BTreeMap::new();
    for (side, other) in [(Side::Running, &sides.desired), (Side::Desired, &sides.running)] {
        let claimed = claimed(targets, side, &sides[side]);
        for (id, file) in sides[side].iter() {
            let is_read = claimed.contains(&id) || (is_from_config && is_config_name(&file.name));
            // Loose manifests have no README to compare one with.
            let has_no_counterpart = other.is_loose() && !is_manifest_name(&file.name);
            if is_read || has_no_counterpart {
                continue;
            }
            budget::check();
            let counterpart = other.find(&file.name).map(|id| &other[id].content);
            if let Some(finding) = compare(&file.content, counterpart) {
                findings.entry(&file.name).or_insert(finding);
            }
        }
    }
    let warning =
        |(name, finding)| Warning::new(WarningCode::UnclaimedChange, format!("{name} {finding}."));
    findings.into_iter().map(warning).collect()
}

/// For a desired side on its own, where no file is known to have changed.
pub fn manifests(targets: &[Target], desired: &Files) -> Option<Warning> {
    let claimed = claimed(targets, Side::Desired, desired);
    let unread = desired.iter().filter(|(id, _)| !claimed.contains(id)).map(|(_, file)| &file.name);
    let mut unread = unread.filter(|name| is_manifest_name(name) && !is_config_name(name));
    let first = unread.next()?;
    let message = match unread.count() {
        0 => format!("{first} is skipped or in no target, so it is not checked."),
        more => {
            format!("{first} and {more} more are skipped or in no target, so they are not checked.")
        }
    };
    Some(Warning::new(WarningCode::NotChecked, message))
}

/// On its defaults, a chart may leave out the very templates that a change touches.
pub fn values(desired: &Files) -> Option<Warning> {
    let (first, others) = desired.rendering.as_ref()?.unused_values.split_first()?;
    let files = match others.len() {
        0 => first.clone(),
        more => format!("{first} and {more} more"),
    };
    let message = format!(
        "A chart is planned on its defaults, and no target takes {files}. What only those values turn on is not in the plan."
    );
    Some(Warning::new(WarningCode::NotChecked, message))
}

fn claimed(targets: &[Target], side: Side, files: &Files) -> HashSet<FileId> {
    let selected = targets.iter().flat_map(|target| &target.sides[side].files).copied();
    selected.chain(files.render_inputs()).collect()
}

/// What to say of a file, after its name. None if the other side has the same.
fn compare(content: &Content, counterpart: Option<&Content>) -> Option<&'static str> {
    const CHANGED: &str = "changed, but it is skipped or in no target";
    let Some(counterpart) = counterpart else { return Some(CHANGED) };
    match (content.fingerprint(), counterpart.fingerprint()) {
        (Ok(own), Ok(theirs)) => (own != theirs).then_some(CHANGED),
        _ => Some("cannot be read, so it may have changed; it is skipped or in no target"),
    }
}

/// The changes to an application config whose effect no manifest shows.
pub fn settings(
    configs: &Compared<Arc<Found>>,
    sides: &BySide<Files>,
    layout: &Layout,
) -> Vec<Warning> {
    let Compared { running, desired } = configs;
    let name = &desired.name;
    if Arc::ptr_eq(running, desired) {
        // A first deployment and a dump of the cluster are not expected to have a config.
        let is_repository = |files: &Files| !files.is_loose() && files.iter().next().is_some();
        let message = format!(
            "Only one side has a config for Kubernetes, {name}. Both are read by it, so what adding or dropping it changes is not seen."
        );
        let is_unexpected = is_repository(&sides.running) && is_repository(&sides.desired);
        return Vec::from_iter(
            is_unexpected.then(|| Warning::new(WarningCode::UnclaimedChange, message)),
        );
    }
    let mut changed = desired.config.unfollowed_changes(&running.config);
    if desired.takes_paths_of(layout) && desired.config.manifests != running.config.manifests {
        changed.insert("input.manifests");
    }
    let warning = |setting| {
        let message = format!(
            "`{setting}` changed in {name}, which can change what PipeCD applies. The plan sees that only as far as the manifests show it."
        );
        Warning::new(WarningCode::UnclaimedChange, message)
    };
    changed.into_iter().map(warning).collect()
}
