//! Splits a request's files among its targets.
