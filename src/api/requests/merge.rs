//! The request for a merge.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::api::Problem;
use crate::data::null_as_empty;
use crate::data::value::Value;
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::filters::{Filters, IgnoreRule, RedactRule};
use crate::kube::schema::{ClusterVersion, Definitions, Schemas};
use crate::kube::{Manifests, Object};
use crate::merge::{self, FieldManager, MergeObjects, MergeOptions, MergeResponse, Mode};

/// One manifest, and the live object that it is applied to.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MergeRequest {
    /// One object: what you want. Without a namespace it takes remote's.
    local: Manifests,
    /// The live object. Absent means that local is being created.
    remote: Option<Manifests>,
    /// What was applied last. The default is remote's last-applied annotation.
    recorded: Option<Manifests>,
    /// How `local` is applied to `remote`.
    #[serde(default)]
    mode: Mode,
    /// Answer 409 if there is a conflict.
    #[serde(default)]
    fail_on_conflict: bool,
    /// Answer 409 if the API server would refuse the object.
    #[serde(default)]
    fail_on_refusal: bool,
    /// In three-way mode, drop the conflicts where local already equals remote.
    #[serde(default)]
    ignore_converged: bool,
    /// Give `merged` as the API server would store it, not in local's spelling.
    #[serde(default)]
    server_defaults: bool,
    /// Who applies, in server-side mode.
    #[serde(default = "default_field_manager")]
    #[schema(default = "kubectl")]
    field_manager: String,
    /// The version that the cluster runs. The default is the latest that Driftgate knows.
    kubernetes_version: Option<ClusterVersion>,
    /// CustomResourceDefinitions whose schemas apply.
    crds: Option<Manifests>,
    /// Other objects in the cluster: Namespaces, LimitRanges, admission policies, their bindings
    /// and params, webhook configurations and CRDs.
    context: Option<Manifests>,
    /// An OpenAPI v2 or v3 document whose schemas apply.
    #[schema(value_type = Option<Object>)]
    openapi: Option<Value>,
    /// Fields or objects to leave as they are, and never to report.
    #[serde(default, deserialize_with = "null_as_empty")]
    ignore: Vec<IgnoreRule>,
    /// More values to hide, beside those of Secrets.
    #[serde(default, deserialize_with = "null_as_empty")]
    redact: Vec<RedactRule>,
}

impl MergeRequest {
    pub fn run(self) -> Result<UngatedMerge> {
        let context = Manifests::objects_in(self.context, "/context")?;
        let definitions = Definitions { crds: self.crds, openapi: self.openapi, context: &context };
        let options = MergeOptions {
            mode: self.mode,
            field_manager: FieldManager::new(self.field_manager)?,
            ignore_converged: self.ignore_converged,
            requires_baseline: self.fail_on_conflict,
            server_defaults: self.server_defaults,
            filters: Filters::new(self.ignore, self.redact)?,
            schemas: Schemas::read(self.kubernetes_version.unwrap_or_default(), definitions)?,
        };
        let local_text = self.local.0.as_str().map(String::from);
        let Some(local) = self.local.into_single("/local")? else {
            let error = Error::new(ErrorCode::NotOneObject, "expected one object, found none");
            return Err(error.at_pointer("/local"));
        };
        let remote = at_most_one(self.remote, "/remote")?;
        let recorded = at_most_one(self.recorded, "/recorded")?;
        let response =
            merge::merge(MergeObjects { local, local_text, remote, recorded, context }, &options)?;
        Ok(UngatedMerge {
            response,
            fail_on_conflict: self.fail_on_conflict,
            fail_on_refusal: self.fail_on_refusal,
        })
    }
}

fn at_most_one(manifests: Option<Manifests>, pointer: &str) -> Result<Option<Object>> {
    manifests.map_or(Ok(None), |manifests| manifests.into_single(pointer))
}

/// A merge, before `failOnConflict` and `failOnRefusal` have had their say.
pub struct UngatedMerge {
    pub response: MergeResponse,
    fail_on_conflict: bool,
    fail_on_refusal: bool,
}

impl UngatedMerge {
    pub fn into_answer(self) -> Result<MergeResponse, Problem> {
        if self.fail_on_conflict && !self.response.conflicts.is_empty() {
            return Err(Problem::merge_conflict(self.response.conflicts, self.response.warnings));
        }
        if self.fail_on_refusal && !self.response.refusals.is_empty() {
            return Err(Problem::refused(self.response.refusals, self.response.warnings));
        }
        Ok(self.response)
    }
}

fn default_field_manager() -> String {
    FieldManager::KUBECTL.into()
}
