//! What applying an object leaves, and whose edits that overwrites.

mod annotation;
mod apply;
mod client_side;
mod conflict;
mod field_manager;
mod ignored_change;
mod refusals;
mod server_side;
mod three_way;
mod unknowns;
mod whole;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage};
use utoipa::ToSchema;

pub use annotation::{in_namespace, read as read_last_applied, write as write_last_applied};
pub use apply::{Applied, Apply};
pub use conflict::{Conflict, ConflictReason};
pub use field_manager::FieldManager;
pub use refusals::{
    add_lines, assess, has_text, is_about_text, is_due_to, is_of_expression, take_encrypted,
    take_ignored, take_refusals,
};
pub use server_side::first_owner;
pub use unknowns::Unknowns;
pub use whole::{MergeObjects, MergeOptions, MergeResponse, merge};

use crate::diagnostic::with_meanings;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    EnumIter,
    EnumMessage,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[schema(description = with_meanings::<Self>("How a manifest is applied to a live object."))]
pub enum Mode {
    /// What the manifest sets wins, what it has dropped goes, and what only the live object has
    /// stays.
    #[default]
    ThreeWay,
    /// As `kubectl apply`, which goes by the last-applied annotation.
    ClientSide,
    /// As `kubectl apply --server-side --force-conflicts`, which goes by managedFields.
    ServerSide,
}
