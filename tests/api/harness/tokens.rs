//! Tokens, and a service that asks for them.

use tempfile::NamedTempFile;

use super::{Service, driftgate, text};

/// The token's header value, and its entry for the file.
pub fn token(name: &str, tenant: &str, scopes: &str) -> (String, String) {
    token_with(&["--name", name, "--tenant", tenant, "--scopes", scopes])
}

/// The same, for some clusters only.
pub fn token_for(clusters: &str, name: &str, tenant: &str, scopes: &str) -> (String, String) {
    token_with(&["--clusters", clusters, "--name", name, "--tenant", tenant, "--scopes", scopes])
}

fn token_with(flags: &[&str]) -> (String, String) {
    let output = driftgate().arg("token").args(flags).output().unwrap();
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
