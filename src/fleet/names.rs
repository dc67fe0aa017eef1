//! What a file's name says about it.

use std::char::REPLACEMENT_CHARACTER;

pub const CHART: &str = "Chart.yaml";
pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// A file's name as text. Each byte that is not UTF-8 becomes U+FFFD and two hex digits, as do the
/// bytes of U+FFFD itself, so that two names never become one.
pub fn name_from_bytes(bytes: &[u8]) -> String {
    let spelt = |bytes: &[u8]| -> String {
        bytes.iter().map(|byte| format!("{REPLACEMENT_CHARACTER}{byte:02X}")).collect()
    };
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        name += &chunk.valid().replace(REPLACEMENT_CHARACTER, &spelt("\u{fffd}".as_bytes()));
        name += &spelt(chunk.invalid());
    }
    name
}

/// A path without `.`, empty or avoidable `..` segments.
pub fn clean_name(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => {
                segments.pop();
            }
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// What version control and macOS leave in folders and archives. It is not even worth a warning.
pub fn is_clutter(name: &str) -> bool {
    name.split('/').any(|segment| {
        matches!(segment, ".git" | ".DS_Store" | "__MACOSX") || segment.starts_with("._")
    })
}

/// Empty for a file at the top.
pub fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn base_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or_default()
}

pub(super) fn is_in_hidden_folder(name: &str) -> bool {
    folder_of(name).split('/').any(|folder| folder.starts_with('.'))
}

/// Whether Kustomize or Helm has yet to turn this file's folder into manifests.
pub fn is_render_input(name: &str) -> bool {
    let base_name = base_name(name);
    base_name == CHART || KUSTOMIZATIONS.contains(&base_name)
}

pub fn is_manifest_name(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        || is_render_input(name)
}
