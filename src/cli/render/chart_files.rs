//! Which of the files in a chart's folder Helm reads.

use std::path::{Path, PathBuf};

use super::tree::files_under;
use crate::fleet::is_manifest_name;

/// At the top of a chart.
pub const HELMS_OWN: [&str; 7] = [
    "Chart.yaml",
    "charts",
    "crds",
    "requirements.yaml",
    "templates",
    "values.schema.json",
    "values.yaml",
];

/// People also keep each environment's values in a chart, and those only count where they are named.
#[derive(Default)]
pub struct ChartFiles {
    pub folder: PathBuf,
    pub read: Vec<PathBuf>,
    /// Other YAML and JSON that is not called values. A library chart or `tpl` could read it unseen.
    pub may_be_read: Vec<PathBuf>,
}

impl ChartFiles {
    pub fn of(chart: &Path) -> Self {
        let all: Vec<PathBuf> = files_under(chart).collect();
        let templates = all.iter().filter(|file| top_of(file, chart) == "templates");
        let texts = templates.filter_map(|file| std::fs::read(file).ok());
        let mut readers: Vec<String> =
            texts.map(|it| String::from_utf8_lossy(&it).into()).collect();
        readers.retain(|template| template.contains(".Files"));
        let is_mentioned = |text: &str| readers.iter().any(|template| template.contains(text));
        let mut files = Self { folder: chart.into(), ..Self::default() };
        for file in all {
            let top = top_of(&file, chart);
            let is_called_values = top.starts_with("values");
            let may_be_values = is_called_values || is_manifest_name(&file.to_string_lossy());
            let is_named =
                is_mentioned(&format!("\"{top}\"")) || is_mentioned(&format!("\"{top}/"));
            if !may_be_values || HELMS_OWN.contains(&top.as_str()) || is_named {
                files.read.push(file);
            } else if !is_called_values || is_mentioned("\"values") {
                files.may_be_read.push(file);
            }
        }
        files
    }
}

/// The first part of a file's path from the chart, or from the unpacked dependency that holds it.
fn top_of(file: &Path, chart: &Path) -> String {
    let parts: Vec<_> = file.strip_prefix(chart).unwrap_or(file).iter().collect();
    let mut parts = parts.as_slice();
    while let [folder, _dependency, inner @ ..] = parts
        && *folder == "charts"
        && !inner.is_empty()
    {
        parts = inner;
    }
    parts.first().map(|part| part.to_string_lossy().into()).unwrap_or_default()
}
