//! What applying an object leaves, and whose edits that overwrites.

mod annotation;
mod apply;
mod client_side;
mod conflict;
mod field_manager;
mod ignored_change;
mod server_side;
mod three_way;
mod unknowns;
mod whole;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use annotation::{read as read_last_applied, recorded_in};
pub use apply::Apply;
pub use conflict::{Conflict, ConflictReason};
pub use field_manager::FieldManager;
pub use server_side::first_owner;
pub use unknowns::Unknowns;
pub use whole::{MergeObjects, MergeOptions, MergeResponse, merge};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Local wins, what it dropped goes, and what only remote has stays.
    #[default]
    ThreeWay,
    /// As `kubectl apply`.
    ClientSide,
    /// As `kubectl apply --server-side --force-conflicts`.
    ServerSide,
}
