mod folders;
mod pages;
mod program;
mod recipes;
mod uploads;
mod validate;

use std::path::Path;
use std::process::Command;

use crate::harness::text;

/// Runs a shell script in a folder, and gives what it prints.
#[track_caller]
fn shell(folder: &Path, script: &str) -> String {
    let output = Command::new("bash")
        .args(["-euo", "pipefail", "-c", script])
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {}", text(&output.stderr));
    text(&output.stdout)
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}
