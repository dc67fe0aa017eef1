//! Starts the service, and calls it.

pub mod certificates;
pub mod database;
pub mod mock;
pub mod pgbouncer;
pub mod postgres;
pub mod tokens;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;
use ureq::http::Request;

use crate::support::Answer;

/// The program, without the settings of whoever runs the tests.
pub fn driftgate() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_driftgate"));
    command.env_clear();
    command
}

/// Runs a shell script in a folder, and gives what it prints.
#[track_caller]
pub fn shell(folder: &Path, script: &str) -> String {
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", script]).current_dir(folder);
    // Whoever runs the tests may sign their commits, or have no name set.
    bash.env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let output = bash.output().unwrap();
    assert!(output.status.success(), "{script}: {}", text(&output.stderr));
    text(&output.stdout)
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn gauge(service: &Service, name: &str) -> usize {
    let metrics = service.get("/metrics").text;
    let value = metrics.lines().find_map(|line| line.strip_prefix(&format!("driftgate_{name} ")));
    value.unwrap().parse().unwrap()
}

/// Waits for something that must happen. The bound only ends a test that would hang.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(90), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process.cast_signed()).unwrap(), signal).ok();
}

pub struct Service {
    pub url: String,
    process: Child,
    log: NamedTempFile,
    agent: ureq::Agent,
}

impl Service {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        Self::on("sqlite::memory:", flags)
    }

    pub fn on(database: &str, flags: &[&str]) -> Self {
        Self::launch(driftgate().args(["serve", "--database-url", database]).args(flags)).unwrap()
    }

    /// Does not wait for it to listen. The command has to name this address.
    pub fn spawn_at(command: &mut Command, address: &str) -> Self {
        let log = NamedTempFile::new().unwrap();
        let process = command.stderr(log.reopen().unwrap()).spawn().unwrap();
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let agent = config
            .allow_non_standard_methods(true)
            .timeout_global(Some(Duration::from_secs(300)))
            .build()
            .into();
        Self { url: format!("http://{address}"), process, log, agent }
    }

    /// The error is the log of a service that would not start.
    pub fn launch(command: &mut Command) -> Result<Self, String> {
        let is_json = command.get_args().any(|argument| argument == "--log-format=json");
        let any_port = "127.0.0.1:0";
        command.env("DRIFTGATE_LISTEN", any_port).stdout(Stdio::piped());
        let mut service = Self::spawn_at(command, any_port);
        let mut banner = String::new();
        if is_json {
            eventually("the service logs its address", || service.log().contains("/docs"));
            banner = service.log();
        } else {
            BufReader::new(service.process.stdout.take().unwrap()).read_line(&mut banner).unwrap();
        }
        let Some((_, address)) =
            banner.split_once("/docs").and_then(|(before, _)| before.rsplit_once("http://"))
        else {
            assert_eq!(service.process.wait().unwrap().code(), Some(2));
            return Err(service.log());
        };
        service.url = format!("http://{address}");
        Ok(service)
    }

    pub fn log(&self) -> String {
        text(&std::fs::read(self.log.path()).unwrap())
    }

    pub fn signal(&self, which: Signal) {
        signal(self.process.id(), which);
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    pub fn connect(&self) -> std::net::TcpStream {
        std::net::TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }

    pub fn try_send(
        &self,
        method: &str,
        route: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{route}", self.url));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = self.agent.run(request.body(body)?)?;
        let text = text(&response.body_mut().with_config().limit(u64::MAX).read_to_vec()?);
        let headers = Some(response.headers().clone());
        Ok(Answer { headers, ..Answer::new(response.status().as_u16(), text) })
    }

    pub fn send(&self, method: &str, route: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        self.try_send(method, route, headers, body).unwrap()
    }

    pub fn get(&self, route: &str) -> Answer {
        self.send("GET", route, &[], b"")
    }

    /// Takes JSON values and YAML text alike.
    pub fn post(&self, route: &str, body: impl ToString) -> Answer {
        self.send("POST", route, &[], body.to_string().as_bytes())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        if !std::thread::panicking() {
            assert!(!self.log().contains("panicked"), "{}", self.log());
        }
    }
}
