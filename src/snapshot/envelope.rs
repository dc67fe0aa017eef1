//! A snapshot as it is written down.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, de};
use utoipa::ToSchema;

use super::{Head, Snapshot};
use crate::data::mismatch::in_plain_words;
use crate::data::value::Value;
use crate::data::{make_room_to_refuse, null_as_empty};
use crate::diagnostic::limits::{self, MAX_COVERS_BYTES};
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::kube::schema::{ClusterVersion, Schemas};
use crate::kube::{Covers, DEFAULT_NAMESPACE, Identity, Manifests, Resource};

/// What a cluster held at one time, as `driftgate snapshot` prints it.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = Snapshot)]
pub struct Envelope {
    /// The objects as the cluster gives them, with their managedFields.
    pub objects: Manifests,
    /// The version that the cluster runs.
    kubernetes_version: Option<ClusterVersion>,
    /// When reading the cluster began. The default is now.
    #[schema(value_type = Option<String>, format = DateTime)]
    #[serde(default, deserialize_with = "read_time")]
    taken_at: Option<Timestamp>,
    /// What it speaks for. The default is the kinds and namespaces among the objects.
    covers: Option<CoversInput>,
    /// The kinds that were not read, where `*` stands for all that are not covered. A plan warns if it
    /// depends on one.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(value_type = Vec<String>)]
    unread: BTreeSet<String>,
}

/// What a snapshot speaks for. An object that it covers and lacks is not in the cluster.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CoversInput {
    /// Each with its API group, such as `Deployment.apps` or `Service`. The default is those among the objects.
    #[schema(value_type = Option<Vec<String>>)]
    kinds: Option<BTreeSet<String>>,
    /// Where those kinds were read. `*` stands for every namespace. The default is those among the objects.
    #[schema(value_type = Option<Vec<String>>)]
    namespaces: Option<BTreeSet<String>>,
}

/// jiff's own message tells which step of its parser failed, and may quote the text.
pub fn read_time<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Timestamp>, D::Error> {
    let wanted = "expected a valid time with its zone, such as 2026-01-31T12:00:00Z";
    Option::deserialize(from).map_err(|_| de::Error::custom(wanted))
}

/// The kinds and namespaces among a snapshot's objects.
pub struct Census {
    found: Covers,
    pub(super) built_in: Schemas,
}

impl Default for Census {
    fn default() -> Self {
        Self { found: Covers::default(), built_in: Schemas::latest() }
    }
}

impl Census {
    /// Gives the object's identity in its cluster. A custom kind without a namespace has none.
    pub(super) fn count<'a>(&mut self, resource: &'a Resource) -> Identity<'a> {
        let mut identity = resource.identity();
        match self.built_in.scope_is_namespace(resource) {
            Some(true) if identity.namespace.is_empty() => identity.namespace = DEFAULT_NAMESPACE,
            Some(false) => identity.namespace = "",
            _ => {}
        }
        self.found.kinds.insert(identity.qualified_kind());
        if !identity.namespace.is_empty() {
            self.found.namespaces.insert(identity.namespace.into());
        }
        identity
    }
}

impl Envelope {
    /// Whether a document is one, and not a manifest.
    pub fn is_in(document: &Value) -> bool {
        document.get("objects").is_some() && document["kind"].is_null()
    }

    /// For an envelope that stands where manifests may.
    pub fn read(mut document: Value, place: &Place) -> Result<Snapshot> {
        let objects = Manifests(document["objects"].take());
        let rest = document.into();
        make_room_to_refuse(&rest);
        let envelope = Self::deserialize(rest).map_err(|cause| {
            let message = format!("in the snapshot: {}", in_plain_words(&cause.to_string()));
            Error::new(ErrorCode::InvalidRequest, message).at(place.clone())
        })?;
        let objects = objects.into_objects_at(place.clone())?;
        let mut census = Census::default();
        for object in &objects {
            census.count(&object.resource);
        }
        Ok(Snapshot { head: envelope.into_head(census)?, objects })
    }

    pub(super) fn into_head(self, census: Census) -> Result<Head> {
        let states_covers = self.covers.is_some();
        let CoversInput { kinds, namespaces } = self.covers.unwrap_or_default();
        if kinds.iter().flatten().any(|kind| kind.is_empty() || kind.contains('/')) {
            let message =
                "write each kind with its group and no version, as in Deployment.apps or Service";
            return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/covers/kinds"));
        }
        let covers = Covers {
            kinds: kinds.unwrap_or(census.found.kinds),
            namespaces: namespaces.unwrap_or(census.found.namespaces),
            ..Covers::default()
        };
        let names = covers.kinds.iter().chain(&covers.namespaces).chain(&self.unread);
        let bytes = names.map(|name| name.len() + 1).sum();
        limits::check(bytes, "bytes in what a snapshot covers", MAX_COVERS_BYTES)?;
        Ok(Head {
            taken_at: self.taken_at,
            kubernetes_version: self.kubernetes_version,
            unread: self.unread,
            origin: None,
            covers,
            states_covers,
        })
    }
}
