//! Answers a plan's wants from the clusters themselves, as their snapshots would.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use tokio::runtime::Runtime;

use super::discovery::{Served, ServedKind};
use super::{AT_ONCE, Cluster, Failure};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::Filters;
use crate::kube::schema::Schemas;
use crate::kube::{Covers, Object};
use crate::locking::Locking;
use crate::snapshot::{
    CRD_KIND, ClusterRef, Clusters, Head, Origin, Snapshot, Want, is_churn, wants_met_by, withhold,
};

const AUTOSCALERS: [&str; 2] = ["HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh"];

pub struct Direct {
    /// By context. None is the current one.
    sessions: Mutex<HashMap<Option<String>, SessionSlot>>,
    runtime: Runtime,
    has_secrets: bool,
}

/// Targets that share a cluster take turns at it.
type SessionSlot = Arc<tokio::sync::Mutex<Option<Session>>>;

/// What has been read of one cluster, so that nothing is read twice.
struct Session {
    cluster: Cluster,
    served: Served,
    head: Head,
    answers: BTreeMap<Query, Vec<Object>>,
}

/// One request. An empty namespace stands for all, and without a name it is a list.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Query {
    kind: String,
    namespace: String,
    name: Option<String>,
}

impl Direct {
    pub fn new(runtime: Runtime, has_secrets: bool) -> Self {
        Self { sessions: Mutex::default(), runtime, has_secrets }
    }
}

impl Clusters for Direct {
    fn read(&self, cluster: ClusterRef, wants: &[Want]) -> Result<Snapshot> {
        let context = Some(cluster.name).filter(|_| !cluster.is_implied);
        let mut sessions = self.sessions.locked();
        let slot = sessions.entry(context.map(String::from)).or_default().clone();
        drop(sessions);
        let read = self.runtime.block_on(async {
            let mut slot = slot.lock().await;
            let session = match slot.take() {
                Some(session) => session,
                None => Session::open(context, self.has_secrets).await?,
            };
            slot.insert(session).read(wants).await
        });
        read.map_err(|failure| {
            let name = context
                .map_or("the current context".into(), |name| format!("the context {name:?}"));
            Error::new(ErrorCode::NoSnapshot, format!("cannot read {name}: {failure}"))
        })
    }
}

impl Session {
    async fn open(context: Option<&str>, has_secrets: bool) -> Result<Self, Failure> {
        let cluster = Cluster::connect(context).await?;
        let mut served = cluster.discover().await?;
        served.kinds.retain(|_, kind| has_secrets || !kind.is_secret());
        let origin = Origin {
            cluster: cluster.context.clone().unwrap_or_else(|| "in-cluster".into()),
            age: SignedDuration::ZERO,
            edition: String::new(),
        };
        let head = Head {
            taken_at: Some(Timestamp::now()),
            kubernetes_version: cluster.version().await?,
            covers: Covers {
                kinds: served.kinds.keys().cloned().collect(),
                namespaces: [Covers::EVERY_NAMESPACE.into()].into(),
                ..Covers::default()
            },
            states_covers: true,
            unread: served.silent_groups.keys().map(|group| format!("*.{group}")).collect(),
            origin: Some(origin),
        };
        Ok(Self { cluster, served, head, answers: BTreeMap::new() })
    }

    async fn read(&mut self, wants: &[Want]) -> Result<Snapshot, Failure> {
        let queries: BTreeSet<Query> =
            wants.iter().flat_map(|want| self.queries_for(want)).collect();
        let unasked = queries.iter().filter(|query| !self.answers.contains_key(query));
        let answers = stream::iter(unasked).map(async |query| (query, self.ask(query).await));
        let answers: Vec<_> = answers.buffer_unordered(AT_ONCE).collect().await;
        for (query, answer) in answers {
            let objects = match answer {
                Ok(objects) => objects,
                Err(Failure::Unreadable(_)) => {
                    self.note_refusal(query, wants);
                    continue;
                }
                Err(outage) => return Err(outage),
            };
            self.answers.insert(query.clone(), objects);
        }
        let wants = BTreeSet::from_iter(wants);
        let mut objects = BTreeMap::new();
        for object in queries.iter().filter_map(|query| self.answers.get(query)).flatten() {
            let identity = object.resource.identity();
            if wants_met_by(identity, object).iter().any(|want| wants.contains(want)) {
                objects.insert(identity, object.clone());
            }
        }
        Ok(Snapshot { head: self.head.clone(), objects: objects.into_values().collect() })
    }

    /// A list that only looks for more, as for an object's needers, leaves what is read by name covered.
    fn note_refusal(&mut self, query: &Query, wants: &[Want]) {
        let Query { kind, namespace, name } = query.clone();
        self.head.unread.insert(kind.clone());
        if name.is_some()
            || wants.contains(&Want::KindIn { kind: kind.clone(), namespace: namespace.clone() })
        {
            self.head.covers.gaps.insert((kind, namespace));
        }
    }

    /// Only for kinds that the cluster serves, and in the scope that each has.
    fn queries_for(&self, want: &Want) -> Vec<Query> {
        let kinds = &self.served.kinds;
        let query = |kind: &str, namespace: &str, name: Option<&str>| Query {
            kind: kind.into(),
            namespace: namespace.into(),
            name: name.map(String::from),
        };
        let one = |kind: &str, namespace: &str, name: Option<&str>| {
            let is_served = kinds.get(kind).is_some_and(|kind| kind.fits(namespace));
            Vec::from_iter(is_served.then(|| query(kind, namespace, name)))
        };
        let lists = |namespace: &str, is_listed: &dyn Fn(&ServedKind) -> bool| {
            let listed = kinds.values().filter(|kind| kind.fits(namespace) && is_listed(kind));
            listed.map(|kind| query(&kind.name, namespace, None)).collect::<Vec<_>>()
        };
        match want {
            Want::Object { kind, namespace, name } => one(kind, namespace, Some(name)),
            Want::KindIn { kind, namespace } => one(kind, namespace, None),
            Want::Definition { kind } => match kinds.get(kind) {
                Some(it) => one(CRD_KIND, "", Some(&format!("{}.{}", it.plural, it.group))),
                None => Vec::new(),
            },
            Want::Admission => lists("", &|kind| Want::is_of_admission(&kind.group, &kind.kind)),
            Want::Autoscalers { namespace, .. } => {
                lists(namespace, &|kind| AUTOSCALERS.contains(&&*kind.name))
            }
            Want::HandMade { namespace } => lists(namespace, &ServedKind::is_deployed),
            Want::Needers { kind: needed, namespace, .. } => {
                let mut queries = lists(namespace, &|it| it.is_namespaced && it.is_deployed());
                let from_afar = kinds.values().filter(|it| may_need_from_afar(it, needed));
                queries.extend(from_afar.map(|kind| query(&kind.name, "", None)));
                queries
            }
            // Only hashes ask for these.
            Want::Named { .. } | Want::Everything => Vec::new(),
        }
    }

    async fn ask(&self, query: &Query) -> Result<Vec<Object>, Failure> {
        let (kind, namespace) = (&self.served.kinds[&query.kind], &query.namespace);
        let mut objects = match &query.name {
            Some(name) => Vec::from_iter(self.cluster.get(kind, namespace, name).await?),
            None => self.cluster.list(kind, namespace, |it| (!is_churn(&it)).then_some(it)).await?,
        };
        let (filters, built_in) = (Filters::default(), Schemas::latest());
        for object in &mut objects {
            withhold(object, &filters, &built_in)
                .map_err(|error| Failure::Unreadable(error.detail))?;
        }
        Ok(objects)
    }
}

/// Whether objects of a kind can name one of the `needed` kind outside their own namespace. Webhooks are
/// read in any case, and CRDs are too large to list for their conversion webhooks.
fn may_need_from_afar(needer: &ServedKind, needed: &str) -> bool {
    match needed {
        "ClusterRole.rbac.authorization.k8s.io" | "ServiceAccount" => {
            needer.group == "rbac.authorization.k8s.io" && needer.kind.ends_with("Binding")
        }
        "Secret" => needer.name == "Gateway.gateway.networking.k8s.io",
        "Service" => {
            needer.kind == "APIService"
                || (needer.group == "gateway.networking.k8s.io" && needer.kind.ends_with("Route"))
        }
        _ => false,
    }
}
