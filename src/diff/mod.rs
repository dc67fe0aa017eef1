//! Changes between two objects.
