//! A throwaway PgBouncer on loopback, before one database.

use std::process::{Child, Stdio};

use tempfile::TempDir;
use url::Url;

use super::database::Database;
use super::eventually;
use super::postgres::{PASSWORD, folder_for_server, free_port, server_command};

pub struct PgBouncer {
    /// The database's URL through it.
    pub url: String,
    process: Child,
    _folder: TempDir,
}

impl PgBouncer {
    /// `settings` are lines of its configuration. All else is as PgBouncer has it by default.
    pub fn before(database: &Database, settings: &str) -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let program = (std::env::split_paths(&path).chain(["/usr/sbin".into()]))
            .map(|folder| folder.join("pgbouncer"))
            .find(|program| program.exists())
            .expect("PgBouncer is not installed; scripts/test installs it");
        let (folder, mut url) = (folder_for_server(), Url::parse(&database.url).unwrap());
        let (name, server_port, port) = (database.name(), url.port().unwrap(), free_port());
        let configuration = format!(
            "[databases]\n{name} = host=127.0.0.1 port={server_port}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_file = users.txt\n{settings}\n"
        );
        let users = format!("\"driftgate\" \"{PASSWORD}\"\n");
        std::fs::write(folder.path().join("pgbouncer.ini"), configuration).unwrap();
        std::fs::write(folder.path().join("users.txt"), users).unwrap();
        let mut command = server_command(program, &folder);
        let process = command.arg("pgbouncer.ini").stderr(Stdio::null()).spawn().unwrap();
        url.set_port(Some(port)).unwrap();
        let pooler = Self { url: url.into(), process, _folder: folder };
        eventually("PgBouncer starts", || {
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        pooler
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
