//! The objects of one cluster that bear on admission.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::apiserver::Body;
use crate::budget;
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::kube::schema::Schemas;
use crate::kube::{Covers, Identity, Object, Resource};
use crate::validate::Programs;

pub const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";
pub const POLICY: &str = "ValidatingAdmissionPolicy";
pub const BINDING: &str = "ValidatingAdmissionPolicyBinding";

#[derive(Clone)]
pub struct Known<'a> {
    /// With the namespace that it is in.
    pub resource: Resource,
    pub value: Cow<'a, Value>,
    /// The cluster's side of the request has it, and is then trusted to have all that it refers to.
    /// The manifests alone may rely on what is deployed from elsewhere.
    pub is_from_cluster: bool,
    /// It has a deployer's variable, ciphertext or a withheld value, so the cluster has other values.
    pub has_placeholders: bool,
}

impl Known<'_> {
    /// Its body, with its defaults.
    pub(super) fn stored(&self, schemas: &Schemas) -> Result<Value> {
        let kind = schemas.kind(&self.resource.api_version, &self.resource.kind);
        Ok(Body::of(self.value.clone().into_owned(), kind)?.stored)
    }
}

/// A request's `context`, and all else that its targets share.
#[derive(Default)]
pub struct SharedContext {
    objects: Index<Known<'static>>,
    programs: Programs,
}

impl SharedContext {
    /// `namespace` is for the objects that name none.
    pub fn new(objects: Vec<Object>, schemas: &Schemas, namespace: &str) -> Result<Self> {
        let mut shared = Self::default();
        for Object { resource, value, place, .. } in objects {
            let resource = resource.placed(schemas.is_namespaced(&resource), namespace);
            if shared.objects.get(resource.identity()).is_some_and(|first| *first.value != value) {
                let message = format!(
                    "{resource} is in the context twice, with different content. All targets share the context, so put what differs between clusters in `live`"
                );
                return Err(Error::new(ErrorCode::DuplicateResource, message).at(place));
            }
            let value = Cow::Owned(value);
            let known = Known {
                resource: resource.clone(),
                value,
                is_from_cluster: true,
                has_placeholders: false,
            };
            shared.objects.insert(resource.identity(), known);
        }
        Ok(shared)
    }

    /// Tells whether the compiled patterns had passed their limit.
    pub fn forget_patterns_if_spent(&self) -> bool {
        self.programs.forget_patterns_if_spent()
    }
}

/// The shared context, under what one target adds, changes and removes.
#[derive(Clone)]
pub struct Context<'a> {
    shared: &'a SharedContext,
    /// None for an object that is removed.
    own: Index<Option<Known<'a>>>,
    /// That of the snapshot which the cluster's objects come from, if they do.
    pub covers: Option<&'a Covers>,
}

impl<'a> Context<'a> {
    pub fn new(shared: &'a SharedContext) -> Self {
        Self { shared, own: Index::default(), covers: None }
    }

    pub fn set(&mut self, identity: Identity, known: Option<Known<'a>>) {
        self.own.insert(identity, known);
    }

    pub fn is_empty(&self) -> bool {
        self.own.0.is_empty() && self.shared.objects.0.is_empty()
    }

    pub fn has_bindings(&self) -> bool {
        !self.list(ADMISSION_GROUP, BINDING, None).is_empty()
    }

    pub(in crate::validate) fn programs(&self) -> &'a Programs {
        &self.shared.programs
    }

    /// As the request's `context` has it.
    pub fn shared(&self, identity: Identity) -> Option<&'a Known<'a>> {
        self.shared.objects.get(identity)
    }

    pub(super) fn get(&self, identity: Identity) -> Option<&Known<'a>> {
        self.own.get(identity).map_or_else(|| self.shared(identity), Option::as_ref)
    }

    /// The objects of a kind: those in one namespace, or with None all of them.
    pub fn list(&self, group: &str, kind: &str, namespace: Option<&str>) -> Vec<&Known<'a>> {
        let shared = self.shared.objects.list(group, kind, namespace);
        let mut found: Vec<&Known> =
            shared.filter(|it| self.own.get(it.resource.identity()).is_none()).collect();
        found.extend(self.own.list(group, kind, namespace).flatten());
        budget::make_room(0);
        found
    }

    /// By its kind and name. A version that does not serve the kind takes it for namespaced.
    pub(super) fn policy(&self, kind: &str, name: &str) -> Option<&Known<'a>> {
        let namespaces = self.own.namespaces(ADMISSION_GROUP, kind);
        let mut namespaces =
            namespaces.chain(self.shared.objects.namespaces(ADMISSION_GROUP, kind));
        namespaces.find_map(|namespace| {
            self.get(Identity { group: ADMISSION_GROUP, kind, namespace, name })
        })
    }
}

type By<T> = BTreeMap<String, T>;

/// By group, kind, namespace and name.
#[derive(Clone)]
struct Index<T>(By<By<By<By<T>>>>);

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self(By::new())
    }
}

impl<T> Index<T> {
    fn insert(&mut self, identity: Identity, item: T) {
        budget::make_room(0);
        let of_group = self.0.entry(identity.group.into()).or_default();
        let of_kind = of_group.entry(identity.kind.into()).or_default();
        of_kind.entry(identity.namespace.into()).or_default().insert(identity.name.into(), item);
    }

    fn of_kind(&self, group: &str, kind: &str) -> Option<&By<By<T>>> {
        self.0.get(group)?.get(kind)
    }

    fn get(&self, identity: Identity) -> Option<&T> {
        self.of_kind(identity.group, identity.kind)?.get(identity.namespace)?.get(identity.name)
    }

    fn namespaces(&self, group: &str, kind: &str) -> impl Iterator<Item = &str> {
        self.of_kind(group, kind).into_iter().flat_map(By::keys).map(String::as_str)
    }

    fn list(&self, group: &str, kind: &str, namespace: Option<&str>) -> impl Iterator<Item = &T> {
        let of_kind = self.of_kind(group, kind);
        let in_one = of_kind.zip(namespace).and_then(|(all, namespace)| all.get(namespace));
        let in_all = of_kind.filter(|_| namespace.is_none()).into_iter().flat_map(By::values);
        in_one.into_iter().chain(in_all).flat_map(By::values)
    }
}
