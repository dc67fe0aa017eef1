//! What a custom kind's values must obey. Shapes say only how they merge and are stored.

use std::sync::Arc;

use crate::data::value::{Map, Value, items, text};

/// One version of a custom kind.
pub struct Definition {
    /// Its OpenAPI schema as written, less the prose.
    pub schema: Value,
    /// None if an OpenAPI document gave the schema, which leaves parts of it out.
    pub crd: Option<CrdVersion>,
}

/// What a CRD says of one version, beside its schema.
pub struct CrdVersion {
    /// All the API versions that the CRD serves, which may lack this one.
    pub served: Arc<[String]>,
    /// Such as `.spec.replicas`. Empty without a `scale` subresource.
    pub replicas_path: String,
    pub is_deprecated: bool,
}

impl CrdVersion {
    pub(super) fn served_by(crd_spec: &Value) -> Arc<[String]> {
        let served = items(&crd_spec["versions"]).iter().filter(|it| it["served"] != false);
        served.map(|version| api_version(crd_spec, version)).collect()
    }

    pub(super) fn read(version: &Value, served: Arc<[String]>) -> Self {
        Self {
            served,
            replicas_path: text(&version["subresources"]["scale"]["specReplicasPath"]).into(),
            is_deprecated: version["deprecated"] == true,
        }
    }
}

pub(super) fn api_version(crd_spec: &Value, version: &Value) -> String {
    format!("{}/{}", text(&crd_spec["group"]), text(&version["name"]))
}

/// Descriptions are most of a real CRD.
pub(super) fn without_prose(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let mut kept = Map::with_capacity(keywords.len());
    for (keyword, content) in keywords {
        let content = match (keyword.as_str(), content) {
            ("description" | "example" | "externalDocs" | "title", _) => continue,
            ("additionalProperties" | "items", _) => without_prose(content),
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), without_prose(field))).collect()
            }
            _ => content.clone(),
        };
        kept.insert(keyword.clone(), content);
    }
    kept.into()
}
