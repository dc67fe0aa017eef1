//! The targets of a request, as a renderer needs to know them.

use serde::Deserialize;
use serde_json::Value;

use super::tree::Tree;
use crate::api::envelope;
use crate::cli::options::Read;
use crate::data::null_as_empty;
use crate::deployer::Deployer;
use crate::deployer::pipecd::Templating;
use crate::fleet::{
    DEFAULT_TARGET, Found, Side, TargetInput, clean_name, find_app_config, folder_of,
    is_render_input, matching_folders,
};
use crate::kube::schema::ClusterVersion;

/// One target on one side.
pub struct Target<'a> {
    pub name: String,
    /// Clean paths that are this target's. The empty one is the top folder.
    pub own: Vec<String>,
    /// The paths beside `targetsFrom`, which every target has.
    pub shared: Vec<String>,
    pub origin: Origin,
    pub namespace: String,
    pub version: ClusterVersion,
    pub deployer: Option<Deployer>,
    /// If the target comes from a PipeCD config.
    pub application: Option<Application<'a>>,
}

/// Where the paths in a target's `own` come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// They were listed for this target alone.
    Listed,
    /// They are the request's, which other targets may have too.
    Request,
    /// It is one folder that `targetsFrom` found.
    Matched,
}

#[derive(Clone, Copy)]
pub struct Application<'a> {
    pub found: &'a Found,
    pub templating: &'a Templating,
    /// It is a target of the multicluster plugin that lists its own manifests.
    pub lists_manifests: bool,
}

impl Target<'_> {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.shared.iter().chain(&self.own).map(String::as_str)
    }

    pub fn missing_paths(&self, tree: &Tree) -> impl Iterator<Item = &str> {
        self.paths().filter(|path| !tree.has(path))
    }

    /// Whether that folder is this target's and no other's.
    pub fn is_made_of(&self, folder: &str) -> bool {
        self.origin == Origin::Matched && self.own.iter().any(|own| own == folder)
    }

    /// Whether a path names that overlay or chart, by its folder or by the file that defines it.
    pub fn names(&self, folder: &str) -> bool {
        self.paths()
            .any(|path| path == folder || (is_render_input(path) && folder_of(path) == folder))
    }

    /// Whether its folder had manifests or values before, and has none now. A README that stays behind
    /// must not keep a removed cluster alive on the defaults of a shared chart.
    pub fn is_emptied(&self, running: &Tree, desired: &Tree) -> bool {
        let has_manifests =
            |tree: &Tree| self.own.iter().any(|own| tree.manifests_at(own).next().is_some());
        self.origin == Origin::Matched && has_manifests(running) && !has_manifests(desired)
    }
}

/// The fields of a request that bear on rendering.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    #[serde(default, deserialize_with = "null_as_empty")]
    paths: Vec<String>,
    targets: Option<Vec<TargetInput>>,
    targets_from: Option<String>,
    namespace: Option<String>,
    kubernetes_version: Option<ClusterVersion>,
    deployer: Option<Deployer>,
}

/// How a request divides its files among targets.
pub struct Division {
    fields: Fields,
    configs: Vec<(Side, Found)>,
}

impl Division {
    pub fn of(fields: &Value, trees: &[Tree]) -> Read<Self> {
        let fields: Fields = envelope::from_value(fields.clone())?;
        let mut configs = Vec::new();
        if fields.targets.is_none() && fields.targets_from.is_none() {
            for tree in trees {
                configs.extend(find_app_config(&tree.files)?.map(|found| (tree.side, found)));
            }
        }
        Ok(Self { fields, configs })
    }

    pub fn targets(&self, tree: &Tree) -> Vec<Target<'_>> {
        if let Some(targets) = &self.fields.targets {
            return targets.iter().map(|input| self.target(input)).collect();
        }
        if let Some(pattern) = &self.fields.targets_from {
            let folders = matching_folders(&clean_name(pattern), &tree.files);
            let target = |(name, folder)| Target {
                shared: self.fields.paths.iter().map(|path| clean_name(path)).collect(),
                origin: Origin::Matched,
                ..self.target(&TargetInput::new(name, vec![folder]))
            };
            return folders.into_iter().map(target).collect();
        }
        // As in the plan, a side without a config goes by the other side's.
        let own = self.configs.iter().find(|(side, _)| *side == tree.side);
        match own.or(self.configs.first()) {
            Some((_, found)) => self.targets_of(found),
            None => vec![self.target(&TargetInput::new(DEFAULT_TARGET.into(), Vec::new()))],
        }
    }

    fn targets_of<'a>(&self, found: &'a Found) -> Vec<Target<'a>> {
        let config = &found.config;
        let input = |name: &str, paths| TargetInput {
            namespace: config.namespace.clone(),
            ..TargetInput::new(name.into(), paths)
        };
        if config.targets.is_empty() && !self.fields.paths.is_empty() {
            return vec![self.target(&input(DEFAULT_TARGET, Vec::new()))];
        }
        let target = |name: &str, templating, lists_manifests| Target {
            application: Some(Application { found, templating, lists_manifests }),
            ..self.target(&input(name, vec![folder_of(&found.name).into()]))
        };
        if config.targets.is_empty() {
            return vec![target(DEFAULT_TARGET, &config.templating, false)];
        }
        let targets = config.targets.iter();
        targets.map(|it| target(&it.name, &it.templating, !it.manifests.is_empty())).collect()
    }

    fn target<'a>(&self, input: &TargetInput) -> Target<'a> {
        let request = &self.fields;
        let is_listed = !input.paths.is_empty() || input.name == DEFAULT_TARGET;
        Target {
            name: input.name.clone(),
            own: input.paths_or(&request.paths).into_iter().map(clean_name).collect(),
            shared: Vec::new(),
            origin: if is_listed { Origin::Listed } else { Origin::Request },
            namespace: input.namespace_or(request.namespace.as_deref()).into(),
            version: input.kubernetes_version.or(request.kubernetes_version).unwrap_or_default(),
            deployer: input.deployer.or(request.deployer),
            application: None,
        }
    }
}
