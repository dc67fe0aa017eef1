//! The images that the desired side runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use crate::kube::Image;
use crate::warning::Warning;

#[derive(Debug, Serialize, ToSchema)]
pub struct Version {
    /// The last segment of the image's path.
    name: String,
    /// Its tag, or empty.
    version: String,
    /// The image as written.
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    /// The targets that use it.
    targets: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct VersionsResponse {
    /// Sorted by `url`.
    pub versions: Vec<Version>,
    pub warnings: Vec<Warning>,
}

pub fn collect<'a>(
    images_by_target: impl Iterator<Item = (&'a str, &'a BTreeSet<String>)>,
) -> Vec<Version> {
    let mut users: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (target, images) in images_by_target {
        images.iter().for_each(|image| users.entry(image).or_default().push(target.into()));
    }
    let version = |(url, targets): (&str, _)| {
        let image = Image::parse(url);
        let (version, digest) =
            (image.tag.unwrap_or_default().into(), image.digest.map(String::from));
        Version { name: image.name().into(), version, url: url.into(), digest, targets }
    };
    users.into_iter().map(version).collect()
}
