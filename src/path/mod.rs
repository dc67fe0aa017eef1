//! Field paths.
