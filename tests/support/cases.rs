//! Reads `tests/cases`: one case a line, in files that may be gzipped.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::project;

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub route: String,
    pub request: Value,
    pub expect: Value,
}

pub fn all() -> Vec<Case> {
    let folder = std::fs::read_dir(project("tests/cases")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        cases
            .extend(text_of(&file).lines().map(|line| serde_json::from_str::<Case>(line).unwrap()));
    }
    assert!(cases.len() > 1_000, "only {} cases were found", cases.len());
    cases
}

fn text_of(file: &Path) -> String {
    if file.extension().is_none_or(|extension| extension != "gz") {
        return std::fs::read_to_string(file).unwrap();
    }
    let mut text = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(file).unwrap())
        .read_to_string(&mut text)
        .unwrap();
    text
}
