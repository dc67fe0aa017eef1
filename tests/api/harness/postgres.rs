//! A throwaway Postgres server on loopback.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustix::process::{Signal, geteuid};
use tempfile::TempDir;

use super::database::{Database, try_sql};
use super::{eventually, signal, text};

/// Postgres and PgBouncer refuse to run as root.
const NOBODY: u32 = 65534;
pub const PASSWORD: &str = "walnut-in-the-url";

/// Runs the server until its own input closes, which it does however the tests end. A static is
/// never dropped, so nothing else would stop the shared server or remove its files.
const GUARD: &str = r#""$@" & read -r _; kill -QUIT $!; wait; rm -rf "$PWD""#;

pub struct Postgres {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
    databases: AtomicUsize,
}

pub fn programs() -> PathBuf {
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

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn give_to_server(path: &Path) {
    if geteuid().is_root() {
        chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

pub(super) fn folder_for_server() -> TempDir {
    let folder = TempDir::new_in("/tmp").unwrap();
    give_to_server(folder.path());
    folder
}

pub(super) fn server_command(program: PathBuf, folder: &TempDir) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

impl Postgres {
    /// The server on which every test has its database, unless it has to stop the server.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Postgres> = LazyLock::new(|| {
            let mut server = Postgres::initialise();
            let mut guard = server.command("/bin/sh".into());
            guard
                .args(["-c", GUARD, "guard"])
                .arg(programs().join("postgres"))
                .stdin(Stdio::piped());
            server.launch(guard);
            server
        });
        &SHARED
    }

    /// A server for one test, which may crash or freeze it.
    pub fn private() -> Self {
        Self::private_with(&[])
    }

    /// Has these files, by name and text, in its data directory.
    pub fn private_with(files: &[(&str, &str)]) -> Self {
        let mut server = Self::initialise();
        for (name, contents) in files {
            let file = server.folder.path().join("data").join(name);
            std::fs::write(&file, contents).unwrap();
            std::fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
            give_to_server(&file);
        }
        server.start();
        server
    }

    fn initialise() -> Self {
        let folder = folder_for_server();
        let mut server = Self { folder, port: 0, process: None, databases: 0.into() };
        let mut initdb = server.command(programs().join("initdb"));
        let made = initdb
            .args(["-Udriftgate", "-Atrust", "-EUTF8", "--no-locale", "--no-sync"])
            .output()
            .unwrap();
        assert!(made.status.success(), "{}", text(&made.stderr));
        // Chosen as late as can be, so that no other test takes it meanwhile.
        server.port = free_port();
        server
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut command = server_command(program, &self.folder);
        command.env("PGDATA", self.folder.path().join("data"));
        command
    }

    fn url(&self, database: &str) -> String {
        format!("postgres://driftgate:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    fn launch(&mut self, mut command: Command) {
        command.args([
            "--listen_addresses=127.0.0.1",
            "--unix_socket_directories=",
            "--shared_buffers=16MB",
            // Many tests may each run several replicas at once.
            "--max_connections=500",
            &format!("--port={}", self.port),
        ]);
        self.process = Some(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("Postgres starts", || try_sql(&self.url("postgres"), "SELECT 'up'").is_ok());
    }

    pub fn start(&mut self) {
        self.launch(self.command(programs().join("postgres")));
    }

    /// A new, empty database.
    pub fn database(&self) -> Database {
        let name = format!("test_{}", self.databases.fetch_add(1, Relaxed));
        try_sql(&self.url("postgres"), &format!("CREATE DATABASE {name}")).unwrap();
        Database::at(self.url(&name))
    }

    pub fn drop_database(&self, database: &Database) {
        let name = database.name();
        try_sql(&self.url("postgres"), &format!("DROP DATABASE {name} WITH (FORCE)")).unwrap();
    }

    /// Ends it with no checkpoint, so that the next start has to recover.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            signal(process.id(), Signal::QUIT);
            process.wait().unwrap();
        }
    }

    /// Stops the server and every session dead, until the guard is dropped.
    pub fn freeze(&mut self) -> Frozen {
        let select = "SELECT pid::text FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
        let sessions = try_sql(&self.url("postgres"), select).unwrap();
        let mut processes: Vec<u32> = sessions.iter().map(|pid| pid.parse().unwrap()).collect();
        processes.extend(self.process.as_ref().map(Child::id));
        for &process in &processes {
            signal(process, Signal::STOP);
        }
        Frozen(processes)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

pub struct Frozen(Vec<u32>);

impl Drop for Frozen {
    fn drop(&mut self) {
        for &process in &self.0 {
            signal(process, Signal::CONT);
        }
    }
}
