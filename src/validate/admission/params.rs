//! The params that a binding hands to its policy.

use super::context::Known;
use super::review::Review;
use super::seen::request_namespace;
use crate::budget;
use crate::data::value::{Value, text};
use crate::kube::{Resource, group_of};
use crate::validate::metadata::selects;

pub enum Params<'a> {
    /// The policy is evaluated once, with null.
    Unused,
    /// It is evaluated for each. There may be none.
    Found(Vec<&'a Known<'a>>),
    /// The server cannot set the binding up. With the reason, as a clause.
    Misconfigured(&'static str),
}

/// Both are a `spec`.
pub fn find<'a>(review: &Review<'a>, policy: &Value, binding: &Value) -> Params<'a> {
    let (param_kind, reference) = (&policy["paramKind"], &binding["paramRef"]);
    if param_kind.is_null() || reference.is_null() {
        return Params::Unused;
    }
    let (api_version, kind) = (text(&param_kind["apiVersion"]), text(&param_kind["kind"]));
    let of_kind = Resource {
        api_version: api_version.into(),
        kind: kind.into(),
        namespace: None,
        name: String::new(),
    };
    let is_namespaced = review.candidate.schemas.scope_is_namespace(&of_kind);
    let named = text(&reference["namespace"]);
    let namespace = if named.is_empty() { request_namespace(review) } else { named };
    match is_namespaced {
        Some(true) if namespace.is_empty() => {
            return Params::Misconfigured(
                "it names no namespace for its params, and the object has none",
            );
        }
        Some(false) if !named.is_empty() => {
            return Params::Misconfigured("it names a namespace for params that have none");
        }
        _ => {}
    }
    let is_in_place = |param: &Known| match is_namespaced {
        Some(false) => true,
        // Without a CRD, one that is written with no namespace may be cluster-scoped.
        None if named.is_empty() && param.value["metadata"]["namespace"].is_null() => true,
        _ => param.resource.namespace.as_deref() == Some(namespace),
    };
    let is_chosen = |param: &Known| match text(&reference["name"]) {
        "" => selects(&reference["selector"], &param.value["metadata"]["labels"]),
        name => param.resource.name == name,
    };
    let all = review.candidate.context.all(group_of(api_version), kind);
    let all = all.inspect(|_| budget::make_room(0));
    Params::Found(all.filter(|param| is_in_place(param) && is_chosen(param)).collect())
}
