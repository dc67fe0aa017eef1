//! Client-side and server-side apply against recordings of a real API server.
