//! Reads a request envelope into its type.
