//! Certificates for one test, made by OpenSSL.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::text;

/// A folder with `NAME.crt` and `NAME.key` for the authorities `ours` and `other`. `ours` has signed
/// `server`, for `localhost`, and `client`, for the role `driftgate`.
pub struct Certificates(TempDir);

impl Certificates {
    pub fn new() -> Self {
        let certificates = Self(TempDir::new().unwrap());
        let configuration = "[req]\ndistinguished_name = name\n[name]\n\
            [authority]\nbasicConstraints = critical, CA:TRUE\n[leaf]\nsubjectAltName = DNS:localhost\n";
        std::fs::write(certificates.path("openssl.cnf"), configuration).unwrap();
        let request = "req -config openssl.cnf -newkey rsa:2048 -nodes -sha256";
        for name in ["ours", "other"] {
            certificates.openssl(&format!(
                "{request} -x509 -extensions authority -subj /CN={name} -keyout {name}.key -out {name}.crt"
            ));
        }
        for (name, subject) in [("server", "localhost"), ("client", "driftgate")] {
            certificates.openssl(&format!(
                "{request} -subj /CN={subject} -keyout {name}.key -out {name}.csr"
            ));
            certificates.openssl(&format!(
                "x509 -req -sha256 -in {name}.csr -CA ours.crt -CAkey ours.key -CAcreateserial \
                 -extfile openssl.cnf -extensions leaf -out {name}.crt"
            ));
        }
        certificates
    }

    pub fn path(&self, file: &str) -> String {
        self.0.path().join(file).display().to_string()
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    fn openssl(&self, words: &str) {
        let mut command = Command::new("openssl");
        let output = command.args(words.split_whitespace()).current_dir(&self.0).output();
        let output = output.expect("OpenSSL is not installed; scripts/test installs it");
        assert!(output.status.success(), "{}", text(&output.stderr));
    }
}

/// Serves a folder with the certificate `server`.
pub struct FilesOverTls {
    pub url: String,
    server: Child,
}

impl FilesOverTls {
    pub fn serve(folder: &Path, certificates: &Certificates) -> Self {
        let mut openssl = Command::new("openssl");
        openssl.args(["s_server", "-WWW", "-accept", "127.0.0.1:0"]).current_dir(folder);
        openssl.args([
            "-cert",
            &certificates.path("server.crt"),
            "-key",
            &certificates.path("server.key"),
        ]);
        let mut server = openssl.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.strip_prefix("ACCEPT 127.0.0.1:")?.to_owned()));
        Self { url: format!("https://localhost:{}", port.unwrap()), server }
    }
}

impl Drop for FilesOverTls {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
