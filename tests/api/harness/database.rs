//! A database for one test: an SQLite file, or a Postgres server of its own on loopback.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Signal, geteuid};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;

use super::{Service, eventually, signal, text};

/// Postgres refuses to run as root.
const NOBODY: u32 = 65534;
pub const PASSWORD: &str = "walnut-in-the-url";

pub struct Database {
    pub url: String,
    pub folder: TempDir,
    port: Option<u16>,
    server: Option<Child>,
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

fn programs() -> PathBuf {
    let debian = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = std::env::split_paths(&path).chain(debian);
    folders
        .find(|folder| folder.join("initdb").exists())
        .expect("Postgres is not installed; scripts/test installs it")
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            url: format!("sqlite://{}/history.db", folder.path().display()),
            folder,
            port: None,
            server: None,
        }
    }

    pub fn postgres() -> Self {
        let folder = TempDir::new_in("/tmp").unwrap();
        let mut database = Self { url: String::new(), folder, port: None, server: None };
        if geteuid().is_root() {
            chown(database.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let made = database
            .program("initdb")
            .args(["-Udriftgate", "-Atrust", "-EUTF8", "--no-locale", "--no-sync"])
            .output()
            .unwrap();
        assert!(made.status.success(), "{}", text(&made.stderr));
        // Chosen as late as can be, so that no other test takes it meanwhile.
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        database.url = format!("postgres://driftgate:{PASSWORD}@127.0.0.1:{port}/postgres");
        database.port = Some(port);
        database.start();
        database
    }

    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(programs().join(name));
        command.env("PGDATA", self.folder.path().join("data")).current_dir(self.folder.path());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub fn start(&mut self) {
        let settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "shared_buffers=16MB",
            &format!("port={}", self.port.unwrap()),
        ];
        let mut server = self.program("postgres");
        self.server = Some(
            server
                .args(settings.map(|setting| format!("--{setting}")))
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        eventually("Postgres starts", || self.try_sql("SELECT 'up'").is_ok());
    }

    /// Ends it with no checkpoint, so that the next start has to recover.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            signal(server.id(), Signal::QUIT);
            server.wait().unwrap();
        }
    }

    /// Stops the server and every session dead, until the guard is dropped.
    pub fn freeze(&self) -> Frozen {
        let sessions = self.sql("SELECT pid::text FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()");
        let processes: Vec<u32> = sessions
            .iter()
            .map(|pid| pid.parse().unwrap())
            .chain(self.server.as_ref().map(Child::id))
            .collect();
        processes.iter().for_each(|&process| signal(process, Signal::STOP));
        Frozen(processes)
    }

    pub fn service(&self) -> Service {
        Service::on(&self.url, &[])
    }

    pub async fn connect(&self) -> sqlx::Result<AnyConnection> {
        sqlx::any::install_default_drivers();
        AnyConnection::connect(&self.url).await
    }

    fn try_sql(&self, sql: &str) -> sqlx::Result<Vec<String>> {
        block_on(async {
            let mut connection = self.connect().await?;
            let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await?;
            connection.close().await?;
            Ok(rows
                .iter()
                .flat_map(|row| (0..row.len()).filter_map(|column| row.try_get(column).ok()))
                .collect())
        })
    }

    /// The text values of all the rows.
    pub fn sql(&self, sql: &str) -> Vec<String> {
        self.try_sql(sql).unwrap()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.crash();
    }
}

pub struct Frozen(Vec<u32>);

impl Drop for Frozen {
    fn drop(&mut self) {
        self.0.iter().for_each(|&process| signal(process, Signal::CONT));
    }
}
