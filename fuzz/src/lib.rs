//! What the fuzz targets check, through the library's unstable interface.

pub mod checks;
mod generate;
pub mod rules;
