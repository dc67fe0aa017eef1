//! What applying an object leaves.
