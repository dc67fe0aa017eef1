//! `POST /v1/merge`.
