//! One side of a plan from the disk: a folder, a file, an archive or standard input.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs::{File, Permissions};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::api::archive;
use crate::diagnostic::limits::Tally;
use crate::fleet::{Blob, Content, Source, is_clutter, name_from_bytes};

/// What an archive may decompress to. A folder is the user's own, and has no such limit.
const MAX_INFLATED_BYTES: usize = 1 << 30;
/// Not any extension will do, since a folder may well be called `eu.example.com`.
const FILE_EXTENSIONS: [&str; 9] =
    ["adoc", "json", "md", "png", "rst", "svg", "txt", "yaml", "yml"];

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
    if !is_standard_input(path) && path.is_dir() {
        return list_folder(path).map(Source::Files);
    }
    let label =
        if is_standard_input(path) { "standard input".into() } else { path.to_string_lossy() };
    let inflated = Tally::new("bytes after decompression", MAX_INFLATED_BYTES);
    let bytes = read_file(path)?;
    Ok(archive::read_side(side, Some(&label), &bytes, &mut |bytes| inflated.add(bytes))?)
}

/// No file is read yet: most repositories hold much that is no manifest.
fn list_folder(folder: &Path) -> Result<BTreeMap<String, Content>, Box<dyn Error>> {
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    let entries = entries.filter_entry(|entry| {
        entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy())
    });
    let mut files = BTreeMap::new();
    // By device and inode, so that a file with many links is read once.
    let mut known: HashMap<(u64, u64), Content> = HashMap::new();
    for entry in entries {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) => unreachable_file(&error, folder)?.to_owned(),
        };
        let name = name_from_bytes(path.strip_prefix(folder)?.as_os_str().as_encoded_bytes());
        let content = match path.metadata() {
            Ok(about) => {
                let length = usize::try_from(about.len())?;
                known
                    .entry((about.dev(), about.ino()))
                    .or_insert_with(|| unread(path, length))
                    .clone()
            }
            Err(_) => unread(path, 0),
        };
        files.insert(name, content);
    }
    Ok(files)
}

fn unread(path: PathBuf, length: usize) -> Content {
    Blob::on_demand(length, Box::new(move || Ok(Box::new(File::open(&path)?)))).into()
}

/// A link that leads nowhere is a file that cannot be read, which only matters if a target needs it.
/// Unless its name is like a file's, it may stand for a folder of manifests, and so stops the plan.
fn unreachable_file<'a>(error: &'a walkdir::Error, folder: &'a Path) -> Result<&'a Path, String> {
    let path = error.path().unwrap_or(folder);
    let is_dangling = path.is_symlink() && !path.exists();
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let is_named_like_file = FILE_EXTENSIONS.contains(&extension.to_lowercase().as_str());
    let is_clutter = path.file_name().is_some_and(|name| is_clutter(&name.to_string_lossy()));
    if is_dangling && (is_named_like_file || is_clutter) {
        return Ok(path);
    }
    let cause = match error.io_error() {
        _ if is_dangling => "the link leads to nothing".into(),
        Some(cause) => cause.to_string(),
        None => "the link leads in a circle".into(),
    };
    Err(format!("cannot read {}: {cause}", path.display()))
}

/// Manifests may hold Secrets, and other users can list the temporary folder.
pub fn private_folder() -> Result<TempDir, String> {
    let mut builder = tempfile::Builder::new();
    let made = builder.prefix("driftgate-").permissions(Permissions::from_mode(0o700)).tempdir();
    made.map_err(|error| format!("cannot make a temporary folder: {error}"))
}
