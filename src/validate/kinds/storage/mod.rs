//! Persistent volumes, the claims on them, and their classes and drivers.

pub(super) mod claim;
pub(super) mod classes;
pub(super) mod sources;
pub(super) mod volume;
