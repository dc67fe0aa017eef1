//! `driftgate plan`, uploads and the comment.
