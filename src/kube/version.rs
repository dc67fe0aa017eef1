//! Kubernetes versions: those that have a table, and the one that a caller names.

use std::fmt;
use std::str::FromStr;

/// A Kubernetes release for which there is a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KubernetesVersion {
    V1_29 = 29,
    V1_30,
    V1_31,
    V1_32,
    V1_33,
    #[default]
    V1_34,
}

impl KubernetesVersion {
    /// Oldest first.
    pub const ALL: [Self; 6] =
        [Self::V1_29, Self::V1_30, Self::V1_31, Self::V1_32, Self::V1_33, Self::V1_34];
    pub const OLDEST: Self = Self::V1_29;
    pub const LATEST: Self = Self::V1_34;

    pub fn minor(self) -> u8 {
        self as u8
    }

    fn release(self) -> Release {
        Release { major: 1, minor: self.minor().into() }
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.release().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Release {
    major: u16,
    minor: u16,
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The version that a caller says a cluster runs, which may have no table. The default is the latest
/// that has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClusterVersion(Release);

impl ClusterVersion {
    /// The version by which the cluster is judged.
    pub fn nearest(self) -> KubernetesVersion {
        let mut known = KubernetesVersion::ALL.into_iter();
        known.rfind(|known| known.release() <= self.0).unwrap_or(KubernetesVersion::OLDEST)
    }

    /// Whether another version's table stands in for its own.
    pub fn is_guess(self) -> bool {
        self.nearest().release() != self.0
    }

    /// The text of the warning `UnknownKubernetes`, if it is due.
    pub fn unknown_message(self) -> Option<String> {
        self.is_guess().then(|| {
            format!(
                "Driftgate knows Kubernetes {} to {}, so {self} is judged as {}. Unknown fields and kinds are only warnings.",
                KubernetesVersion::OLDEST,
                KubernetesVersion::LATEST,
                self.nearest(),
            )
        })
    }
}

impl Default for ClusterVersion {
    fn default() -> Self {
        KubernetesVersion::LATEST.into()
    }
}

impl From<KubernetesVersion> for ClusterVersion {
    fn from(version: KubernetesVersion) -> Self {
        Self(version.release())
    }
}

impl fmt::Display for ClusterVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a Kubernetes version such as \"1.31\" or \"v1.31.4-eks-1\"")]
pub struct NotAVersion;

impl FromStr for ClusterVersion {
    type Err = NotAVersion;

    /// The patch level and a vendor's suffix are not read.
    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let text = text.trim();
        let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
        let numbers = text.split(['-', '+']).next().unwrap_or_default();
        let mut numbers = numbers.split('.').map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self(Release { major, minor })),
            _ => Err(NotAVersion),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> ClusterVersion {
        text.parse().unwrap()
    }

    #[test]
    fn vendors_spellings_read_as_their_minor_version() {
        for text in ["1.31", "v1.31", "1.31+", "1.31.x", "v1.31.4-eks-1", "v1.31.4+k3s1"] {
            assert_eq!(read(text), KubernetesVersion::V1_31.into(), "{text}");
            assert_eq!(read(text).unknown_message(), None);
        }
    }

    #[test]
    fn a_version_without_a_table_is_judged_as_the_nearest() {
        for (text, nearest) in
            [("1.28", "1.29"), ("1.3", "1.29"), ("1.35", "1.34"), ("2.0", "1.34")]
        {
            let message = read(text).unknown_message().unwrap();
            assert!(message.contains(&format!("{text} is judged as {nearest}")), "{message}");
        }
    }

    #[test]
    fn other_text_is_not_a_version() {
        for text in ["", "latest", "1", "31", "1.", ".31", "1.x", "1.31beta", "-1.31", "1.9999999"]
        {
            assert_eq!(text.parse::<ClusterVersion>(), Err(NotAVersion), "{text}");
        }
    }
}
