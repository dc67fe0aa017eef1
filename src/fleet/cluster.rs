//! A target's live side, read from its cluster's snapshot as far as the target needs it.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;

use super::library::Parsed;
use super::{LoadedTarget, Side, wants};
use crate::diagnostic::Result;
use crate::kube::Object;
use crate::snapshot::{ClusterRef, Clusters, Head, Want};
use crate::validate::SharedContext;

/// What a request asks of its clusters, beyond what its manifests call for.
#[derive(Clone, Copy)]
pub struct Needs<'a> {
    /// Its policies may have their params in the cluster.
    pub context: &'a SharedContext,
    pub hand_made: bool,
}

/// The snapshot that a target was planned against.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = SnapshotUsed)]
pub struct Stamp {
    /// The name of its cluster.
    pub cluster: String,
    /// When it was taken. Absent only if it came in the request and does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub taken_at: Option<Timestamp>,
    /// None if it came in the request, since no engine has a clock.
    #[serde(skip)]
    pub age: Option<SignedDuration>,
}

impl LoadedTarget<'_> {
    pub fn stamp(&self) -> Option<Stamp> {
        let Head { taken_at, origin, .. } = self.snapshot?;
        let cluster = origin.as_ref().map_or(self.target.cluster(), |origin| &origin.cluster);
        let age = origin.as_ref().map(|origin| origin.age);
        Some(Stamp { cluster: cluster.into(), taken_at: *taken_at, age })
    }

    /// Takes the live object from each manifest that the snapshot does not speak for.
    pub(super) fn keep_to(&mut self, head: &Head) {
        let in_cluster = self.pairs.iter().filter_map(|pair| pair.on(Side::Live));
        let defined: HashSet<String> = in_cluster.filter_map(Object::defined_kind).collect();
        for pair in self.pairs.iter_mut().filter(|pair| pair.has_manifest()) {
            let identity = pair.resource.identity();
            // An operator's CRD often arrives together with its first objects.
            let is_of_new_kind = || {
                pair.on(Side::Running).is_none()
                    && pair.on(Side::Live).is_none()
                    && head.would_have_crd_of(identity)
                    && !defined.contains(&identity.qualified_kind())
                    && !self.schemas.is_built_in_group(identity.group)
            };
            pair.is_seen = head.covers.has(identity) || is_of_new_kind();
            if !pair.is_seen {
                pair.forget_live();
            }
        }
    }
}

pub(super) struct Reading<'a> {
    clusters: &'a dyn Clusters,
    cluster: ClusterRef<'a>,
    asked: BTreeSet<Want>,
}

impl<'a> Reading<'a> {
    pub fn new(clusters: &'a dyn Clusters, cluster: ClusterRef<'a>) -> Self {
        Self { clusters, cluster, asked: BTreeSet::new() }
    }

    /// None once the target has all that it needs.
    pub fn unasked(&self, target: &LoadedTarget, needs: Needs) -> Option<Vec<Want>> {
        let mut wants = wants::of(target, needs);
        wants.retain(|want| !self.asked.contains(want));
        (!wants.is_empty()).then_some(wants)
    }

    /// Adds to `live`, so that all of it stays from one snapshot.
    pub fn read(&mut self, wants: Vec<Want>, live: &mut Vec<Parsed>) -> Result<()> {
        let mut part = self.clusters.read(self.cluster, &wants)?;
        self.asked.extend(wants);
        let earlier = live.last().and_then(|parsed| parsed.read.head.as_ref());
        if earlier.is_some_and(|earlier| edition(earlier) != edition(&part.head)) {
            live.clear();
            part = self.clusters.read(self.cluster, &Vec::from_iter(self.asked.iter().cloned()))?;
        }
        let known = live.iter().flat_map(|parsed| &parsed.read.objects);
        let known: HashSet<_> = known.map(|object| object.resource.identity()).collect();
        part.objects.retain(|object| !known.contains(&object.resource.identity()));
        part.objects
            .sort_by(|left, right| left.resource.identity().cmp(&right.resource.identity()));
        live.push(Parsed { file: None, read: Arc::new(part.into()) });
        Ok(())
    }
}

fn edition(head: &Head) -> Option<&str> {
    head.origin.as_ref().map(|origin| origin.edition.as_str())
}
