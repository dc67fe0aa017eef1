//! Tokens, and a service that asks for them.

use tempfile::NamedTempFile;

use super::{Service, driftgate, text};

/// The token's header value, and its entry for the file.
pub fn token(name: &str, tenant: &str, scopes: &str) -> (String, String) {
    let output = driftgate()
        .args(["token", "--name", name, "--tenant", tenant, "--scopes", scopes])
        .output()
        .unwrap();
    (format!("Bearer {}", text(&output.stderr).lines().last().unwrap()), text(&output.stdout))
}

pub fn guarded(
    database: &str,
    tokens: &[&(String, String)],
    flags: &[&str],
) -> (Service, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, tokens.iter().map(|(_, entry)| &**entry).collect::<String>()).unwrap();
    (
        Service::on(database, &[&["--tokens-file", file.path().to_str().unwrap()], flags].concat()),
        file,
    )
}
