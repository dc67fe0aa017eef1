//! What can be asked of a snapshot, and which objects answer.

use sha2::{Digest, Sha256};

use super::hand_made;
use crate::apiserver::kinds::ScaleTarget;
use crate::kube::references::needed_by;
use crate::kube::{Identity, Object};
use crate::validate::bears_on_admission;

/// Some of a cluster's objects. A `kind` has its group unless said otherwise, and the `namespace` of a
/// cluster-scoped object is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Want {
    Object {
        kind: String,
        namespace: String,
        name: String,
    },
    KindIn {
        kind: String,
        namespace: String,
    },
    /// In any namespace.
    Named {
        kind: String,
        name: String,
    },
    /// The CRD of a kind.
    Definition {
        kind: String,
    },
    /// What admission reads for objects of every namespace: policies, bindings, webhooks and classes.
    Admission,
    /// Those of one workload. An autoscaler names its kind without the group.
    Autoscalers {
        kind: String,
        namespace: String,
        name: String,
    },
    /// What cannot do without this object.
    Needers {
        kind: String,
        namespace: String,
        name: String,
    },
    HandMade {
        namespace: String,
    },
    Everything,
}

impl Want {
    pub fn object(identity: Identity) -> Self {
        let Identity { namespace, name, .. } = identity;
        let kind = identity.qualified_kind();
        Self::Object { kind, namespace: namespace.into(), name: name.into() }
    }

    pub fn needers_of(identity: Identity) -> Self {
        let Identity { namespace, name, .. } = identity;
        let kind = identity.qualified_kind();
        Self::Needers { kind, namespace: namespace.into(), name: name.into() }
    }

    pub fn autoscalers_of(identity: Identity) -> Self {
        let Identity { kind, namespace, name, .. } = identity;
        Self::Autoscalers { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// The number under which the store files the objects that meet it. This is a stored format. If two
    /// wants share a number, a reader only gets more than it asked for.
    pub fn term(&self) -> i64 {
        let parts: &[&str] = match self {
            Self::Object { kind, namespace, name } => &["object", kind, namespace, name],
            Self::KindIn { kind, namespace } => &["kind", kind, namespace],
            Self::Named { kind, name } => &["named", kind, name],
            Self::Definition { kind } => &["definition", kind],
            Self::Admission => &["admission"],
            Self::Autoscalers { kind, namespace, name } => &["autoscalers", kind, namespace, name],
            Self::Needers { kind, namespace, name } => &["needers", kind, namespace, name],
            Self::HandMade { namespace } => &["hand-made", namespace],
            Self::Everything => &["everything"],
        };
        let mut digest = Sha256::new();
        for part in parts {
            digest.update(part);
            digest.update([0]);
        }
        i64::from_be_bytes(digest.finalize().first_chunk().copied().unwrap_or_default())
    }

    /// Whether the objects of a kind meet [`Want::Admission`].
    pub fn is_of_admission(group: &str, kind: &str) -> bool {
        // Of Namespaces and LimitRanges, a plan needs only those that its objects are in.
        !group.is_empty() && bears_on_admission(group, kind)
    }
}

/// Apart from [`Want::Everything`].
pub fn wants_met_by(identity: Identity, object: &Object) -> Vec<Want> {
    let Identity { namespace, name, .. } = identity;
    let kind = identity.qualified_kind();
    let mut wants = vec![
        Want::object(identity),
        Want::KindIn { kind: kind.clone(), namespace: namespace.into() },
        Want::Named { kind, name: name.into() },
    ];
    wants.extend(object.defined_kind().map(|kind| Want::Definition { kind }));
    if Want::is_of_admission(identity.group, identity.kind) {
        wants.push(Want::Admission);
    }
    if let Some(ScaleTarget { kind, name, .. }) = ScaleTarget::of(identity.kind, &object.value) {
        wants.push(Want::autoscalers_of(Identity { kind, name, ..identity }));
    }
    if !namespace.is_empty() && hand_made(object).is_some() {
        wants.push(Want::HandMade { namespace: namespace.into() });
    }
    let needed = needed_by(identity, &object.value);
    wants.extend(needed.iter().map(|needed| Want::needers_of(needed.object)));
    wants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_stay_as_they_are_stored() {
        // The first eight bytes of `printf 'admission\0' | sha256sum`.
        assert_eq!(hex::encode(Want::Admission.term().to_be_bytes()), "530e3ba014815ce5");
    }
}
