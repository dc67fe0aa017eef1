//! Kubernetes objects: how they arrive, what names them, and their schemas.

mod byproduct;
mod covers;
mod image;
mod manifests;
mod path_tree;
mod positions;
pub mod quantity;
pub mod references;
mod resource;
pub mod schema;
mod version;
mod version_field;

use crate::data::value::Value;

pub use byproduct::{has_controller, is_byproduct};
pub use covers::Covers;
pub use image::Image;
pub use manifests::{Manifests, Object, Original, read_text};
pub use path_tree::{PathTree, Selector};
pub use positions::name_by_position;
pub use resource::{Identity, Resource, group_of, qualified_kind, without_hash};

/// The annotation in which kubectl keeps what it applied last.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub const DEFAULT_NAMESPACE: &str = "default";

pub fn looks_like_pod_template(value: &Value) -> bool {
    value["spec"]["containers"].is_array()
}
