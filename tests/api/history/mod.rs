//! Hash history, on both stores.
