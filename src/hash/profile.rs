//! The refs of a Sveltos profile, as Sveltos instantiates them for one cluster.

use serde::Deserialize;

use super::TemplateResourceRef;
use super::template::fill;
use crate::data::make_room_to_refuse;
use crate::data::mismatch::in_plain_words;
use crate::data::value::{Value, items};
use crate::deployer::is_profile;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::kube::{DEFAULT_NAMESPACE, Manifests, Object};

/// What a request's refs are instantiated for.
pub struct Instance {
    profile: Option<Object>,
    cluster: Option<Object>,
}

impl Instance {
    pub fn new(profile: Option<Manifests>, cluster: Option<Manifests>) -> Result<Self> {
        let profile = profile.map(|given| one_object(given, "/profile")).transpose()?;
        let cluster = cluster.map(|given| one_object(given, "/profileCluster")).transpose()?;
        if let Some(Object { resource, place, .. }) = &profile
            && !is_profile(resource)
        {
            let message = format!("expected Sveltos's ClusterProfile or Profile, found {resource}");
            return Err(Error::new(ErrorCode::InvalidRequest, message).at(place.clone()));
        }
        if let Some(Object { resource, place, .. }) = &cluster
            && !resource.kind.ends_with("Cluster")
        {
            let message = format!("expected a Cluster or a SveltosCluster, found {resource}");
            return Err(Error::new(ErrorCode::InvalidRequest, message).at(place.clone()));
        }
        Ok(Self { profile, cluster })
    }

    /// Where a ref or a resource is that names no namespace. A Profile only matches the clusters in
    /// its own namespace, so it tells theirs.
    pub fn namespace(&self) -> &str {
        let mut objects = self.cluster.iter().chain(self.namespaced_profile());
        objects.find_map(|object| object.resource.namespace.as_deref()).unwrap_or(DEFAULT_NAMESPACE)
    }

    fn namespaced_profile(&self) -> Option<&Object> {
        let profile = self.profile.as_ref()?;
        (profile.resource.kind == "Profile" && profile.resource.namespace.is_some())
            .then_some(profile)
    }

    /// The place of a ref, for an error.
    pub fn pointer_to_ref(&self, index: usize) -> String {
        let holder = if self.profile.is_some() { "/profile/spec" } else { "" };
        format!("{holder}/templateResourceRefs/{index}")
    }

    /// The profile's refs, or else the request's `own`, with their templates filled in.
    pub fn refs(&self, own: Vec<TemplateResourceRef>) -> Result<Vec<TemplateResourceRef>> {
        let mut refs = match &self.profile {
            Some(_) if !own.is_empty() => {
                let message = "give either `profile` or `templateResourceRefs`";
                return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/profile"));
            }
            Some(profile) => self.refs_in(&profile.value)?,
            None => own,
        };
        let cluster = self.cluster.as_ref().map(|cluster| &cluster.value);
        for (index, named) in refs.iter_mut().enumerate() {
            let resource = &mut named.resource;
            // Sveltos keeps a Profile's refs in its namespace, whichever they name.
            if self.namespaced_profile().is_some() {
                resource.namespace = Some(self.namespace().into());
            }
            for text in resource.namespace.iter_mut().chain([&mut resource.name]) {
                fill(text, cluster)
                    .map_err(|error| error.at_pointer(self.pointer_to_ref(index)))?;
            }
        }
        Ok(refs)
    }

    fn refs_in(&self, profile: &Value) -> Result<Vec<TemplateResourceRef>> {
        let mut refs = Vec::new();
        for (index, written) in items(&profile["spec"]["templateResourceRefs"]).iter().enumerate() {
            refs.push(read_ref(written.clone()).map_err(|cause| {
                Error::new(ErrorCode::InvalidRequest, in_plain_words(&cause.to_string()))
                    .at_pointer(self.pointer_to_ref(index))
            })?);
        }
        if refs.is_empty() {
            let message = "the profile has no spec.templateResourceRefs, so it watches nothing";
            return Err(Error::new(ErrorCode::NothingToHash, message).at_pointer("/profile"));
        }
        Ok(refs)
    }
}

fn one_object(given: Manifests, pointer: &str) -> Result<Object> {
    let none = || Error::new(ErrorCode::NotOneObject, "expected one object, found none");
    given.into_single(pointer)?.ok_or_else(|| none().at_pointer(pointer))
}

/// A profile names a resource with an ObjectReference, whose other fields Sveltos does not use.
fn read_ref(mut written: Value) -> serde_json::Result<TemplateResourceRef> {
    if let Some(Value::Object(reference)) = written.get_mut("resource") {
        reference.retain(|key, _| !matches!(key.as_str(), "fieldPath" | "resourceVersion" | "uid"));
    }
    let written = written.into();
    make_room_to_refuse(&written);
    TemplateResourceRef::deserialize(written)
}
