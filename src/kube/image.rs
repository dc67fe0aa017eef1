//! The parts of a container image reference.

pub struct Image<'a> {
    /// With its registry, without tag or digest.
    pub repository: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn parse(reference: &'a str) -> Self {
        let (named, digest) =
            reference.split_once('@').map_or((reference, None), |(n, d)| (n, Some(d)));
        // A colon before the last slash belongs to the registry's port.
        match named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
            Some((repository, tag)) => Self { repository, tag: Some(tag), digest },
            None => Self { repository: named, tag: None, digest },
        }
    }

    /// The last segment of the repository.
    pub fn name(&self) -> &'a str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    pub fn default_pull_policy(&self) -> &'static str {
        // Kubernetes finds no tag in a placeholder such as `IMAGE` or `${IMAGE}`.
        let is_allowed =
            |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b"._-".contains(&b);
        let is_valid = !self.name().is_empty() && self.name().bytes().all(is_allowed);
        let floats = self.tag.map_or(self.digest.is_none(), |tag| tag == "latest");
        if floats && is_valid { "Always" } else { "IfNotPresent" }
    }
}
