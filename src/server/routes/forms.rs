//! The `multipart/form-data` bodies, as the OpenAPI document describes them.
//!
//! Swagger UI sends the example of `options` unless it is edited, so that has to suit any files.

#![expect(dead_code, reason = "they only describe the forms")]

use utoipa::ToSchema;

/// The sides of a strategy as files, of which versions need only `desired`.
#[derive(ToSchema)]
pub struct StrategyUpload {
    /// What is deployed now: one manifest file, or a tar archive, gzipped or not. A strategy needs it, here or in `options`.
    #[schema(value_type = Option<String>, format = Binary, nullable = false)]
    running: (),
    /// What is to be deployed: one manifest file, or a tar archive, gzipped or not.
    #[schema(value_type = String, format = Binary)]
    desired: (),
    /// The rest of the request, as JSON or YAML. For archives with a folder for each target: `targetsFrom: "*"`.
    #[schema(value_type = Option<String>, nullable = false, example = "{}")]
    options: (),
}

/// The sides of a plan as files.
#[derive(ToSchema)]
pub struct Upload {
    /// What is deployed now: one manifest file, or a tar archive, gzipped or not. Required, unless `options` holds it.
    #[schema(value_type = Option<String>, format = Binary, nullable = false)]
    running: (),
    /// What is to be deployed: one manifest file, or a tar archive, gzipped or not.
    #[schema(value_type = String, format = Binary)]
    desired: (),
    /// Optional snapshots of the clusters, in which to find hand edits: one file, or an archive.
    #[schema(value_type = Option<String>, format = Binary, nullable = false)]
    live: (),
    /// The rest of the request, as JSON or YAML. For archives with a folder for each target: `targetsFrom: "*"`.
    #[schema(value_type = Option<String>, nullable = false, example = "{}")]
    options: (),
}

/// The manifests to validate, as a file.
#[derive(ToSchema)]
pub struct ValidateUpload {
    /// What is to be deployed: one manifest file, or a tar archive, gzipped or not.
    #[schema(value_type = String, format = Binary)]
    desired: (),
    /// The rest of the request, as JSON or YAML. For archives with a folder for each target: `targetsFrom: "*"`.
    #[schema(value_type = Option<String>, nullable = false, example = "{}")]
    options: (),
}
