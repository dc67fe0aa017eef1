//! The routes. Each is thin: it reads a request, calls an engine or the store, and answers.

mod decide;
mod history;
mod service;
mod table;

pub use table::{Route, RouteTable, Terms};

pub fn all() -> Vec<Route> {
    [decide::routes(), history::routes(), service::routes()].into_iter().flatten().collect()
}
