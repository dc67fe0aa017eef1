//! The variables of a policy's expressions: the request and its objects, with all that the server
//! has added to them by then.

use super::plugins::{self, fill};
use super::review::{Operation, Review};
use crate::apiserver::convert;
use crate::data::value::{Value, json};
use crate::diagnostic::Result;
use crate::kube::schema::Origin;
use crate::kube::{LAST_APPLIED, group_of};
use crate::validate::evaluate::{Scope, UNKNOWN};

#[derive(Clone)]
pub struct Seen {
    object: Value,
    old_object: Value,
    request: Value,
    pub namespace_object: Value,
}

impl Seen {
    pub fn of(review: &Review, api_version: &str) -> Result<Self> {
        let in_version = |object| in_version(object, review, api_version);
        let object = match review.operation {
            Operation::Delete => Value::Null,
            _ => in_version(new_object(review)?),
        };
        let old_object = match review.operation {
            Operation::Create => Value::Null,
            _ => in_version(old_object(review)?),
        };
        let (request, namespace_object) = (request(review, api_version), namespace_object(review)?);
        Ok(Self { object, old_object, request, namespace_object })
    }

    /// As match conditions have it, to which the Namespace is null.
    pub fn scope<'v>(&'v self, params: &'v Value) -> Scope<'v> {
        let mut scope = Scope::new();
        let variables = [
            ("object", &self.object),
            ("oldObject", &self.old_object),
            ("request", &self.request),
            ("params", params),
            ("namespaceObject", &Value::Null),
        ];
        variables.into_iter().for_each(|(name, value)| scope.set(name, value, &Value::Null));
        scope
    }
}

fn new_object(review: &Review) -> Result<Value> {
    let candidate = review.candidate;
    let mut object = with_server_fields(candidate.stored, review);
    object["metadata"]["generation"] = UNKNOWN.into();
    if !candidate.last_applied.is_empty() {
        object["metadata"]["annotations"][LAST_APPLIED] = candidate.last_applied.into();
    }
    if let Some(name) = candidate.generated_name() {
        object["metadata"]["name"] = name.into();
    }
    plugins::fill_in(&mut object, review)?;
    Ok(object)
}

fn old_object(review: &Review) -> Result<Value> {
    let mut object = with_server_fields(review.old(), review);
    if !review.candidate.last_applied.is_empty() {
        object["metadata"]["annotations"][LAST_APPLIED] = UNKNOWN.into();
    }
    if !review.candidate.old.is_some_and(|old| old.is_from_cluster) {
        plugins::fill_in(&mut object, review)?;
    }
    Ok(object)
}

/// Puts back what a body lacks.
fn with_server_fields(body: &Value, review: &Review) -> Value {
    let (candidate, mut object) = (review.candidate, body.clone());
    let kept = candidate.old.and_then(|old| old.server_metadata);
    for (name, value) in kept.into_iter().flatten() {
        object["metadata"][name] = value.clone();
    }
    let version = candidate.old.map(|_| "resourceVersion");
    for name in
        ["creationTimestamp", "generation", "managedFields", "uid"].into_iter().chain(version)
    {
        fill(&mut object["metadata"], name, UNKNOWN);
    }
    if !review.candidate.namespace.is_empty() {
        object["metadata"]["namespace"] = review.candidate.namespace.into();
    }
    match candidate.old {
        _ if !candidate.kind.has_status => {}
        Some(old) if !old.status.is_null() => object["status"] = old.status.clone(),
        Some(old) if !old.is_from_cluster => object["status"] = UNKNOWN.into(),
        _ if candidate.kind.origin == Origin::BuiltIn => object["status"] = UNKNOWN.into(),
        _ => {}
    }
    object
}

/// Where the conversion is not known, only the metadata and the fields that both versions must
/// agree on are.
fn in_version(mut object: Value, review: &Review, api_version: &str) -> Value {
    let candidate = review.candidate;
    if api_version == candidate.resource.api_version {
        return object;
    }
    convert(&mut object, api_version, candidate.kind);
    if object["apiVersion"] == api_version {
        return object;
    }
    let mut known = json!({"apiVersion": api_version, "spec": UNKNOWN, "status": UNKNOWN});
    for name in ["kind", "metadata"] {
        known[name] = object[name].take();
    }
    if candidate.resource.is("autoscaling", "HorizontalPodAutoscaler") {
        known["spec"] = json!({"targetCPUUtilizationPercentage": UNKNOWN, "metrics": UNKNOWN});
        for name in ["maxReplicas", "minReplicas", "scaleTargetRef"] {
            known["spec"][name] = object["spec"][name].take();
        }
    }
    known
}

fn request(review: &Review, api_version: &str) -> Value {
    let resource = review.candidate.resource;
    let (group, plural) = (group_of(api_version), review.candidate.plural());
    let kind_in = |it| json!({"group": group, "version": version_of(it), "kind": resource.kind});
    let resource_in = |it| json!({"group": group, "version": version_of(it), "resource": plural});
    let mut request = json!({
        "dryRun": false,
        "name": review.candidate.generated_name().unwrap_or_else(|| resource.name.to_string()),
        "operation": review.operation.name(),
        "options": UNKNOWN,
        "uid": UNKNOWN,
        "userInfo": UNKNOWN,
    });
    request["kind"] = kind_in(api_version);
    request["resource"] = resource_in(api_version);
    request["requestKind"] = kind_in(&resource.api_version);
    request["requestResource"] = resource_in(&resource.api_version);
    if !request_namespace(review).is_empty() {
        request["namespace"] = request_namespace(review).into();
    }
    request
}

/// A request about a Namespace counts as made in it.
pub fn request_namespace<'a>(review: &Review<'a>) -> &'a str {
    let resource = review.candidate.resource;
    if resource.is("", "Namespace") { &resource.name } else { review.candidate.namespace }
}

pub fn version_of(api_version: &str) -> &str {
    api_version.rsplit('/').next().unwrap_or_default()
}

fn namespace_object(review: &Review) -> Result<Value> {
    let mut namespace = match (review.candidate.namespace, review.namespace()) {
        ("", _) => return Ok(Value::Null),
        (_, Some(known)) => known.stored(review.candidate.schemas)?,
        (name, None) => {
            json!({"metadata": {"name": name, "labels": UNKNOWN, "annotations": UNKNOWN}})
        }
    };
    if review.namespace().is_some_and(|known| known.has_placeholders) {
        namespace["metadata"]["labels"] = UNKNOWN.into();
    }
    namespace["status"] = json!({"phase": "Active"});
    for name in ["creationTimestamp", "resourceVersion", "uid"] {
        namespace["metadata"][name] = UNKNOWN.into();
    }
    Ok(namespace)
}
