//! The name under which a cluster's snapshot is stored. A watch's name follows the same rule.

use crate::diagnostic::{Error, ErrorCode, Result};

#[derive(Clone, Debug)]
pub struct ClusterName(String);

impl ClusterName {
    pub fn new(name: String) -> Result<Self> {
        if !is_name(&name) {
            let message = "a cluster name has 1 to 253 letters, digits and ._:@-, and starts with a letter or digit";
            return Err(Error::new(ErrorCode::InvalidClusterName, message));
        }
        Ok(Self(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && could_begin_name(text)
}

pub fn could_begin_name(prefix: &str) -> bool {
    prefix.len() <= 253
        && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:@-".contains(&byte))
}
