//! The bodies of the routes.
//!
//! Some repeat another's fields. serde's `flatten` would spare that, but it loses the field names
//! that an error about a misspelt one needs. A test keeps the copies equal.

mod hash;
mod live;
mod merge;
mod plan;
mod push;
mod strategy;
mod validate;

pub use hash::{EvaluationRequest, HashRequest};
pub use live::Reach;
pub use merge::MergeRequest;
pub use plan::{MIN_COMMENT_BYTES, PlanRequest, Planned, make_plan};
pub use push::read_push;
pub use strategy::{StrategyRequest, decide_strategy, list_versions};
pub use validate::{ValidateRequest, validate};
