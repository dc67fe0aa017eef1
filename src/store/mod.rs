//! Keeps the hash history and the clusters' snapshots in Postgres or SQLite.
//!
//! Most statements serve both. Postgres has two of its own for evaluations, which save round trips.

mod clusters;
mod connection;
mod deadline;
mod deletion;
mod evaluate;
mod failure;
mod feed;
mod lists;
mod migrations;
mod names;
mod open;
mod pool;
mod postgres;
mod retention;
mod room;
mod turns;
mod watch_row;
mod watches;

use std::sync::OnceLock;
use std::time::Duration;

use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

pub use clusters::{ClusterItem, ClusterPage, ClusterQuery, Excerpt, Taken, make_room_to_push};
pub use evaluate::{Author, Repeat, Submitted};
pub use feed::{ChangePage, FeedQuery};
pub use open::{KeyOptions, OpenError};
pub use room::Room;
pub use watches::{HistoryQuery, RevisionPage, WatchItem, WatchPage};

use self::connection::Connection;
use self::pool::Pool;
use self::turns::{Caller, Turns};
use crate::budget::Stopped;
use crate::diagnostic::{Error, ErrorCode};
use crate::history::HashKey;

/// How long one operation may wait for the database once it has a connection.
const OPERATION_TIMEOUT: Duration = Duration::from_secs(3);
/// The same for a push, which may write a whole cluster, and how long it waits for others.
const PUSH_TIMEOUT: Duration = Duration::from_secs(120);
const PUSH_PATIENCE: Duration = Duration::from_secs(30);

const NO_ANSWER: &str = "it did not answer in time";
pub const LOCKED: &str = "another session holds a lock that is needed";
const NO_TURN: &str =
    "earlier calls of the same tenant, or to the same watch, are still waiting for it";

pub type StoreResult<T> = Result<T, StoreError>;

/// Whether the caller may use the snapshot of the cluster with this name.
pub type MayUse<'a> = dyn Fn(&str) -> bool + Sync + 'a;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Worth trying again.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("the database is unavailable: {LOCKED}")]
    Locked,
    /// No retry can cure it.
    #[error("the database refused a statement: {0}")]
    Failed(String),
    #[error("there is no watch of this name")]
    NoSuchWatch,
    #[error("no snapshot of this cluster is stored for this token")]
    NoSuchCluster,
    #[error(
        "the history after this cursor has been pruned, or replaced by a restore; start again without a cursor"
    )]
    CursorExpired,
    #[error(transparent)]
    Refused(#[from] Error),
    /// Nothing has been written that could not be written again.
    #[error("the request was stopped")]
    Stopped,
}

impl From<Stopped> for StoreError {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let cause = failure::cause(&error);
        if failure::is_from_lock(&error) {
            Self::Locked
        } else if failure::is_lasting(&error) {
            Self::Failed(cause)
        } else {
            Self::Unavailable(cause)
        }
    }
}

impl StoreError {
    /// Whether the connection may be broken, or may lead to a server that has been replaced.
    fn casts_doubt_on_connection(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::Failed(_))
    }
}

pub struct Store {
    pool: Pool,
    turns: Turns,
    /// Set once the database has been reached and migrated.
    key: OnceLock<HashKey>,
    recent_heads: feed::RecentHeads,
    has_deleted_rows: Notify,
}

impl Store {
    pub fn key(&self) -> StoreResult<&HashKey> {
        self.key.get().ok_or_else(|| StoreError::Unavailable("it has not been reached yet".into()))
    }

    /// The connections that are open, and those of them that are idle.
    pub fn connections(&self) -> (u32, usize) {
        self.pool.open_and_idle()
    }

    /// Whether the database takes writes. To a probe, every failure is an outage.
    pub async fn ping(&self) -> StoreResult<()> {
        let write_nothing = async |connection: &mut Connection| {
            sqlx::query("UPDATE watches SET version = version WHERE 1 = 0")
                .execute(connection)
                .await?;
            Ok(())
        };
        match self.with_connection(Caller::Probe, write_nothing).await {
            Err(StoreError::Failed(cause)) => Err(StoreError::Unavailable(cause)),
            outcome => outcome,
        }
    }

    pub async fn close(&self) {
        tokio::time::timeout(OPERATION_TIMEOUT, self.pool.close()).await.ok();
    }

    fn is_postgres(&self) -> bool {
        matches!(self.pool, Pool::Postgres(_))
    }

    /// Runs one operation in the caller's turn.
    ///
    /// One that meets a lock is rolled back and queues again, so that a lock keeps no connection
    /// from others for long. `work` must therefore be safe to repeat after anything it commits.
    async fn with_connection<T>(
        &self,
        caller: Caller<'_>,
        work: impl AsyncFnOnce(&mut Connection) -> StoreResult<T> + Clone,
    ) -> StoreResult<T> {
        self.key()?;
        let (patience, limit) = match caller {
            Caller::Pusher(_) => (PUSH_PATIENCE, PUSH_TIMEOUT),
            _ => (self.pool.patience(), OPERATION_TIMEOUT),
        };
        let deadline = Instant::now() + patience;
        let no_turn = |_| StoreError::Unavailable(NO_TURN.into());
        let _at_row = timeout_at(deadline, self.turns.at_row(caller)).await.map_err(no_turn)?;
        let _among_pushes =
            timeout_at(deadline, self.turns.among_pushes(caller)).await.map_err(no_turn)?;
        loop {
            let _at_pool =
                timeout_at(deadline, self.turns.at_pool(caller)).await.map_err(no_turn)?;
            match self.attempt(limit, work.clone()).await {
                Err(StoreError::Locked) if Instant::now() < deadline => {}
                outcome => return outcome,
            }
        }
    }

    async fn attempt<T>(
        &self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Connection) -> StoreResult<T>,
    ) -> StoreResult<T> {
        let mut connection = self.pool.acquire().await?;
        if !self.is_postgres() {
            // A file does not hang.
            return work(&mut connection).await;
        }
        // It stays so if the caller leaves in mid-statement.
        connection.is_in_doubt = true;
        let whole = async {
            let value = work(&mut connection).await?;
            connection.finish().await?;
            Ok(value)
        };
        let outcome = in_time(limit, whole).await.flatten();
        connection.is_in_doubt = outcome.as_ref().is_err_and(StoreError::casts_doubt_on_connection);
        outcome
    }
}

async fn in_time<T>(limit: Duration, work: impl Future<Output = T>) -> StoreResult<T> {
    let outcome = deadline::wait_at_most(limit, work).await;
    outcome.ok_or_else(|| StoreError::Unavailable(NO_ANSWER.into()))
}

pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the operating system has a source of randomness");
    hex::encode(random)
}

fn time(row: &AnyRow, column: &str) -> sqlx::Result<Timestamp> {
    Ok(Timestamp::from_millisecond(row.try_get(column)?).unwrap_or_default())
}

fn bad_cursor() -> Error {
    Error::new(ErrorCode::InvalidCursor, "the cursor is not one that this route gave out")
}
