//! Objects as the API server stores them.
