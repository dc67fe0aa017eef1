//! Why the API server would refuse an object.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, IntoStaticStr};

use super::Code;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumMessage,
    IntoStaticStr,
)]
pub enum RefusalCode {
    /// The cluster does not serve this kind in this API version.
    UnknownKind,
    /// The kind has no such field.
    UnknownField,
    /// A value cannot be read as its field's type.
    WrongType,
    /// A field that the object needs is missing or empty.
    Required,
    /// A value is not one that its field allows.
    Invalid,
    /// A field is set that the object's other fields, or this version of Kubernetes, rule out.
    Forbidden,
    /// Something that has to be unique is repeated.
    Duplicate,
    /// A field changes that cannot change once the object exists.
    Immutable,
    /// A CEL rule of the CRD is false, or ends in an error.
    RuleFailed,
    /// A ValidatingAdmissionPolicy denies the request.
    PolicyDenied,
    /// A Pod breaks the Pod Security level of its Namespace, or a Namespace names a level that there is not.
    PodSecurity,
    /// A Pod or a claim is outside the bounds of a LimitRange.
    OutOfLimitRange,
}

impl Code for RefusalCode {}
