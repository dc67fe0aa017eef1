//! Why a request fails.

use serde::Serialize;
use strum::{EnumIter, EnumMessage, IntoStaticStr};

use super::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumIter, EnumMessage, IntoStaticStr)]
#[serde(into = "&'static str")]
pub enum ErrorCode {
    // In any request.
    /// A field or query parameter is not known. The message names the nearest known one.
    UnknownField,
    /// A field is missing, has the wrong type, or has a value that is not allowed.
    InvalidRequest,
    /// A query parameter is repeated, has a value that is not allowed, or is sent to a stateless
    /// route.
    InvalidParameter,
    /// The body is a Kubernetes manifest, not a request that holds one.
    MissingEnvelope,
    /// The request is over one of the limits, which the message names.
    LimitExceeded,
    /// The body is empty, broke off, is not one mapping, or is sent in a form that the route does
    /// not take.
    UnreadableBody,
    /// The body is neither JSON nor YAML.
    #[strum(serialize = "SyntaxError")]
    BodySyntaxError,
    /// The body is neither UTF-8 nor UTF-16.
    #[strum(serialize = "BadEncoding")]
    BodyBadEncoding,
    /// The gzip data of the body or of an upload is broken.
    BadGzip,
    /// The body is over `--max-body-bytes`, counted after decompression.
    BodyTooLarge,
    /// The body did not arrive within `--client-timeout`.
    RequestTimeout,

    // In manifests, schemas and filters.
    /// A manifest is neither JSON nor YAML.
    SyntaxError,
    /// A manifest is neither UTF-8 nor UTF-16.
    BadEncoding,
    /// An object lacks its `apiVersion`, `kind` or name, or one of them is not a string.
    InvalidObject,
    /// A target, or the resources of a hash, hold one object twice with different content.
    DuplicateResource,
    /// The managedFields of a live object are malformed.
    InvalidManagedFields,
    /// An entry of `crds`, or the `openapi` document, cannot be read as a schema.
    InvalidSchema,
    /// An `ignore` or `redact` rule is empty, or has an empty list.
    InvalidRule,

    // In a strategy or a plan.
    /// An upload is not a tar archive, is cut short, or has a link that leaves it, dangles or
    /// loops.
    BadArchive,
    /// The command line cannot read a file that a target needs.
    UnreadableFile,
    /// A path or `targetsFrom` matches no desired file.
    PathNotFound,
    /// A target has running objects and no desired ones, as after a failed render. `allowEmpty`
    /// permits that, and also a path that only the running side has.
    EmptyTarget,
    /// An entry of `workloads` matches no desired object in any target.
    WorkloadNotFound,
    /// A target holds a `kustomization.yaml`, a `Chart.yaml` or `{{ }}` templates, or its
    /// application config names a chart or a Kustomize folder.
    NotRendered,
    /// A side has more than one PipeCD application config.
    SeveralAppConfigs,
    /// A PipeCD application config is malformed.
    InvalidAppConfig,
    /// The plan trips `failOn`. The problem holds the `violations` and the whole `plan`.
    PlanRejected,

    // In a merge or a plan.
    /// A gate on conflicts, drift or unmanaged objects has nothing to compare with. In a merge that is not
    /// server-side, nothing says what was applied last; in a plan, there is no `live`.
    NoBaseline,
    /// A field for one object, such as a side of a merge, has several, or none where it needs one.
    NotOneObject,
    /// A side of a merge is another object than `local`.
    IdentityMismatch,
    /// Server-side apply refuses a list item that has no key, or the key of another item.
    ApplyRefused,
    /// There are conflicts, and `failOnConflict` is set. The problem holds all the `conflicts`.
    MergeConflict,
    /// The API server would refuse the object, and `failOnRefusal` is set. The problem holds all
    /// the `refusals`.
    Refused,

    // In a hash or an evaluation.
    /// There are neither resources nor refs, or the `profile` has no refs.
    NothingToHash,
    /// A ref's resource is missing, and the ref is not `optional`.
    ResourceNotFound,
    /// A path matches nothing, and `requireFields` is set.
    FieldNotFound,
    /// Two refs have the same identifier.
    DuplicateIdentifier,
    /// A ref's name or namespace holds a template that cannot be filled in from `profileCluster`.
    UnresolvedTemplate,

    // In the history.
    /// The name in the route cannot be a watch's.
    InvalidWatchName,
    /// There is no such watch.
    WatchNotFound,
    /// The `Idempotency-Key` was used on this watch with another body.
    IdempotencyKeyReused,
    /// The lease is not the watch's latest: it has been replaced or ended, or was never given.
    LeaseLost,
    /// The cursor is not one that this route gave out.
    InvalidCursor,
    /// The revisions after the cursor have been pruned, or replaced by a restore.
    CursorExpired,

    // With snapshots.
    /// The name in the route cannot be a cluster's.
    InvalidClusterName,
    /// No snapshot of this cluster is stored, or the token may not use it.
    ClusterNotFound,
    /// The stored snapshot was taken later than the one that is pushed.
    StaleSnapshot,
    /// A request needs the snapshot of a cluster, and none is stored or the token may not use it.
    NoSnapshot,
    /// The stored snapshot is older than `maxAgeSeconds`.
    SnapshotTooOld,
    /// A watched field holds a value that the snapshot withholds, such as a Secret's.
    ValueWithheld,

    // In the service itself.
    /// The service has a tokens file, and the token is missing, unknown or expired.
    Unauthorized,
    /// The token lacks the scope that the request needs, or may not push to this cluster.
    Forbidden,
    /// There is no such route.
    NotFound,
    /// The route does not take this method.
    MethodNotAllowed,
    /// The tenant is over `--rate-limit`. Try again as `Retry-After` says.
    RateLimited,
    /// The service has too much in flight. Try again as `Retry-After` says.
    Overloaded,
    /// The service has no keys yet of an OIDC token's issuer, and cannot fetch them. Try again as
    /// `Retry-After` says.
    IssuerUnavailable,
    /// The database is down or busy. Try again as `Retry-After` says.
    StoreUnavailable,
    /// The database refused a statement in a way that no retry cures, such as a missing table or
    /// privilege. The log has the cause.
    StoreFailed,
    /// Driftgate failed, which is a bug. The log has the cause.
    InternalError,
}

impl Code for ErrorCode {}

impl ErrorCode {
    pub fn http_status(self) -> u16 {
        use ErrorCode::*;
        match self {
            UnreadableBody | BodySyntaxError | BodyBadEncoding | BadGzip => 400,
            Unauthorized => 401,
            Forbidden => 403,
            NotFound | WatchNotFound | ClusterNotFound => 404,
            MethodNotAllowed => 405,
            RequestTimeout => 408,
            MergeConflict | Refused | PlanRejected | LeaseLost | StaleSnapshot => 409,
            CursorExpired => 410,
            BodyTooLarge => 413,
            UnknownField | InvalidRequest | InvalidParameter | MissingEnvelope | LimitExceeded
            | SyntaxError | BadEncoding | InvalidObject | DuplicateResource
            | InvalidManagedFields | InvalidSchema | InvalidRule | BadArchive | UnreadableFile
            | PathNotFound | EmptyTarget | WorkloadNotFound | NotRendered | SeveralAppConfigs
            | InvalidAppConfig | NoBaseline | NotOneObject | IdentityMismatch | ApplyRefused
            | NothingToHash | ResourceNotFound | FieldNotFound | DuplicateIdentifier
            | UnresolvedTemplate | InvalidWatchName | IdempotencyKeyReused | InvalidCursor
            | InvalidClusterName | NoSnapshot | SnapshotTooOld | ValueWithheld => 422,
            RateLimited => 429,
            StoreFailed | InternalError => 500,
            Overloaded | IssuerUnavailable | StoreUnavailable => 503,
        }
    }
}
