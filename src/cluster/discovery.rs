//! Which kinds a cluster serves.
//!
//! Each API version is asked on its own, so that an extension server which is down costs only its own kinds.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroupList, APIResource, APIResourceList};

use super::{AT_ONCE, Cluster, Failure};
use crate::kube::{group_of, qualified_kind};
use crate::snapshot::is_churning_kind;

#[derive(Clone)]
pub struct ServedKind {
    /// With its group, as in `Deployment.apps`.
    pub name: String,
    pub group: String,
    pub kind: String,
    pub plural: String,
    /// The path of the API version that it is read in, such as `/apis/apps/v1`.
    pub root: String,
    pub is_namespaced: bool,
    short_names: Vec<String>,
    can_be_created: bool,
}

#[derive(Default)]
pub struct Served {
    /// Those that can be listed, by their names.
    pub kinds: BTreeMap<String, ServedKind>,
    /// The groups that did not say which kinds they have, and why.
    pub silent_groups: BTreeMap<String, String>,
}

impl ServedKind {
    fn new(api_version: &str, resource: APIResource) -> Self {
        let group = group_of(api_version);
        Self {
            name: qualified_kind(group, &resource.kind),
            group: group.into(),
            root: root_of(api_version),
            is_namespaced: resource.namespaced,
            short_names: resource.short_names.unwrap_or_default(),
            can_be_created: resource.verbs.iter().any(|verb| verb == "create"),
            kind: resource.kind,
            plural: resource.name,
        }
    }

    pub fn is_secret(&self) -> bool {
        self.name == "Secret"
    }

    /// Whether people keep manifests of it.
    pub fn is_deployed(&self) -> bool {
        self.can_be_created && !is_churning_kind(&self.group, &self.kind)
    }

    /// Whether its objects can be there. An empty namespace stands for the cluster itself.
    pub fn fits(&self, namespace: &str) -> bool {
        self.is_namespaced != namespace.is_empty()
    }

    /// As in `Deployment.apps`, `deployments` or `deploy`.
    pub fn is_called(&self, given: &str) -> bool {
        let (name, group) = given.split_once('.').unwrap_or((given, &self.group));
        let mut names = [&self.kind, &self.plural].into_iter().chain(&self.short_names);
        group == self.group && names.any(|known| known.eq_ignore_ascii_case(name))
    }
}

fn root_of(api_version: &str) -> String {
    let prefix = if group_of(api_version).is_empty() { "api" } else { "apis" };
    format!("/{prefix}/{api_version}")
}

impl Cluster {
    /// Each kind is read in its group's preferred version, if that has it, as `kubectl get` does.
    pub async fn discover(&self) -> Result<Served, Failure> {
        let outage =
            |why: String| Failure::Outage(format!("cannot list the cluster's APIs: {why}"));
        let groups: APIGroupList = match self.fetch("/apis").await {
            Ok(groups) => {
                groups.ok_or_else(|| outage("this is no Kubernetes API server".into()))?
            }
            Err(Failure::Unreadable(why)) => return Err(outage(why)),
            Err(other) => return Err(other),
        };
        let mut api_versions = vec![String::from("v1")];
        for mut group in groups.groups {
            group.versions.sort_by_key(|it| Some(it) != group.preferred_version.as_ref());
            api_versions.extend(group.versions.into_iter().map(|it| it.group_version));
        }
        let ask = async |api_version: String| {
            (self.fetch::<APIResourceList>(&root_of(&api_version)).await, api_version)
        };
        let mut answers = stream::iter(api_versions).map(ask).buffered(AT_ONCE);
        let mut served = Served::default();
        while let Some((answer, api_version)) = answers.next().await {
            match answer {
                Ok(list) => served.add(&api_version, list.unwrap_or_default().resources),
                Err(Failure::Unreadable(why)) if api_version == "v1" => return Err(outage(why)),
                Err(Failure::Unreadable(why)) => {
                    drop(served.silent_groups.insert(group_of(&api_version).into(), why))
                }
                Err(other) => return Err(other),
            }
        }
        Ok(served)
    }
}

impl Served {
    /// A name without a group can stand for several kinds.
    pub fn called(&self, given: &str) -> Vec<&ServedKind> {
        self.kinds.values().filter(|kind| kind.is_called(given)).collect()
    }

    fn add(&mut self, api_version: &str, resources: Vec<APIResource>) {
        let can_be_listed =
            |it: &APIResource| !it.name.contains('/') && it.verbs.iter().any(|verb| verb == "list");
        for resource in resources.into_iter().filter(can_be_listed) {
            let kind = ServedKind::new(api_version, resource);
            self.kinds.entry(kind.name.clone()).or_insert(kind);
        }
    }
}
