//! The connections to the database that a URL names.

use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{ConnectOptions, Executor, SqlitePool};
use url::Url;

use super::OpenError;
use super::connection::{Connection, Link};
use super::postgres::Server;

/// How long an operation waits for its turn and for locks. SQLite has one connection for all.
const POSTGRES_PATIENCE: Duration = Duration::from_secs(3);
const SQLITE_PATIENCE: Duration = Duration::from_secs(10);
const SQLITE_SESSION: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

pub(super) enum Pool {
    Postgres(Box<Server>),
    Sqlite(SqlitePool),
}

impl Pool {
    /// Does not connect yet.
    pub fn new(url: &str, connections: u32) -> Result<Self, OpenError> {
        let parsed = Url::parse(url).map_err(|_| OpenError::malformed_url())?;
        match url.split(':').next() {
            Some("postgres" | "postgresql") => {
                Ok(Self::Postgres(Server::new(&parsed, connections)?.into()))
            }
            Some("sqlite") => sqlite_pool(&parsed).map(Self::Sqlite),
            _ => Err(OpenError::malformed_url()),
        }
    }

    pub async fn acquire(&self) -> sqlx::Result<Connection> {
        Ok(Connection::new(match self {
            Self::Postgres(server) => server.acquire().await?,
            Self::Sqlite(pool) => Link::Sqlite(pool.acquire().await?),
        }))
    }

    pub fn patience(&self) -> Duration {
        match self {
            Self::Postgres(_) => POSTGRES_PATIENCE,
            Self::Sqlite(_) => SQLITE_PATIENCE,
        }
    }

    pub fn capacity(&self) -> u32 {
        match self {
            Self::Postgres(server) => server.pool.options().get_max_connections(),
            Self::Sqlite(pool) => pool.options().get_max_connections(),
        }
    }

    pub fn open_and_idle(&self) -> (u32, usize) {
        match self {
            Self::Postgres(server) => (server.pool.size(), server.pool.num_idle()),
            Self::Sqlite(pool) => (pool.size(), pool.num_idle()),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Postgres(server) => server.pool.close().await,
            Self::Sqlite(pool) => pool.close().await,
        }
    }
}

fn sqlite_pool(url: &Url) -> Result<SqlitePool, OpenError> {
    let mut options = SqliteConnectOptions::from_url(url)
        .map_err(|_| OpenError::malformed_url())?
        .disable_statement_logging();
    if !url.as_str().contains("mode=") {
        options = options.create_if_missing(true);
    }
    let pool = SqlitePoolOptions::new()
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SQLITE_SESSION).await.map(drop) })
        })
        // SQLite has one writer at a time, and the pool's queue is fairer than its own.
        .max_connections(1)
        .acquire_timeout(SQLITE_PATIENCE)
        .idle_timeout(None)
        .max_lifetime(None);
    Ok(pool.connect_lazy_with(options))
}
