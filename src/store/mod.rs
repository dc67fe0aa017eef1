//! Hash history in Postgres or SQLite.
