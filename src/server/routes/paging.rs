//! The parameters that the routes for lists share.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::diagnostic::Result;
use crate::server::query::Parameter;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging<'a> {
    /// The `next` of the page before.
    #[param(nullable = false)]
    pub cursor: Option<&'a str>,
    /// The most items on a page.
    #[param(required = false, minimum = 1, maximum = 1000, default = 100)]
    pub limit: u16,
}

impl<'a> Paging<'a> {
    pub fn new(cursor: &'a Parameter, limit: &Parameter) -> Result<Self> {
        Ok(Self { cursor: cursor.text(), limit: limit.number("limit", 1..=1000, 100)? })
    }
}

/// Of a list that is sorted by name.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NamesQuery {
    pub prefix: Parameter,
    pub cursor: Parameter,
    pub limit: Parameter,
}
