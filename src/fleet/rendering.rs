//! What a caller says of the renderers that it has run on its files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::data::null_as_empty;

/// For sides that hold both what Kustomize or Helm read and what they made of it.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderedInput {
    /// How the running side was rendered.
    pub running: Option<Rendering>,
    /// How the desired side was rendered.
    pub desired: Option<Rendering>,
}

/// How one side was rendered.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rendering {
    /// For each target that was rendered, the files to read in place of its paths. Its live files are
    /// still found by its paths.
    #[serde(default)]
    pub targets: BTreeMap<String, Vec<String>>,
    /// The files that the renderers read. A change to one of them does not warn `UnclaimedChange`.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub inputs: Vec<String>,
    /// The values files that no target takes, in charts that were rendered on their defaults. Those of
    /// the desired side warn `NotChecked`.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub unused_values: Vec<String>,
}
