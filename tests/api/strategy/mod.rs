//! `POST /v1/strategy` and `/v1/versions`.
