//! One connection to either store, on which the same statements run.
//!
//! It stands in for sqlx's `AnyConnection`, which takes no options beyond a URL and knows nothing
//! of poolers.

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use sqlx::any::{AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::pool::PoolConnection;
use sqlx::{Any, Either, Execute, Executor, PgConnection, Postgres, SqlStr, Sqlite};
use sqlx_core::any::AnyConnectionBackend;

use super::postgres::session;

/// SQLite cannot wait for the write lock once a transaction has read.
pub(super) const BEGIN_IN_SQLITE: &str = "BEGIN IMMEDIATE";

#[derive(Debug)]
pub(super) enum Link {
    Sqlite(PoolConnection<Sqlite>),
    /// Its Postgres session is ours alone, and keeps settings and prepared statements.
    Direct(PoolConnection<Postgres>),
    /// Each transaction may reach another session, so nothing outlasts one or runs outside one.
    ThroughPooler(PoolConnection<Postgres>),
    /// Made for the start, when it is not yet known whether there is a pooler.
    Opening(PgConnection),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Transaction {
    None,
    /// Only there to keep a pooler from changing the session in mid-statement.
    Implicit,
    Explicit,
}

/// Rolls back what is not committed when it is dropped.
#[derive(Debug)]
pub(super) struct Connection {
    /// Absent once it is closed.
    link: Option<Link>,
    transaction: Transaction,
    /// Whether a statement may still be running, or the server may be the wrong one to keep.
    pub is_in_doubt: bool,
}

impl Connection {
    pub fn new(link: Link) -> Self {
        Self { link: Some(link), transaction: Transaction::None, is_in_doubt: false }
    }

    pub async fn begin(&mut self) -> sqlx::Result<()> {
        self.enter(Transaction::Explicit).await
    }

    pub async fn commit(&mut self) -> sqlx::Result<()> {
        self.backend()?.commit().await?;
        self.transaction = Transaction::None;
        Ok(())
    }

    /// Ends an operation that succeeded, by committing the statements it ran outside `begin`.
    pub async fn finish(&mut self) -> sqlx::Result<()> {
        if self.transaction == Transaction::Implicit { self.commit().await } else { Ok(()) }
    }

    /// Says goodbye to Postgres where no pool will, or it would log a broken connection.
    pub async fn close(mut self) {
        if let Some(Link::Opening(connection)) = self.link.take() {
            sqlx::Connection::close(connection).await.ok();
        }
    }

    async fn enter(&mut self, transaction: Transaction) -> sqlx::Result<()> {
        if self.transaction == Transaction::None {
            let begin = match self.link {
                Some(Link::Sqlite(_)) => BEGIN_IN_SQLITE,
                Some(Link::Direct(_)) => session::BEGIN,
                _ => session::BEGIN_WITH_LIMITS,
            };
            self.backend()?.begin(Some(SqlStr::from_static(begin))).await?;
        }
        self.transaction = transaction;
        Ok(())
    }

    fn keeps_its_session(&self) -> bool {
        matches!(self.link, Some(Link::Sqlite(_) | Link::Direct(_)))
    }

    fn backend(&mut self) -> sqlx::Result<&mut dyn AnyConnectionBackend> {
        Ok(match self.link.as_mut().ok_or(sqlx::Error::PoolClosed)? {
            Link::Sqlite(connection) => &mut **connection,
            Link::Direct(connection) | Link::ThroughPooler(connection) => &mut **connection,
            Link::Opening(connection) => connection,
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let is_unfinished = self.transaction != Transaction::None;
        if let Ok(backend) = self.backend() {
            if is_unfinished {
                backend.start_rollback();
            }
            // They would stay as large as the largest text that ever passed through them.
            backend.shrink_buffers();
        }
        // One left in mid-query would keep its place in the pool for as long as Postgres hangs.
        if self.is_in_doubt
            && let Some(Link::Direct(connection) | Link::ThroughPooler(connection)) =
                self.link.take()
        {
            drop(connection.detach());
        }
    }
}

impl<'c> Executor<'c> for &'c mut Connection {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        mut query: E,
    ) -> BoxStream<'e, sqlx::Result<Either<AnyQueryResult, AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        let start = async move {
            let arguments = query.take_arguments().map_err(sqlx::Error::Encode)?;
            let keeps_its_session = self.keeps_its_session();
            // sqlx prepares a statement in one round trip, and runs it in the next.
            if !keeps_its_session && self.transaction == Transaction::None {
                self.enter(Transaction::Implicit).await?;
            }
            Ok::<_, sqlx::Error>(self.backend()?.fetch_many(
                query.sql(),
                keeps_its_session,
                arguments,
            ))
        };
        stream::once(start).try_flatten().boxed()
    }

    /// Reads to the end, because a statement can still fail after its first row.
    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        self.fetch_all(query).map(|rows| Ok(rows?.into_iter().next())).boxed()
    }

    fn prepare_with<'e>(
        self,
        _: SqlStr,
        _: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'c: 'e,
    {
        let refusal = "a statement that is prepared ahead would not outlast a pooler";
        std::future::ready(Err(sqlx::Error::AnyDriverError(refusal.into()))).boxed()
    }
}
