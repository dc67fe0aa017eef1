//! Ignore and redact rules.
