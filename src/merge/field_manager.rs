//! The name under which server-side apply owns fields.

use crate::diagnostic::{Error, ErrorCode, Result};

/// A name that the API server accepts.
#[derive(Clone)]
pub struct FieldManager(String);

impl FieldManager {
    /// The default, and the only one under which the last-applied annotation is kept going.
    pub const KUBECTL: &str = "kubectl";

    pub fn new(name: String) -> Result<Self> {
        if name.is_empty() || name.len() > 128 || name.contains(char::is_control) {
            let message = "a field manager has 1 to 128 printable characters";
            return Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer("/fieldManager"));
        }
        Ok(Self(name))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn is_kubectl(&self) -> bool {
        self.0 == Self::KUBECTL
    }
}
