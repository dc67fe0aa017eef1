//! Starts the service and its database.

pub mod postgres;
