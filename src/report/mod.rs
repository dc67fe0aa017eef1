//! A plan for people: the pull-request comment, the same for a terminal, and the whole plan as a page.
//!
//! [`outline`] decides what is said, and the three writers how. The page adds an entry for each object.

mod causes;
mod dangers;
mod diffs;
mod echo;
mod freshness;
mod images;
mod lines;
mod markdown;
mod outline;
mod page;
mod place;
mod printable;
mod refusals;
mod repeats;
mod roster;
mod sentence;
mod steps;
mod terminal;
mod validation;
mod warnings;

pub use markdown::{TITLE, bytes_for_key, comment_with_key, markdown, marker, notice_comment};
pub use page::{page, page_policy};
pub use printable::{printable, without_runner_commands};
pub use terminal::terminal;
pub use validation::validation;
