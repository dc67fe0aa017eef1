//! `targetsFrom`: which folders a pattern names.

use std::collections::BTreeMap;

use super::Files;

/// `*` stands for any text and `?` for one character, within one segment. Neither finds a hidden
/// folder.
fn segment_matches(pattern: &str, segment: &str) -> bool {
    if segment.starts_with('.') && !pattern.starts_with('.') {
        return false;
    }
    let (pattern, segment): (Vec<char>, Vec<char>) =
        (pattern.chars().collect(), segment.chars().collect());
    let (mut in_pattern, mut in_segment, mut last_star) = (0, 0, None);
    while in_segment < segment.len() {
        match (pattern.get(in_pattern), last_star) {
            (Some('*'), _) => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_segment));
            }
            (Some(&wanted), _) if wanted == '?' || wanted == segment[in_segment] => {
                (in_pattern, in_segment) = (in_pattern + 1, in_segment + 1);
            }
            (_, Some((after_star, from))) => {
                (in_pattern, in_segment) = (after_star, from + 1);
                last_star = Some((after_star, from + 1));
            }
            _ => return false,
        }
    }
    pattern[in_pattern..].iter().all(|&c| c == '*')
}

/// The matching folders that hold manifests, by name: the segments that a wildcard matched.
pub fn folders(pattern: &str, files: &Files) -> BTreeMap<String, String> {
    let patterns: Vec<&str> = pattern.split('/').collect();
    let is_wild = |pattern: &str| pattern.contains(['*', '?']);
    let mut folders = BTreeMap::new();
    for (file, _) in &files.entries {
        let mut segments: Vec<&str> = file.splitn(patterns.len() + 1, '/').collect();
        segments.pop();
        let pairs = || patterns.iter().zip(&segments);
        if segments.len() == patterns.len()
            && pairs().all(|(pattern, segment)| segment_matches(pattern, segment))
        {
            let wild: Vec<&str> = pairs()
                .filter(|(pattern, _)| is_wild(pattern))
                .map(|(_, segment)| *segment)
                .collect();
            let name =
                if wild.is_empty() { segments[segments.len() - 1].into() } else { wild.join("/") };
            folders.entry(name).or_insert_with(|| segments.join("/"));
        }
    }
    folders.retain(|_, folder| !files.at(folder).is_empty());
    folders
}
