//! A run of `kustomize build`, and the files that it will read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Unit;
use super::chart_files::ChartFiles;
use super::jobs::Job;
use super::process::Invocation;
use super::tree::{Tree, read_document, real_paths};
use crate::data::value::Value;
use crate::fleet::KUSTOMIZATIONS;

/// The fields that name files or other kustomizations, as the keys that lead to them. Kustomize reads
/// keys in any case, so these are in lower case.
const PATH_FIELDS: [&str; 21] = [
    "bases",
    "components",
    "configmapgenerator.env",
    "configmapgenerator.envs",
    "configmapgenerator.files",
    "configurations",
    "crds",
    "generators",
    "helmcharts.additionalvaluesfiles",
    "helmcharts.valuesfile",
    "openapi.path",
    "patches",
    "patches.path",
    "patchesjson6902.path",
    "patchesstrategicmerge",
    "replacements.path",
    "resources",
    "secretgenerator.env",
    "secretgenerator.envs",
    "secretgenerator.files",
    "transformers",
];

/// Through these, a kustomization can read files or configure Helm in ways that are not traced.
const OPAQUE_FIELDS: [&str; 5] = [
    "generators",
    "helmchartinflationgenerator",
    "helmglobals.confighome",
    "transformers",
    "validators",
];

/// `may_read_outside` lets a kustomization have files, and not only bases, outside its own folder.
pub fn unit(tree: &Tree, folder: &str, may_read_outside: bool) -> Unit {
    let trace = Trace::of(&tree.root.join(folder));
    // With either flag, a pull request could run a program or read the runner's files. So they are
    // only given where all that the kustomizations say is understood, and stays in the repository.
    let leaves = trace.inputs.iter().any(|file| !file.starts_with(&tree.bound));
    let doubt = trace.doubt.or(leaves.then(|| "a file outside the repository".into()));
    let mut flags = Vec::new();
    flags.extend(may_read_outside.then_some("--load-restrictor=LoadRestrictionsNone"));
    flags.extend(trace.has_charts.then_some("--enable-helm"));
    let build = Invocation::new("kustomize", &tree.root).with(["build", &format!("./{folder}")]);
    let job = match doubt {
        Some(doubt) if !flags.is_empty() => Job::Plain(build.with_hint(format!(
            "it is not given {}, because of {doubt}; if it needs that, give --render a command",
            flags.join(" or ")
        ))),
        _ if trace.has_charts => Job::Inflating(build.with(flags)),
        _ => Job::Plain(build.with(flags)),
    };
    Unit { folder: folder.into(), job, inputs: trace.inputs }
}

fn file_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS.into_iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// A component changes what another kustomization has, and is nothing by itself.
pub fn is_component(tree: &Tree, folder: &str) -> bool {
    let document = file_in(&tree.root.join(folder)).and_then(|file| read_document(&file));
    document.is_some_and(|document| document["kind"] == "Component")
}

/// What a kustomization and its bases say.
#[derive(Default)]
pub struct Trace {
    /// By their real paths.
    pub inputs: BTreeSet<PathBuf>,
    has_charts: bool,
    /// Why it may do more than the trace shows, such as a remote base.
    doubt: Option<String>,
    /// Folders whose kustomizations are yet to be read.
    pending: Vec<PathBuf>,
}

/// A text in a kustomization.
struct Leaf<'a> {
    /// The keys on the way to it, in lower case, with dots between them.
    field: String,
    text: &'a str,
}

impl Trace {
    pub fn of(folder: &Path) -> Self {
        let mut trace = Self { pending: Vec::from_iter(folder.canonicalize()), ..Self::default() };
        let mut seen = BTreeSet::new();
        while let Some(folder) = trace.pending.pop() {
            if seen.insert(folder.clone()) {
                trace.read_kustomization(&folder);
            }
        }
        trace
    }

    fn read_kustomization(&mut self, folder: &Path) {
        let file = file_in(folder);
        self.inputs.extend(real_paths(file.clone()));
        let Some(document) = file.and_then(|file| read_document(&file)) else {
            self.doubt = Some("a kustomization that cannot be read".into());
            return;
        };
        let mut leaves = Vec::new();
        collect_leaves(&document, "", &mut leaves);
        for leaf in &leaves {
            if is_opaque(leaf) {
                self.doubt = Some(format!("`{}`", leaf.field));
            }
            if PATH_FIELDS.contains(&leaf.field.as_str()) {
                self.follow(folder, leaf);
            }
        }
        let texts_of = |field| leaves.iter().filter(move |it| it.field == field).map(|it| it.text);
        let homes = texts_of("helmglobals.charthome").chain(["charts"]);
        for home in homes.map(|home| folder.join(home)) {
            for chart in texts_of("helmcharts.name") {
                self.has_charts = true;
                self.inputs.extend(real_paths(ChartFiles::of(&home.join(chart)).read));
            }
        }
    }

    fn follow(&mut self, folder: &Path, leaf: &Leaf) {
        let path = match leaf.text.split_once('=') {
            Some((_key, path)) if leaf.field.ends_with("generator.files") => path,
            _ => leaf.text,
        };
        match folder.join(path).canonicalize() {
            Ok(real) if real.is_dir() => self.pending.push(real),
            Ok(real) => _ = self.inputs.insert(real),
            // A patch may be written out in place of its file's name.
            Err(_) if leaf.field == "patchesstrategicmerge" => {}
            Err(_) => self.doubt = Some(format!("a remote or missing entry of `{}`", leaf.field)),
        }
    }
}

fn is_opaque(Leaf { field, text }: &Leaf) -> bool {
    if field.starts_with("helmcharts.valuesinline") {
        return false;
    }
    let is_for_helm = field.starts_with("helmcharts.") || field.starts_with("helmglobals.");
    // Go folds some letters from outside ASCII onto `k` and `s`.
    !field.is_ascii()
        || OPAQUE_FIELDS.iter().any(|opaque| field.starts_with(opaque))
        // Kustomize hands these to Helm as they are, where one could pass for a flag or leave its folder.
        || (is_for_helm && text.starts_with(['-', '/']))
        || (matches!(field.as_str(), "helmcharts.name" | "helmcharts.version") && text.contains('/'))
}

fn collect_leaves<'a>(value: &'a Value, field: &str, leaves: &mut Vec<Leaf<'a>>) {
    match value {
        Value::String(text) => leaves.push(Leaf { field: field.into(), text }),
        Value::Array(items) => items.iter().for_each(|item| collect_leaves(item, field, leaves)),
        Value::Object(map) => {
            for (key, inner) in map {
                let key = key.to_ascii_lowercase();
                let inner_field =
                    if field.is_empty() { key.into() } else { format!("{field}.{key}") };
                collect_leaves(inner, &inner_field, leaves);
            }
        }
        _ => {}
    }
}
