//! Files that changed and that no target reads. A change must not pass because it was not looked at.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::files::FileId;
use super::names::{is_app_config, is_manifest_name};
use super::{BySide, Files, Side, Target};
use crate::diagnostic::WarningCode;
use crate::warning::Warning;

pub fn changes(targets: &[Target], sides: &BySide<Files>, is_from_config: bool) -> Vec<Warning> {
    if !sides.running.is_given() {
        return Vec::new();
    }
    let mut changed = BTreeSet::new();
    for (side, other) in [(Side::Running, &sides.desired), (Side::Desired, &sides.running)] {
        let claimed: HashSet<FileId> =
            targets.iter().flat_map(|target| &target.sides[side].files).copied().collect();
        for (id, file) in sides[side].iter() {
            let is_read = claimed.contains(&id) || (is_from_config && is_app_config(&file.name));
            // Loose manifests have no README to compare one with.
            let has_no_counterpart = other.is_loose() && !is_manifest_name(&file.name);
            if is_read || has_no_counterpart {
                continue;
            }
            if other.find(&file.name).is_none_or(|id| other[id].content.differs_from(&file.content))
            {
                changed.insert(&file.name);
            }
        }
    }
    let warning = |name| {
        Warning::new(
            WarningCode::UnclaimedChange,
            format!("{name} changed, but it is skipped or in no target."),
        )
    };
    changed.into_iter().map(warning).collect()
}
