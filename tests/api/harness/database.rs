//! A database for one test: an SQLite file, or a database on a Postgres server.

use std::path::Path;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, Row};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::Service;
use super::postgres::Postgres;

pub struct Database {
    pub url: String,
    /// Holds the SQLite file.
    _folder: Option<TempDir>,
}

/// Declares a test once for each store.
#[macro_export]
macro_rules! on_both_stores {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test] fn $test() { super::$test(&$crate::harness::database::Database::sqlite()); })+
        }
        mod postgres {
            $(#[test] fn $test() { super::$test(&$crate::harness::database::Database::postgres()); })+
        }
    };
}

/// An open transaction, which ends when this is dropped.
pub struct Held {
    _connection: AnyConnection,
    _runtime: Runtime,
}

fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    runtime().block_on(future)
}

impl Database {
    pub fn sqlite() -> Self {
        Self::sqlite_in(TempDir::new().unwrap())
    }

    pub fn copy_of_sqlite(file: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::copy(file, folder.path().join("history.db")).unwrap();
        Self::sqlite_in(folder)
    }

    fn sqlite_in(folder: TempDir) -> Self {
        let url = format!("sqlite://{}/history.db", folder.path().display());
        Self { url, _folder: Some(folder) }
    }

    /// On the server that the tests share.
    pub fn postgres() -> Self {
        Postgres::shared().database()
    }

    pub(super) fn at(url: String) -> Self {
        Self { url, _folder: None }
    }

    pub fn service(&self) -> Service {
        Service::on(&self.url, &[])
    }

    pub async fn connect(&self) -> sqlx::Result<AnyConnection> {
        connect(&self.url).await
    }

    /// Of a database on Postgres.
    pub fn name(&self) -> &str {
        self.url.rsplit('/').next().unwrap()
    }

    /// Runs a statement in a transaction that stays open, with its locks.
    pub fn hold(&self, sql: &str) -> Held {
        let runtime = runtime();
        let mut connection = runtime.block_on(self.connect()).unwrap();
        runtime.block_on(connection.execute(AssertSqlSafe(format!("BEGIN; {sql}")))).unwrap();
        Held { _connection: connection, _runtime: runtime }
    }

    /// Changes a setting of Postgres for the sessions that start from now on.
    pub fn set_default(&self, setting: &str, value: &str) {
        let name = self.name();
        self.sql(&format!(
            "BEGIN READ WRITE; ALTER DATABASE {name} SET {setting} = '{value}'; COMMIT"
        ));
    }

    /// Ends every session on it, as a failover does.
    pub fn end_sessions(&self) {
        self.sql(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity \
             WHERE datname = current_database() AND pid <> pg_backend_pid()",
        );
    }

    /// The text values of all the rows.
    pub fn sql(&self, sql: &str) -> Vec<String> {
        try_sql(&self.url, sql).unwrap()
    }
}

async fn connect(url: &str) -> sqlx::Result<AnyConnection> {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await
}

pub(super) fn try_sql(url: &str, sql: &str) -> sqlx::Result<Vec<String>> {
    block_on(async {
        let mut connection = connect(url).await?;
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await?;
        connection.close().await?;
        Ok(rows
            .iter()
            .flat_map(|row| (0..row.len()).filter_map(|column| row.try_get(column).ok()))
            .collect())
    })
}
