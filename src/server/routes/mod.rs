//! The routes. Each is thin: it reads a request, calls an engine or the store, and answers.

mod clusters;
mod decide;
mod forms;
mod history;
mod names;
mod paging;
mod service;
mod table;

pub use table::{Route, RouteTable, Terms};

/// In the order of use, which is the order in which Swagger UI lists them.
pub fn all() -> Vec<Route> {
    [decide::routes(), clusters::routes(), history::routes(), service::routes()]
        .into_iter()
        .flatten()
        .collect()
}
