//! What an application config says of Helm and Kustomize. Its paths start at the config's folder.

use crate::data::value::{Value, items, text};

pub struct Templating {
    /// It wins over Kustomize.
    pub chart: Option<Chart>,
    pub kustomize_dir: Option<String>,
    /// Kustomize may read files outside a kustomization's folder.
    pub lifts_load_restriction: bool,
}

pub struct Chart {
    pub source: ChartSource,
    pub release_name: Option<String>,
    pub value_files: Vec<String>,
    pub set_values: Vec<Setting>,
    pub set_files: Vec<Setting>,
    pub api_versions: Vec<String>,
    pub kube_version: Option<String>,
}

pub enum ChartSource {
    Path(String),
    /// `reference` starts with the name that piped knows the repository by.
    Repository {
        reference: String,
        version: String,
    },
    Git,
}

pub struct Setting {
    pub key: String,
    pub value: String,
}

impl Templating {
    /// Each field is taken from `own` if it is there, and otherwise from `shared`.
    pub(super) fn read(own: &Value, shared: &Value) -> Self {
        let field = |name: &str| if is_set(&own[name]) { &own[name] } else { &shared[name] };
        let restrictor = &field("kustomizeOptions")["load-restrictor"];
        let (chart, kustomize_dir) = (field("helmChart"), field("kustomizeDir"));
        Self {
            chart: is_set(chart).then(|| Chart::read(chart, field("helmOptions"))),
            kustomize_dir: is_set(kustomize_dir).then(|| written(kustomize_dir)),
            lifts_load_restriction: *restrictor == "LoadRestrictionsNone",
        }
    }

    pub(super) fn named_field(&self) -> Option<&'static str> {
        let kustomize_dir = self.kustomize_dir.is_some().then_some("kustomizeDir");
        self.chart.is_some().then_some("helmChart").or(kustomize_dir)
    }
}

impl Chart {
    fn read(chart: &Value, options: &Value) -> Self {
        let source = if is_set(&chart["gitRemote"]) {
            ChartSource::Git
        } else if is_set(&chart["repository"]) {
            ChartSource::Repository {
                reference: format!("{}/{}", text(&chart["repository"]), text(&chart["name"])),
                version: written(&chart["version"]),
            }
        } else {
            ChartSource::Path(written(&chart["path"]))
        };
        let optional = |name: &str| is_set(&options[name]).then(|| written(&options[name]));
        let list = |name: &str| items(&options[name]).iter().map(written).collect();
        let settings = |name: &str| {
            let entries = options[name].as_object().into_iter().flatten();
            entries
                .map(|(key, value)| Setting { key: key.to_string(), value: written(value) })
                .collect()
        };
        Self {
            source,
            release_name: optional("releaseName"),
            value_files: list("valueFiles"),
            set_values: settings("setValues"),
            set_files: settings("setFiles"),
            api_versions: list("apiVersions"),
            kube_version: optional("kubeVersion"),
        }
    }
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && *value != ""
}

/// As text, even if YAML made a number of it.
fn written(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        other => text(other).into(),
    }
}
