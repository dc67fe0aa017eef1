//! The shapes of Kubernetes kinds.
