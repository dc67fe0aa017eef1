//! Names an archive that stands where text was expected.

const GZIP: &str = "a gzip archive";
const MAGIC_NUMBERS: [(&[u8], &str); 9] = [
    (b"\xfd7zXZ\0", "an xz archive"),
    (b"\x28\xb5\x2f\xfd", "a zstd archive"),
    // pzstd begins with a frame that readers skip.
    (b"\x50\x2a\x4d\x18", "a zstd archive"),
    (b"BZh", "a bzip2 archive"),
    (b"\x04\x22\x4d\x18", "an lz4 archive"),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (b"Rar!\x1a\x07", "a RAR archive"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\x1f\x8b", GZIP),
];

pub fn is_tar(bytes: &[u8]) -> bool {
    bytes.get(257..262) == Some(b"ustar")
}

/// With its article. Text can begin as some of these do, so ask only once reading has failed.
pub fn format_of(bytes: &[u8]) -> Option<&'static str> {
    let known = MAGIC_NUMBERS.iter().find(|(magic, _)| bytes.starts_with(magic));
    known.map(|(_, name)| *name).or(is_tar(bytes).then_some("a tar archive"))
}

/// Why these bytes are refused, if they are an archive.
pub fn refusal(bytes: &[u8]) -> Option<String> {
    let format = format_of(bytes)?;
    let remedy = if is_tar(bytes) || format == GZIP {
        "unpack it, or send it as a whole side: curl's -F desired=@FILE, or an argument of `driftgate plan`"
    } else {
        "unpack it, or pack a whole side as tar or tar.gz, the only archives that are read"
    };
    Some(format!("this is {format}, not YAML or JSON; {remedy}"))
}
