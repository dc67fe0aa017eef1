//! What an answer can say is wrong or doubtful: the codes, errors with their places, and the limits.

mod code;
mod error;
mod error_code;
pub mod limits;
mod meanings;
mod place;
mod reason_code;
mod refusal_code;
mod warning_code;

pub use code::Code;
pub use error::{Error, InputError, Result};
pub use error_code::ErrorCode;
pub use meanings::with_meanings;
pub use place::{Place, pointer_step};
pub use reason_code::ReasonCode;
pub use refusal_code::RefusalCode;
pub use warning_code::WarningCode;
