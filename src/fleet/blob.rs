//! The bytes of one file of an upload or a disk. All the links to it share them.

use std::io::{self, Read};
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use crate::budget;
use crate::data::yaml;

/// A larger file is compared byte for byte, without being held in memory.
const MAX_TEXT_BYTES: usize = 16 << 20;

/// Gives a file's bytes from their start, each time it is called.
pub type Opener = Box<dyn Fn() -> io::Result<Box<dyn Read>> + Send + Sync>;

/// Equal for files that differ only in their encoding and their line endings.
pub(super) type Fingerprint = [u8; 32];

pub struct Blob {
    length: usize,
    /// None if the bytes were there from the start.
    open: Option<Opener>,
    bytes: OnceLock<io::Result<Vec<u8>>>,
    fingerprint: OnceLock<io::Result<Fingerprint>>,
}

impl Blob {
    pub fn in_memory(bytes: &[u8]) -> Self {
        budget::make_room(bytes.len());
        let (length, bytes) = (bytes.len(), Ok(bytes.to_vec()).into());
        Self { length, open: None, bytes, fingerprint: OnceLock::new() }
    }

    /// A file that is only kept in memory if a target needs it.
    pub fn on_demand(length: usize, open: Opener) -> Self {
        Self { length, open: Some(open), bytes: OnceLock::new(), fingerprint: OnceLock::new() }
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub(super) fn bytes(&self) -> Result<&[u8], &io::Error> {
        self.bytes.get_or_init(|| self.read_whole()).as_deref()
    }

    pub(super) fn fingerprint(&self) -> Result<&Fingerprint, &io::Error> {
        self.fingerprint.get_or_init(|| self.take_fingerprint()).as_ref()
    }

    fn reader(&self) -> io::Result<Box<dyn Read + '_>> {
        match (&self.open, self.bytes.get()) {
            (Some(open), _) => open(),
            (None, Some(Ok(bytes))) => Ok(Box::new(bytes.as_slice())),
            (None, _) => Ok(Box::new(io::empty())),
        }
    }

    fn read_whole(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.length)?;
        self.reader()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn take_fingerprint(&self) -> io::Result<Fingerprint> {
        if self.length <= MAX_TEXT_BYTES {
            budget::make_room(2 * self.length);
            let bytes = self.read_whole()?;
            return Ok(match yaml::decode(&bytes) {
                Ok(text) => fingerprint_of(&text),
                Err(_) => Sha256::digest(&bytes).into(),
            });
        }
        let (mut reader, mut digest, mut piece) =
            (self.reader()?, Sha256::new(), vec![0; 64 << 10]);
        loop {
            match reader.read(&mut piece)? {
                0 => return Ok(digest.finalize().into()),
                length => digest.update(&piece[..length]),
            }
        }
    }
}

pub(super) fn fingerprint_of(text: &str) -> Fingerprint {
    let mut digest = Sha256::new();
    for piece in text.trim_start_matches('\u{feff}').split_inclusive("\r\n") {
        match piece.strip_suffix("\r\n") {
            Some(line) => {
                digest.update(line);
                digest.update("\n");
            }
            None => digest.update(piece),
        }
    }
    digest.finalize().into()
}
