//! One side of a plan from the disk: a folder, a file, an archive or standard input.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use crate::api::archive;
use crate::fleet::{Content, Source, is_clutter};

/// What an archive may decompress to. A folder is the user's own, and has no such limit.
const MAX_INFLATED_BYTES: usize = 1 << 30;

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = if is_standard_input(path) {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    read.map_err(|error| format!("cannot read {}: {error}", path.display()))
}

pub fn read_side(side: &str, path: &Path) -> Result<Source, Box<dyn Error>> {
    if is_standard_input(path) || !path.is_dir() {
        let label =
            if is_standard_input(path) { "standard input".into() } else { path.to_string_lossy() };
        let inflated =
            crate::diagnostic::limits::Tally::new("bytes after decompression", MAX_INFLATED_BYTES);
        return Ok(archive::read_side(side, Some(&label), &read_file(path)?, &mut |bytes| {
            inflated.add(bytes)
        })?);
    }
    let mut files = BTreeMap::new();
    let entries = WalkDir::new(path).follow_links(true).into_iter();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy())
    }) {
        let entry = entry.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(path)?.to_string_lossy().into_owned();
            files.insert(name, Content::Bytes(read_file(entry.path())?.into()));
        }
    }
    Ok(Source::Files(files))
}
