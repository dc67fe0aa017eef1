//! The images that the desired side runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use crate::budget;
use crate::kube::Image;

/// A container image that the desired side runs.
#[derive(Debug, Serialize, ToSchema)]
pub struct Version {
    /// The last segment of the image's path.
    name: String,
    /// Its tag, or empty.
    version: String,
    /// The image as written.
    pub url: String,
    /// Its digest, such as `sha256:…`, if it is written with one.
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    /// The targets that use it.
    pub targets: Vec<String>,
}

/// Sorted by the image as written.
pub fn versions_by_image<'a>(
    images_by_target: impl Iterator<Item = (&'a str, &'a BTreeSet<String>)>,
) -> Vec<Version> {
    let mut targets_by_image: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (target, images) in images_by_target {
        for image in images {
            budget::make_room(0);
            targets_by_image.entry(image).or_default().push(target.into());
        }
    }
    targets_by_image.into_iter().map(|(url, targets)| Version::new(url, targets)).collect()
}

impl Version {
    fn new(url: &str, targets: Vec<String>) -> Self {
        let image = Image::parse(url);
        Self {
            name: image.name().into(),
            version: image.tag.unwrap_or_default().into(),
            url: url.into(),
            digest: image.digest.map(String::from),
            targets,
        }
    }
}
