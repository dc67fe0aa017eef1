//! The objects of one cluster that bear on admission.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::apiserver::Body;
use crate::budget;
use crate::data::value::{Value, text};
use crate::diagnostic::Result;
use crate::kube::schema::Schemas;
use crate::kube::{Identity, Manifests, Object, Resource, group_of};
use crate::validate::Programs;

pub(super) const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";

/// Where an object stands in a plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Settled,
    /// The plan adds or changes it.
    New,
    /// The cluster has it, and the manifests drop it. It may go before or after the rest is applied.
    Leaving,
}

pub struct Known<'a> {
    /// With the namespace that it is in.
    pub resource: Resource,
    pub value: Cow<'a, Value>,
    pub standing: Standing,
    /// It comes from the cluster's side of the request, which is then trusted to have all that it
    /// refers to. The manifests alone may rely on what is deployed from elsewhere.
    pub is_from_cluster: bool,
    stored: OnceCell<Value>,
}

impl<'a> Known<'a> {
    pub fn new(
        resource: Resource,
        value: Cow<'a, Value>,
        standing: Standing,
        is_from_cluster: bool,
    ) -> Self {
        budget::make_room(0);
        Self { resource, value, standing, is_from_cluster, stored: OnceCell::new() }
    }

    /// Its body, with its defaults.
    pub(super) fn stored(&self, schemas: &Schemas) -> Result<&Value> {
        if let Some(stored) = self.stored.get() {
            return Ok(stored);
        }
        let kind = schemas.kind(&self.resource.api_version, &self.resource.kind);
        let body = Body::of(self.value.clone().into_owned(), kind)?;
        Ok(self.stored.get_or_init(|| body.stored))
    }
}

/// The kinds that a context keeps.
pub struct Wanted<'a> {
    /// By group and kind.
    params: HashSet<(&'a str, &'a str)>,
}

impl<'a> Wanted<'a> {
    /// The policies among these objects say which kinds are params.
    pub fn among(objects: impl Iterator<Item = &'a Object>) -> Self {
        let policies =
            objects.filter(|it| it.resource.is(ADMISSION_GROUP, "ValidatingAdmissionPolicy"));
        let kinds = policies.map(|policy| &policy.value["spec"]["paramKind"]);
        let params = kinds.map(|it| (group_of(text(&it["apiVersion"])), text(&it["kind"])));
        Self { params: params.collect() }
    }

    pub fn has(&self, resource: &Resource) -> bool {
        match (group_of(&resource.api_version), resource.kind.as_str()) {
            (ADMISSION_GROUP, _)
            | ("", "LimitRange" | "Namespace")
            | ("storage.k8s.io", "StorageClass") => true,
            other => self.params.contains(&other),
        }
    }
}

/// By namespace, which is empty for a cluster-scoped kind, and then by name.
type OfKind<'a> = BTreeMap<String, BTreeMap<String, Known<'a>>>;

pub struct Context<'a> {
    pub programs: &'a Programs,
    /// By group and then by kind.
    objects: BTreeMap<String, BTreeMap<String, OfKind<'a>>>,
    has_news: bool,
}

impl<'a> Context<'a> {
    pub fn empty(programs: &'a Programs) -> Self {
        Self { programs, objects: BTreeMap::new(), has_news: false }
    }

    /// Of a request's `context`. `namespace` is for the objects that name none.
    pub fn new(given: &'a Given, wanted: &Wanted, schemas: &Schemas, namespace: &str) -> Self {
        let mut context = Self::empty(&given.programs);
        for object in given.objects.iter().filter(|object| wanted.has(&object.resource)) {
            let resource =
                object.resource.placed(schemas.is_namespaced(&object.resource), namespace);
            context.insert(Known::new(
                resource,
                Cow::Borrowed(&object.value),
                Standing::Settled,
                true,
            ));
        }
        context
    }

    /// In place of what it has of that object.
    pub fn insert(&mut self, known: Known<'a>) {
        self.has_news |= known.standing == Standing::New;
        let identity = known.resource.identity();
        let of_group = self.objects.entry(identity.group.into()).or_default();
        let of_kind = of_group.entry(identity.kind.into()).or_default();
        of_kind.entry(identity.namespace.into()).or_default().insert(identity.name.into(), known);
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Whether the plan adds or changes any of it.
    pub fn has_news(&self) -> bool {
        self.has_news
    }

    fn of_kind(&self, group: &str, kind: &str) -> Option<&OfKind<'a>> {
        self.objects.get(group)?.get(kind)
    }

    pub fn get(&self, identity: Identity) -> Option<&Known<'a>> {
        self.of_kind(identity.group, identity.kind)?.get(identity.namespace)?.get(identity.name)
    }

    /// In the order of their names.
    pub(super) fn list(
        &self,
        group: &str,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &Known<'a>> {
        let by_name = self.of_kind(group, kind).and_then(|all| all.get(namespace));
        by_name.into_iter().flat_map(BTreeMap::values)
    }

    /// In any namespace.
    pub(super) fn all(&self, group: &str, kind: &str) -> impl Iterator<Item = &Known<'a>> {
        self.of_kind(group, kind).into_iter().flat_map(BTreeMap::values).flat_map(BTreeMap::values)
    }

    /// A policy, a binding or a configuration of webhooks, whether or not this version serves its kind.
    pub(super) fn policy(&self, kind: &str, name: &str) -> Option<&Known<'a>> {
        self.of_kind(ADMISSION_GROUP, kind)?.values().find_map(|by_name| by_name.get(name))
    }
}

/// What a request brings for all of its targets.
#[derive(Default)]
pub struct Given {
    /// Its `context`.
    pub objects: Vec<Object>,
    pub programs: Programs,
}

impl Given {
    pub fn read(context: Option<Manifests>) -> Result<Self> {
        let objects = context.map(|context| context.into_objects("/context")).transpose()?;
        Ok(Self { objects: objects.unwrap_or_default(), programs: Programs::default() })
    }
}
