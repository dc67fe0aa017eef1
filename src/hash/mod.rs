//! Hashes of watched fields.
