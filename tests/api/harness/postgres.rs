//! A real Postgres, started by the tests.
