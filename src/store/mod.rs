//! Keeps the hash history in Postgres or SQLite.
//!
//! Most statements serve both. Postgres has two of its own for evaluations, which save round trips.

mod evaluate;
mod failure;
mod feed;
mod migrations;
mod open;
mod retention;
mod watches;

use std::sync::OnceLock;
use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Transaction};

pub use evaluate::{Author, Repeat};
pub use feed::{ChangePage, FeedQuery};
pub use open::{OpenError, StoreOptions};
pub use watches::{RevisionPage, WatchItem, WatchPage};

use crate::diagnostic::{Error, ErrorCode};
use crate::history::HashKey;

/// How long one operation may take once it has a connection.
const OPERATION_TIMEOUT: Duration = Duration::from_secs(3);

pub type StoreResult<T> = Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Worth trying again.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    /// No retry can cure it.
    #[error("the database refused a statement: {0}")]
    Failed(String),
    #[error("there is no watch of this name")]
    NoSuchWatch,
    #[error("this lease is not the watch's latest: another caller has taken the change over")]
    LeaseLost,
    #[error(
        "the history after this cursor has been pruned, or replaced by a restore; start again without a cursor"
    )]
    CursorExpired,
    #[error(transparent)]
    Refused(#[from] Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        if failure::is_lasting(&error) {
            Self::Failed(error.to_string())
        } else {
            Self::Unavailable(error.to_string())
        }
    }
}

pub struct Store {
    pool: AnyPool,
    is_postgres: bool,
    options: StoreOptions,
    /// Set once the database has been reached and migrated.
    key: OnceLock<HashKey>,
    recent_heads: feed::RecentHeads,
}

/// Closes its connection unless that is taken back. One left in mid-query would keep its place in
/// the pool for as long as the database hangs.
struct Borrowed(Option<PoolConnection<Any>>);

impl Drop for Borrowed {
    fn drop(&mut self) {
        drop(self.0.take().map(PoolConnection::detach));
    }
}

impl Store {
    pub fn key(&self) -> StoreResult<&HashKey> {
        self.key.get().ok_or_else(|| StoreError::Unavailable("it has not been reached yet".into()))
    }

    /// The connections that are open, and those of them that are idle.
    pub fn connections(&self) -> (u32, usize) {
        (self.pool.size(), self.pool.num_idle())
    }

    /// A probe only asks whether the database answers, so to it every failure is an outage.
    pub async fn ping(&self) -> StoreResult<()> {
        match self.with_connection(async |connection| Ok(connection.ping().await?)).await {
            Err(StoreError::Failed(cause)) => Err(StoreError::Unavailable(cause)),
            outcome => outcome,
        }
    }

    pub async fn close(&self) {
        tokio::time::timeout(OPERATION_TIMEOUT, self.pool.close()).await.ok();
    }

    async fn with_connection<T>(
        &self,
        work: impl AsyncFnOnce(&mut AnyConnection) -> StoreResult<T>,
    ) -> StoreResult<T> {
        self.key()?;
        let mut connection = self.pool.acquire().await?;
        if !self.is_postgres {
            // A file does not hang, and an in-memory database would go with its connection.
            return work(&mut connection).await;
        }
        let mut borrowed = Borrowed(None);
        let connection = borrowed.0.insert(connection);
        let outcome = in_time(work(connection)).await.flatten();
        let is_in_doubt =
            matches!(outcome, Err(StoreError::Unavailable(_) | StoreError::Failed(_)));
        if !is_in_doubt {
            // Dropping it outside its guard returns it to the pool.
            drop(borrowed.0.take());
        }
        outcome
    }

    async fn begin<'c>(
        &self,
        connection: &'c mut AnyConnection,
    ) -> sqlx::Result<Transaction<'c, Any>> {
        // SQLite cannot wait for the write lock once a transaction has read.
        connection
            .begin_with(if self.is_postgres {
                "BEGIN ISOLATION LEVEL READ COMMITTED"
            } else {
                "BEGIN IMMEDIATE"
            })
            .await
    }
}

async fn in_time<T>(work: impl Future<Output = T>) -> StoreResult<T> {
    let outcome = tokio::time::timeout(OPERATION_TIMEOUT, work).await;
    outcome.map_err(|_| StoreError::Unavailable("it did not answer in time".into()))
}

pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the operating system has a source of randomness");
    hex::encode(random)
}

fn bad_cursor() -> Error {
    Error::new(ErrorCode::InvalidCursor, "the cursor is not one that this route gave out")
}
