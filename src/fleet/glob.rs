//! `targetsFrom`: which folders a pattern names.

use std::collections::BTreeMap;

use wildmatch::WildMatch;

use super::Files;
use super::names::folder_of;
use crate::budget;

/// One segment of a pattern, in which `*` stands for any text and `?` for one character.
struct Segment {
    matcher: WildMatch,
    has_wildcard: bool,
    /// Only a pattern that starts with a dot finds a hidden folder.
    finds_hidden: bool,
}

impl Segment {
    fn new(pattern: &str) -> Self {
        Self {
            matcher: WildMatch::new(pattern),
            has_wildcard: pattern.contains(['*', '?']),
            finds_hidden: pattern.starts_with('.'),
        }
    }

    fn matches(&self, folder: &str) -> bool {
        (self.finds_hidden || !folder.starts_with('.')) && self.matcher.matches(folder)
    }
}

/// The paths of the matching folders that hold manifests, by the names of their targets.
pub fn folders(pattern: &str, files: &Files) -> BTreeMap<String, String> {
    let mut folders = matching_folders(pattern, files);
    folders.retain(|name, folder| match files.rendered_for(name) {
        Some(rendered) => !rendered.is_empty(),
        None => !files.manifests_at(folder).is_empty(),
    });
    folders
}

/// The same, whatever files they hold.
pub fn matching_folders(pattern: &str, files: &Files) -> BTreeMap<String, String> {
    let pattern: Vec<Segment> = pattern.split('/').map(Segment::new).collect();
    let mut folders = BTreeMap::new();
    for (_, file) in files.iter() {
        budget::check();
        let segments: Vec<&str> =
            folder_of(&file.name).split_terminator('/').take(pattern.len()).collect();
        let matches = segments.len() == pattern.len()
            && pattern.iter().zip(&segments).all(|(wanted, segment)| wanted.matches(segment));
        if matches {
            folders.entry(target_name(&pattern, &segments)).or_insert_with(|| segments.join("/"));
        }
    }
    folders
}

/// The segments that a wildcard matched or, if the pattern has none, the last.
fn target_name(pattern: &[Segment], segments: &[&str]) -> String {
    let pairs = pattern.iter().zip(segments);
    let matched: Vec<&str> =
        pairs.filter(|(wanted, _)| wanted.has_wildcard).map(|(_, segment)| *segment).collect();
    match (matched.is_empty(), segments.last()) {
        (true, Some(&last)) => last.into(),
        _ => matched.join("/"),
    }
}
