//! What a file's name says about it.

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
pub(super) fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn is_in_hidden_folder(name: &str) -> bool {
    folder_of(name).split('/').any(|folder| folder.starts_with('.'))
}

/// Whether Kustomize or Helm has yet to turn this file's folder into manifests.
pub(super) fn is_render_input(name: &str) -> bool {
    let base_name = name.rsplit('/').next().unwrap_or_default();
    matches!(base_name, "kustomization.yaml" | "kustomization.yml" | "Kustomization" | "Chart.yaml")
}

pub(super) fn is_manifest_name(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        || is_render_input(name)
}
