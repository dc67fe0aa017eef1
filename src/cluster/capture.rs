//! Takes a snapshot of a cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::json;

use super::discovery::{Served, ServedKind};
use super::{AT_ONCE, Cluster, Failure};
use crate::data::value::Value;
use crate::filters::Filters;
use crate::kube::schema::{ClusterVersion, Schemas};
use crate::kube::{Covers, Object};
use crate::snapshot::{OTHER_KINDS, Want, is_churn, params_of, withhold};
use crate::validate::ADMISSION_GROUP;

/// What to read.
pub struct Scope {
    /// Without any, all of them.
    pub namespaces: Vec<String>,
    /// Without any, those that people deploy.
    pub kinds: Vec<String>,
    pub added_kinds: Vec<String>,
    pub skipped_kinds: Vec<String>,
    pub has_secrets: bool,
    pub filters: Filters,
}

pub struct Capture {
    taken_at: Timestamp,
    version: Option<ClusterVersion>,
    /// Only the kinds that were named have been read.
    is_narrowed: bool,
    pub covers: Covers,
    /// What could not be read, with why.
    pub unread: BTreeMap<String, String>,
    /// The JSON of each object, without what is withheld. Values would take several times the memory.
    objects: BTreeMap<Want, String>,
}

pub async fn capture(cluster: &Cluster, scope: &Scope) -> Result<Capture, Failure> {
    // Nothing in the snapshot is older than this.
    let taken_at = Timestamp::now();
    let (served, version) = (cluster.discover().await?, cluster.version().await?);
    scope.check_redacted_kinds(&served)?;
    let mut covers =
        Covers { namespaces: scope.namespaces.iter().cloned().collect(), ..Covers::default() };
    covers.namespaces.extend(scope.namespaces.is_empty().then(|| Covers::EVERY_NAMESPACE.into()));
    let mut capture = Capture {
        taken_at,
        version,
        is_narrowed: !scope.kinds.is_empty(),
        covers,
        unread: scope.not_served(&served),
        objects: BTreeMap::new(),
    };

    let reader = Reader { cluster, scope, built_in: Schemas::latest() };
    let kinds = served.kinds.values().filter(|kind| scope.has(kind));
    let mut lists = stream::iter(kinds)
        .map(async |kind| (kind, reader.kind(kind).await))
        .buffer_unordered(AT_ONCE);
    let mut admission = Vec::new();
    while let Some((kind, listed)) = lists.next().await {
        let Some(objects) = capture.take(kind, listed)? else { continue };
        capture.covers.kinds.insert(kind.name.clone());
        if kind.group == ADMISSION_GROUP {
            admission.extend(
                objects.iter().filter_map(|(_, json)| serde_json::from_str::<Value>(json).ok()),
            );
        }
        capture.objects.extend(objects);
    }
    if capture.covers.kinds.is_empty() {
        let why = capture.unread.iter().next().map(|(kind, why)| format!(" ({kind}: {why})"));
        return Err(Failure::Outage(format!("no kind could be read{}", why.unwrap_or_default())));
    }
    reader.add_params(&mut capture, &served, &admission).await?;
    Ok(capture)
}

impl Scope {
    fn names(&self, kind: &ServedKind) -> bool {
        self.kinds.iter().chain(&self.added_kinds).any(|given| kind.is_called(given))
    }

    fn allows(&self, kind: &ServedKind) -> bool {
        (self.has_secrets || !kind.is_secret())
            && !self.skipped_kinds.iter().any(|given| kind.is_called(given))
    }

    fn has(&self, kind: &ServedKind) -> bool {
        let is_default = self.kinds.is_empty() && kind.is_deployed();
        self.allows(kind) && (is_default || kind.is_secret() || self.names(kind))
    }

    /// A rule selects by the exact kind, so with kubectl's other names for it the values would leave the cluster.
    fn check_redacted_kinds(&self, served: &Served) -> Result<(), Failure> {
        for given in self.filters.redacted_kinds() {
            let meant = served.called(given);
            if let Some(kind) = meant.first().filter(|_| meant.iter().all(|it| it.kind != given)) {
                return Err(Failure::Mistake(format!(
                    "--redact: write the kind {given} as {}",
                    kind.kind
                )));
            }
        }
        Ok(())
    }

    /// The kinds that are skipped or not to be had, and the groups whose kinds are not even known.
    fn not_served(&self, served: &Served) -> BTreeMap<String, String> {
        let mut unread = BTreeMap::new();
        for given in self.kinds.iter().chain(&self.added_kinds) {
            let why = match served.called(given).first() {
                None => "the cluster serves no such kind",
                Some(kind) if kind.is_secret() && !self.has_secrets => "it needs --secrets",
                Some(_) => continue,
            };
            unread.insert(given.clone(), why.into());
        }
        for given in &self.skipped_kinds {
            let skipped = served.called(given);
            unread.extend(skipped.iter().map(|kind| (kind.name.clone(), "it is skipped".into())));
            unread.extend(
                skipped
                    .is_empty()
                    .then(|| (given.clone(), "the cluster serves no such kind".into())),
            );
        }
        for (group, why) in served.silent_groups.iter().filter(|_| self.kinds.is_empty()) {
            unread.insert(format!("*.{group}"), why.clone());
        }
        unread
    }
}

struct Reader<'a> {
    cluster: &'a Cluster,
    scope: &'a Scope,
    built_in: Schemas,
}

/// Objects as a capture holds them.
type Written = Vec<(Want, String)>;

impl Reader<'_> {
    /// All of a kind or nothing, since `covers` cannot say that a kind is missing in one namespace.
    async fn kind(&self, kind: &ServedKind) -> Result<Written, Failure> {
        let everywhere = [String::new()];
        let is_narrowed = kind.is_namespaced && !self.scope.namespaces.is_empty();
        let mut objects = Written::new();
        for namespace in if is_narrowed { &self.scope.namespaces[..] } else { &everywhere } {
            objects.extend(self.list(kind, namespace).await?);
        }
        Ok(objects)
    }

    async fn list(&self, kind: &ServedKind, namespace: &str) -> Result<Written, Failure> {
        let keeps_churn = self.scope.names(kind);
        let write =
            |object: Object| (keeps_churn || !is_churn(&object)).then(|| self.write(object));
        self.cluster.list(kind, namespace, write).await?.into_iter().collect()
    }

    fn write(&self, mut object: Object) -> Result<(Want, String), Failure> {
        let withheld = withhold(&mut object, &self.scope.filters, &self.built_in);
        withheld.map_err(|error| Failure::Unreadable(error.detail))?;
        Ok((Want::object(object.resource.identity()), object.value.as_json().to_string()))
    }

    /// The params of the policies that were read, where the scope has left them out.
    async fn add_params(
        &self,
        capture: &mut Capture,
        served: &Served,
        admission: &[Value],
    ) -> Result<(), Failure> {
        let namespaces: Vec<&str> = self.scope.namespaces.iter().map(String::as_str).collect();
        for want in BTreeSet::from_iter(params_of(&Vec::from_iter(admission), &namespaces)) {
            let (Want::Object { kind, namespace, .. } | Want::KindIn { kind, namespace }) = &want
            else {
                continue;
            };
            let Some(kind) = served.kinds.get(kind).filter(|kind| self.scope.allows(kind)) else {
                continue;
            };
            if !kind.fits(namespace) || capture.covers.has_kind_in(kind.name.clone(), namespace) {
                continue;
            }
            let read = match &want {
                Want::Object { name, .. } => {
                    let found = self.cluster.get(kind, namespace, name).await;
                    found.and_then(|found| found.into_iter().map(|it| self.write(it)).collect())
                }
                _ => self.list(kind, namespace).await,
            };
            match read {
                Ok(objects) => capture.objects.extend(objects),
                // A plan says which policy it cannot check for that.
                Err(Failure::Unreadable(_)) => {}
                Err(outage) => return Err(outage),
            }
        }
        Ok(())
    }
}

impl Capture {
    /// None if the kind could not be read, which is noted.
    fn take(
        &mut self,
        kind: &ServedKind,
        read: Result<Written, Failure>,
    ) -> Result<Option<Written>, Failure> {
        match read {
            Ok(objects) => Ok(Some(objects)),
            Err(Failure::Unreadable(why)) => {
                self.unread.insert(kind.name.clone(), why);
                Ok(None)
            }
            Err(outage) => Err(outage),
        }
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// The envelope as JSON, with each object on a line of its own.
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{{\"takenAt\":{},", json!(self.taken_at))?;
        if let Some(version) = self.version {
            write!(out, "\"kubernetesVersion\":{},", json!(version))?;
        }
        let unread = self.unread.keys().map(String::as_str);
        let unread = Vec::from_iter(unread.chain(self.is_narrowed.then_some(OTHER_KINDS)));
        if !unread.is_empty() {
            write!(out, "\"unread\":{},", json!(unread))?;
        }
        write!(out, "\"covers\":{},\"objects\":[", json!(self.covers))?;
        for (position, object) in self.objects.values().enumerate() {
            write!(out, "{}\n{object}", if position == 0 { "" } else { "," })?;
        }
        writeln!(out, "\n]}}")
    }
}
