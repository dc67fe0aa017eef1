//! A database for one test: an SQLite file, or a database on a Postgres server.

use std::path::Path;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;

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

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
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
