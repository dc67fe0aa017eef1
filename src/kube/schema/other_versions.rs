//! The kinds and fields that one version's table lacks and another's has.

use foldhash::HashMap;

use super::KubernetesVersion;

/// The nearest version of Kubernetes that has something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elsewhere {
    Since(KubernetesVersion),
    Until(KubernetesVersion),
}

/// Kinds by their API version, and fields by their type.
#[derive(Default)]
pub(super) struct OtherVersions(HashMap<&'static str, HashMap<&'static str, Elsewhere>>);

impl OtherVersions {
    /// A field that changes between versions is added once for each of its forms.
    pub fn add(&mut self, owner: &'static str, name: &'static str, elsewhere: Elsewhere) {
        let known = self.0.entry(owner).or_default().entry(name).or_insert(elsewhere);
        *known = match (*known, elsewhere) {
            (Elsewhere::Until(one), Elsewhere::Until(other)) => Elsewhere::Until(one.max(other)),
            (Elsewhere::Since(one), Elsewhere::Since(other)) => Elsewhere::Since(one.min(other)),
            (Elsewhere::Since(first), _) | (_, Elsewhere::Since(first)) => Elsewhere::Since(first),
        };
    }

    pub fn find(&self, owner: &str, name: &str) -> Option<Elsewhere> {
        self.0.get(owner)?.get(name).copied()
    }
}
