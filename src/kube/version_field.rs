//! A Kubernetes version as the field of a request.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::version::{ClusterVersion, NotAVersion};

impl Serialize for ClusterVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ClusterVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrNumber)
    }
}

struct TextOrNumber;

impl Visitor<'_> for TextOrNumber {
    type Value = ClusterVersion;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<ClusterVersion, E> {
        text.parse().map_err(E::custom)
    }

    /// YAML reads an unquoted 1.30 as 1.3. No cluster runs a minor version of one digit any more.
    fn visit_f64<E: Error>(self, number: f64) -> Result<ClusterVersion, E> {
        let with_two_digits = format!("{number:.2}");
        if with_two_digits.parse() != Ok(number) {
            return Err(E::custom(NotAVersion));
        }
        self.visit_str(&with_two_digits)
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<ClusterVersion, E> {
        Err(E::custom(NotAVersion))
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<ClusterVersion, E> {
        Err(E::custom(NotAVersion))
    }
}

impl PartialSchema for ClusterVersion {
    fn schema() -> RefOr<Schema> {
        let description = "A Kubernetes version, such as `1.31` or `v1.31.4-eks-1`. One that \
            Driftgate does not know is judged as the nearest, with the warning `UnknownKubernetes`.";
        ObjectBuilder::new()
            .schema_type(Type::String)
            .description(Some(description))
            .examples([ClusterVersion::default().to_string()])
            .into()
    }
}

impl ToSchema for ClusterVersion {
    fn name() -> Cow<'static, str> {
        "KubernetesVersion".into()
    }
}
