//! Opening the store: the pool, the migrations and the hash key.

use std::time::Duration;

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::MigrateError;
use sqlx::{AnyConnection, ConnectOptions, Connection, Executor};

use super::{Store, failure, migrations, random_hex};
use crate::history::HashKey;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A connection that has rested this long may have outlived its server.
const PING_AFTER: Duration = Duration::from_millis(500);
/// These keep a replica that froze from holding a watch's lock for ever.
const POSTGRES_SESSION: &str =
    "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '3s'";
const SQLITE_SESSION: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

pub struct StoreOptions {
    pub url: String,
    pub connections: u32,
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

impl From<sqlx::Error> for OpenError {
    fn from(error: sqlx::Error) -> Self {
        if failure::is_outage(&error) {
            Self::Unavailable(error.to_string())
        } else {
            Self::Refused(format!("cannot open the database: {error}"))
        }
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
    pub fn new(mut options: StoreOptions) -> Result<Self, OpenError> {
        sqlx::any::install_default_drivers();
        // Never quote the URL, which may hold a password.
        let malformed = || {
            OpenError::Refused(
                "the database URL must be a well-formed postgres://… or sqlite://…".into(),
            )
        };
        let is_postgres = match options.url.split(':').next() {
            Some("postgres" | "postgresql") => true,
            Some("sqlite") => false,
            _ => return Err(malformed()),
        };
        if !is_postgres && !options.url.contains("mode=") && !options.url.contains(":memory:") {
            options.url += if options.url.contains('?') { "&mode=rwc" } else { "?mode=rwc" };
        }
        let connect = options
            .url
            .parse::<AnyConnectOptions>()
            .map_err(|_| malformed())?
            .disable_statement_logging();
        let session = if is_postgres { POSTGRES_SESSION } else { SQLITE_SESSION };
        let pool =
            AnyPoolOptions::new().test_before_acquire(false).after_connect(move |connection, _| {
                Box::pin(async move { connection.execute(session).await.map(drop) })
            });
        let pool = if is_postgres {
            pool.max_connections(options.connections)
                .acquire_timeout(CONNECT_TIMEOUT)
                .before_acquire(|connection, about| {
                    Box::pin(async move {
                        Ok(about.idle_for < PING_AFTER || connection.ping().await.is_ok())
                    })
                })
        } else {
            // SQLite has one writer at a time, and the pool's queue is fairer than its own.
            pool.max_connections(1)
                .acquire_timeout(5 * CONNECT_TIMEOUT)
                .idle_timeout(None)
                .max_lifetime(None)
        };
        let pool = pool.connect_lazy_with(connect);
        Ok(Self {
            pool,
            is_postgres,
            options,
            key: Default::default(),
            recent_heads: Default::default(),
        })
    }

    /// Migrates, and settles the hash key. Replicas may do so at the same time.
    pub async fn prepare(&self) -> Result<(), OpenError> {
        let key = if self.is_postgres {
            // Not from the pool: its lock timeout would cut short the wait for another's migration.
            let connecting =
                tokio::time::timeout(CONNECT_TIMEOUT, AnyConnection::connect(&self.options.url));
            let mut connection = connecting
                .await
                .map_err(|_| OpenError::Unavailable("it did not answer in time".into()))??;
            migrations::for_postgres().run_direct(None, &mut connection, false).await?;
            let key = self.settle_key(&mut connection).await?;
            connection.close().await.ok();
            key
        } else {
            let mut connection = self.pool.acquire().await?;
            // The migrator has no lock of its own on SQLite.
            let mut transaction = self.begin(&mut connection).await?;
            migrations::for_sqlite().run_direct(None, &mut *transaction, false).await?;
            transaction.commit().await?;
            self.settle_key(&mut connection).await?
        };
        self.key.get_or_init(|| key);
        Ok(())
    }

    async fn settle_key(&self, connection: &mut AnyConnection) -> Result<HashKey, OpenError> {
        let mut transaction = self.begin(connection).await?;
        let key = match &self.options.hash_key {
            Some(given) => HashKey::new(given),
            None => HashKey::new(&setting(&mut transaction, "hash_key", &random_hex(32)).await?),
        };
        let check = key.hex(&[b"key check"]);
        if setting(&mut transaction, "hash_key_check", &check).await? != check {
            if !self.options.accept_new_hash_key {
                return Err(OpenError::Refused(
                    "DRIFTGATE_HASH_KEY is not the key that this database was used with, so every watch that covers \
                     redacted values would read as changed. Restore the key, or start with --accept-new-hash-key"
                        .into(),
                ));
            }
            sqlx::query("UPDATE settings SET value = $1 WHERE name = 'hash_key_check'")
                .bind(&check)
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        Ok(key)
    }
}

/// A setting's value, which is `initial` if this is the first to ask.
async fn setting(
    connection: &mut AnyConnection,
    name: &str,
    initial: &str,
) -> sqlx::Result<String> {
    let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
    sqlx::query_scalar(upsert).bind(name).bind(initial).fetch_one(connection).await
}
