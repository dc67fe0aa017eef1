//! Which of the files in a chart's folder Helm reads.

use std::path::{Path, PathBuf};

use super::tree::files_under;

/// At the top of a chart.
const HELMS_OWN: [&str; 6] =
    ["Chart.yaml", "charts", "crds", "requirements.yaml", "templates", "values.yaml"];

/// People also keep each environment's values in a chart, and those only count where they are named.
#[derive(Default)]
pub struct ChartFiles {
    pub folder: PathBuf,
    pub read: Vec<PathBuf>,
    /// Other YAML that is not called values. A library chart or `tpl` could read it unseen.
    pub may_be_read: Vec<PathBuf>,
}

impl ChartFiles {
    pub fn of(chart: &Path) -> Self {
        let templates =
            files_under(&chart.join("templates")).filter_map(|file| std::fs::read(file).ok());
        let mut readers =
            templates.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect::<Vec<_>>();
        readers.retain(|template| template.contains(".Files"));
        let is_mentioned =
            |start: &str| readers.iter().any(|it| it.contains(&format!("\"{start}")));
        let mut files = Self { folder: chart.into(), ..Self::default() };
        for file in files_under(chart) {
            let top = file.strip_prefix(chart).ok().and_then(|path| path.iter().next());
            let top = top.unwrap_or_default().to_string_lossy();
            let is_yaml = file.extension().is_some_and(|it| it == "yaml" || it == "yml");
            if !is_yaml || HELMS_OWN.contains(&&*top) || is_mentioned(&top) {
                files.read.push(file);
            } else if !top.starts_with("values") || is_mentioned("values") {
                files.may_be_read.push(file);
            }
        }
        files
    }
}
