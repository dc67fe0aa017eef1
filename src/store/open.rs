//! Opening the store: the migrations and the hash key.
//!
//! Nothing is written to a database that has both already, so it may be read-only or in use.

use sqlx::migrate::MigrateError;

use super::connection::Link;
use super::turns::Turns;
use super::{
    Connection, NO_ANSWER, OPERATION_TIMEOUT, Pool, Store, failure, migrations, random_hex,
};
use crate::history::HashKey;

pub struct KeyOptions {
    pub hash_key: Option<String>,
    pub accept_new_hash_key: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// Worth trying again.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("{0}")]
    Refused(String),
}

impl OpenError {
    /// Never quotes the URL, which may hold a password.
    pub(super) fn malformed_url() -> Self {
        Self::Refused(
            "the database URL must be a well-formed postgres://… or sqlite://…, with a password's special \
             characters percent-encoded"
                .into(),
        )
    }

    pub(super) fn timed_out() -> Self {
        Self::Unavailable(NO_ANSWER.into())
    }
}

impl From<sqlx::Error> for OpenError {
    fn from(error: sqlx::Error) -> Self {
        let cause = failure::cause(&error);
        if failure::is_outage(&error) {
            return Self::Unavailable(cause);
        }
        Self::Refused(match failure::remedy(&error) {
            Some(remedy) => format!("cannot open the database: {cause}; {remedy}"),
            None => format!("cannot open the database: {cause}"),
        })
    }
}

impl From<MigrateError> for OpenError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(version) => Self::Refused(format!(
                "the database was written by a newer release of Driftgate (it has migration {version}); run that release or a later one"
            )),
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            other => Self::Refused(format!("cannot migrate the database: {other}")),
        }
    }
}

impl Store {
    /// Does not connect yet; `prepare` does.
    pub fn new(url: &str, connections: u32) -> Result<Self, OpenError> {
        let pool = Pool::new(url, connections)?;
        Ok(Self {
            turns: Turns::new(pool.capacity()),
            pool,
            key: Default::default(),
            recent_heads: Default::default(),
            has_deleted_rows: Default::default(),
        })
    }

    /// Whether only the authorities that the URL names may vouch for the database's server.
    pub fn has_own_roots(&self) -> bool {
        matches!(&self.pool, Pool::Postgres(server) if server.has_own_roots)
    }

    /// Brings the tables up to date, and counts the migrations that took. It leaves the hash key
    /// to the service, since whoever migrates need not have it.
    pub async fn migrate(&self) -> Result<usize, OpenError> {
        Ok(self.connect_and_migrate().await?.1)
    }

    /// Migrates, and settles the hash key. Replicas may do so at the same time.
    pub async fn prepare(&self, options: &KeyOptions) -> Result<(), OpenError> {
        let (mut connection, _) = self.connect_and_migrate().await?;
        let settling = settle_key(&mut connection, options);
        let key = if self.is_postgres() { bounded_step(settling).await? } else { settling.await? };
        connection.close().await;
        self.key.get_or_init(|| key);
        Ok(())
    }

    async fn connect_and_migrate(&self) -> Result<(Connection, usize), OpenError> {
        let (applied, link) = match &self.pool {
            Pool::Postgres(server) => {
                let mut connection = server.connect().await?;
                (migrations::run_on_postgres(&mut connection).await?, Link::Opening(connection))
            }
            Pool::Sqlite(pool) => {
                let mut connection = pool.acquire().await?;
                (migrations::run_on_sqlite(&mut connection).await?, Link::Sqlite(connection))
            }
        };
        Ok((Connection::new(link), applied))
    }
}

/// Bounds a step of the start. It leaves time for Postgres to say first that it waited for a lock.
pub(super) async fn bounded_step<T>(
    step: impl Future<Output = Result<T, OpenError>>,
) -> Result<T, OpenError> {
    tokio::time::timeout(2 * OPERATION_TIMEOUT, step).await.map_err(|_| OpenError::timed_out())?
}

async fn settle_key(
    connection: &mut Connection,
    options: &KeyOptions,
) -> Result<HashKey, OpenError> {
    connection.begin().await?;
    let key = match &options.hash_key {
        Some(given) => HashKey::new(given),
        None => HashKey::new(&setting(connection, "hash_key", &random_hex(32)).await?),
    };
    let check = key.hex(&[b"key check"]);
    if setting(connection, "hash_key_check", &check).await? != check {
        if !options.accept_new_hash_key {
            return Err(OpenError::Refused(
                "DRIFTGATE_HASH_KEY is not the key that this database was used with, so every watch that covers \
                 redacted values would read as changed. Restore the key, or start with --accept-new-hash-key"
                    .into(),
            ));
        }
        sqlx::query("UPDATE settings SET value = $1 WHERE name = 'hash_key_check'")
            .bind(&check)
            .execute(&mut *connection)
            .await?;
    }
    connection.commit().await?;
    Ok(key)
}

/// A setting's value, which is `initial` if this is the first to ask.
async fn setting(connection: &mut Connection, name: &str, initial: &str) -> sqlx::Result<String> {
    let select = sqlx::query_scalar("SELECT value FROM settings WHERE name = $1").bind(name);
    if let Some(value) = select.fetch_optional(&mut *connection).await? {
        return Ok(value);
    }
    let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
    sqlx::query_scalar(upsert).bind(name).bind(initial).fetch_one(connection).await
}
