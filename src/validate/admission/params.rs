//! The params that a binding hands to its policy.

use super::context::Known;
use super::review::Review;
use super::seen::request_namespace;
use crate::data::value::{Value, text};
use crate::kube::{Identity, Resource, group_of, qualified_kind};
use crate::validate::metadata::selects;

pub enum Params<'a> {
    /// The policy is evaluated once, with null.
    Unused,
    /// It is evaluated for each. There may be none.
    Found(Vec<&'a Known<'a>>),
    /// None is known, and the snapshot does not say whether the cluster has any.
    NotCovered,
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
        name: "".into(),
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
    let (context, group, name) =
        (review.candidate.context, group_of(api_version), text(&reference["name"]));
    let candidates = match is_namespaced {
        None => {
            // Without a CRD, one that is written with no namespace may be cluster-scoped.
            let is_anywhere =
                |it: &Known| named.is_empty() && it.value["metadata"]["namespace"].is_null();
            let mut all = context.list(group, kind, None);
            all.retain(|it| is_anywhere(it) || it.resource.identity().namespace == namespace);
            all
        }
        Some(is_namespaced) => {
            let namespace = if is_namespaced { namespace } else { "" };
            match name {
                "" => context.list(group, kind, Some(namespace)),
                _ => Vec::from_iter(context.get(Identity { group, kind, namespace, name })),
            }
        }
    };
    let is_chosen = |param: &&Known| match name {
        "" => selects(&reference["selector"], &param.value["metadata"]["labels"]),
        _ => param.resource.name == name,
    };
    let found: Vec<_> = candidates.into_iter().filter(is_chosen).collect();
    let namespace = if is_namespaced == Some(false) { "" } else { namespace };
    let is_covered =
        || context.covers.is_none_or(|it| it.has_kind_in(qualified_kind(group, kind), namespace));
    if found.is_empty() && !is_covered() { Params::NotCovered } else { Params::Found(found) }
}
