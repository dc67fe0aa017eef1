//! The conversions between API versions that need no cluster.

use super::kinds::convert_autoscaler;
use crate::data::value::Value;
use crate::kube::schema::Kind;

/// Rewrites an object as the server would give it in this version, which `kind` describes. It stays as
/// it is if that takes a conversion that is not known.
pub fn convert(object: &mut Value, api_version: &str, kind: Kind) {
    if kind.has_equal_versions {
        object["apiVersion"] = api_version.into();
    } else {
        convert_autoscaler(object, api_version);
    }
}
