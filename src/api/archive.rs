//! An uploaded side: a tar archive, gzipped or not, or one manifest file. All in memory.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use tar::{Archive, EntryType};

use crate::budget::{self, Text};
use crate::data::packed;
use crate::diagnostic::limits::{self, MAX_FILE_NAME_BYTES, MAX_FILES};
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::fleet::{Blob, Content, Source, clean_name, is_clutter, name_from_bytes};

const BLOCK: usize = 512;
/// As many as Linux follows for one path.
const MAX_LINK_HOPS: usize = 40;

/// Asked before more bytes are taken into memory.
pub type Grant<'a> = dyn FnMut(usize) -> Result<()> + 'a;

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// A gzip stream ends with the length of its text, which nothing has checked yet.
pub fn stated_length(gzip: &[u8]) -> usize {
    gzip.last_chunk().map_or(0, |end| u32::from_le_bytes(*end) as usize)
}

pub fn gunzip(bytes: &[u8], grant: &mut Grant) -> Result<Vec<u8>> {
    let length = stated_length(bytes);
    budget::expect_text(Text { distinct: length, with_repeats: length });
    let (mut decoder, mut inflated, mut chunk) =
        (MultiGzDecoder::new(bytes), Vec::new(), vec![0; 64 << 10]);
    loop {
        match decoder.read(&mut chunk) {
            Ok(0) => return Ok(inflated),
            Ok(length) => {
                grant(length)?;
                budget::check();
                budget::make_room_in(&inflated, length);
                inflated.extend_from_slice(&chunk[..length]);
            }
            Err(error) => {
                let message = match packed::format_of(bytes) {
                    Some(format) if !is_gzip(bytes) => {
                        format!("this is {format}, not the gzip data that it is sent as")
                    }
                    _ => format!("the gzip data is broken: {error}"),
                };
                return Err(Error::new(ErrorCode::BadGzip, message));
            }
        }
    }
}

/// `label` names the upload in errors.
pub fn read_side(
    side: &str,
    label: Option<&str>,
    bytes: &[u8],
    grant: &mut Grant,
) -> Result<Source> {
    let place = || Place { file: label.map(String::from), ..Place::pointer(format!("/{side}")) };
    let inflated = is_gzip(bytes)
        .then(|| gunzip(bytes, grant))
        .transpose()
        .map_err(|error| error.at(place()))?;
    let bytes = inflated.as_deref().unwrap_or(bytes);
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(bad_archive("this is a zip file; send a tar archive".into()).at(place()));
    }
    if packed::is_tar(bytes) || bytes.starts_with(&[0; BLOCK]) {
        let files = read_tar(bytes).and_then(follow_links).map_err(|error| error.at(place()))?;
        return Ok(Source::Files(files));
    }
    Ok(Source::Manifests { content: Blob::in_memory(bytes).into(), label: label.map(String::from) })
}

fn bad_archive(message: String) -> Error {
    Error::new(ErrorCode::BadArchive, message)
}

enum Entry {
    File(Content),
    /// Where it leads, from the archive's root.
    Link(String),
    Folder,
}

fn leaves(name: &str) -> bool {
    name == ".." || name.starts_with("../")
}

fn read_tar(bytes: &[u8]) -> Result<BTreeMap<String, Entry>> {
    // The reader's own messages quote the archive's bytes.
    let broken = |_| bad_archive("the tar archive is damaged or cut short".into());
    let (mut entries, mut end) = (BTreeMap::new(), 0);
    let mut spellings = BTreeMap::new();
    for entry in Archive::new(bytes).entries().map_err(broken)? {
        let entry = entry.map_err(broken)?;
        let (path, target) = (entry.path_bytes(), entry.link_name_bytes().unwrap_or_default());
        limits::check(path.len().max(target.len()), "bytes in a file's name", MAX_FILE_NAME_BYTES)?;
        let (name, target) = (clean_name(&name_from_bytes(&path)), name_from_bytes(&target));
        let has_backslash = path.contains(&b'\\');
        budget::make_room(0);
        limits::check(entries.len(), "files on one side", MAX_FILES)?;
        let start = usize::try_from(entry.raw_file_position()).unwrap_or(usize::MAX);
        end = start.saturating_add(usize::try_from(entry.size()).unwrap_or(usize::MAX));
        let entry = match entry.header().entry_type() {
            _ if is_clutter(&name) => continue,
            _ if leaves(&name) => {
                return Err(bad_archive(format!("{name} lies outside the archive")));
            }
            EntryType::Regular | EntryType::Continuous => {
                Entry::File(Blob::in_memory(bytes.get(start..end).unwrap_or_default()).into())
            }
            EntryType::Symlink if target.starts_with('/') => Entry::Link("..".into()),
            EntryType::Symlink => Entry::Link(clean_name(&format!("{name}/../{target}"))),
            EntryType::Link => Entry::Link(clean_name(&target)),
            EntryType::Directory => Entry::Folder,
            EntryType::GNUSparse => {
                return Err(bad_archive(format!("{name} is sparse; pack it without --sparse")));
            }
            _ => continue,
        };
        // A later entry replaces one of its name, but `a\b` and `a/b` are two files to tar.
        if spellings.insert(name.clone(), has_backslash) == Some(!has_backslash) {
            return Err(bad_archive(format!("two different files are both {name:?}")));
        }
        entries.insert(name, entry);
    }
    // An archive cut between two files would otherwise read as a plan to delete the rest.
    let rest =
        end.checked_next_multiple_of(BLOCK).and_then(|end| bytes.get(end..)).unwrap_or_default();
    if rest.len() < BLOCK || rest.iter().any(|&byte| byte != 0) {
        return Err(bad_archive("the tar archive is cut short, or has more after its end".into()));
    }
    Ok(entries)
}

/// An entry under a name that it has, or that links give it.
struct Reached<'a> {
    name: String,
    entry: &'a Entry,
    /// The links on the way to it.
    hops: usize,
}

/// The files under their own names, and under every name that links give them.
fn follow_links(entries: BTreeMap<String, Entry>) -> Result<BTreeMap<String, Content>> {
    let mut files = BTreeMap::new();
    let mut pending: Vec<Reached> = entries
        .iter()
        .map(|(name, entry)| Reached { name: name.clone(), entry, hops: 0 })
        .collect();
    let mut names = pending.len();
    while let Some(reached) = pending.pop() {
        budget::check();
        match reached.entry {
            Entry::Folder => {}
            Entry::File(content) => {
                files.insert(reached.name, content.clone());
            }
            Entry::Link(target) => {
                let behind = behind_link(&reached, target, &entries)?;
                names += behind.len();
                limits::check(names, "files on one side", MAX_FILES)?;
                pending.extend(behind);
            }
        }
    }
    Ok(files)
}

/// What a link leads to: one entry, and if that is a folder, all that is in it.
fn behind_link<'a>(
    link: &Reached,
    target: &str,
    entries: &'a BTreeMap<String, Entry>,
) -> Result<Vec<Reached<'a>>> {
    let refusal = |why: &str| bad_archive(format!("the link {} {why}", link.name));
    let may_go_on = link.hops < MAX_LINK_HOPS && link.name.len() < MAX_FILE_NAME_BYTES;
    let target = match resolve(target, entries) {
        Some(target) if may_go_on => target,
        _ => return Err(refusal("leads in a circle")),
    };
    if leaves(&target) {
        return Err(refusal("leaves the archive; pack what it leads to, as `tar -h` does"));
    }
    let hops = link.hops + 1;
    let mut behind = Vec::new();
    if let Some(entry) = entries.get(&target) {
        behind.push(Reached { name: link.name.clone(), entry, hops });
    }
    let folder = if target.is_empty() { String::new() } else { format!("{target}/") };
    for (name, entry) in entries.range(folder.clone()..) {
        let Some(inner) = name.strip_prefix(&folder) else { break };
        budget::make_room(0);
        behind.push(Reached { name: format!("{}/{inner}", link.name), entry, hops });
    }
    if behind.is_empty() {
        return Err(refusal("leads to nothing in the archive"));
    }
    Ok(behind)
}

/// The path with no link left on its way. None if that never ends.
fn resolve(path: &str, entries: &BTreeMap<String, Entry>) -> Option<String> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINK_HOPS {
        match through_first_link(&path, entries) {
            Some(further) => path = further,
            None => return Some(path),
        }
    }
    None
}

/// The path with its first link replaced by that link's target. None if it has no link.
fn through_first_link(path: &str, entries: &BTreeMap<String, Entry>) -> Option<String> {
    let segment_ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
    for end in segment_ends {
        let (start, rest) = path.split_at(end);
        if let Some(Entry::Link(target)) = entries.get(start) {
            return Some(clean_name(&format!("{target}{rest}")));
        }
    }
    None
}
