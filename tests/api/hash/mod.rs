//! `POST /v1/hash`.
