//! The system's certificate authorities, which can be hidden from libraries and kept for HTTP.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use reqwest::Certificate;
use rustls_native_certs::load_certs_from_paths;

/// Where the TLS library looks for them.
const FILE: &str = "SSL_CERT_FILE";
const FOLDERS: &str = "SSL_CERT_DIR";
const EMPTY_FILE: &str = "/dev/null";
/// Where they were before they were hidden.
const HIDDEN: &str = "DRIFTGATE_HIDDEN_AUTHORITIES";

/// Only the environment can hide them, and the safe way to change that is to replace the process.
pub fn hide() -> Result<(), String> {
    if env::var_os(FILE).is_some_and(|file| file == EMPTY_FILE) && env::var_os(FOLDERS).is_none() {
        return Ok(());
    }
    let failed = |error: &dyn std::fmt::Display| {
        format!("cannot start over: {error}; set {FILE}={EMPTY_FILE} and unset {FOLDERS}")
    };
    let mut program = Command::new(env::current_exe().map_err(|error| failed(&error))?);
    program.args(env::args_os().skip(1)).env(FILE, EMPTY_FILE).env_remove(FOLDERS);
    program.env(HIDDEN, env::join_paths(places()).map_err(|error| failed(&error))?);
    Err(failed(&program.exec()))
}

/// The files and folders that the TLS library would read.
fn places() -> Vec<PathBuf> {
    let named: Vec<_> = [FILE, FOLDERS].into_iter().filter_map(env::var_os).collect();
    if named.is_empty() {
        let system = openssl_probe::probe();
        return system.cert_file.into_iter().chain(system.cert_dir).collect();
    }
    named.iter().flat_map(env::split_paths).collect()
}

/// Empty unless they are hidden.
pub(super) fn hidden() -> Vec<Certificate> {
    env::var_os(HIDDEN).iter().flat_map(env::split_paths).flat_map(|place| read(&place)).collect()
}

/// Those in a file or a folder that can be read.
pub(super) fn read(place: &Path) -> Vec<Certificate> {
    let found = match place.is_dir() {
        true => load_certs_from_paths(None, Some(place)),
        false => load_certs_from_paths(Some(place), None),
    };
    found.certs.iter().flat_map(|der| Certificate::from_der(der)).collect()
}
