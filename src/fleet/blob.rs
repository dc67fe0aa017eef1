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
    origin: Origin,
    fingerprint: OnceLock<io::Result<Fingerprint>>,
}

enum Origin {
    Memory(Vec<u8>),
    Disk { open: Opener, kept: OnceLock<io::Result<Vec<u8>>> },
}

impl Blob {
    pub fn in_memory(bytes: &[u8]) -> Self {
        budget::make_room(bytes.len());
        let origin = Origin::Memory(bytes.to_vec());
        Self { length: bytes.len(), origin, fingerprint: OnceLock::new() }
    }

    /// A file that is only kept in memory if a target needs it.
    pub fn on_demand(length: usize, open: Opener) -> Self {
        let origin = Origin::Disk { open, kept: OnceLock::new() };
        Self { length, origin, fingerprint: OnceLock::new() }
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub(super) fn bytes(&self) -> Result<&[u8], &io::Error> {
        match &self.origin {
            Origin::Memory(bytes) => Ok(bytes),
            Origin::Disk { open, kept } => kept.get_or_init(|| self.read_whole(open)).as_deref(),
        }
    }

    pub(super) fn fingerprint(&self) -> Result<&Fingerprint, &io::Error> {
        self.fingerprint.get_or_init(|| self.take_fingerprint()).as_ref()
    }

    fn read_whole(&self, open: &Opener) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.length)?;
        open()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn take_fingerprint(&self) -> io::Result<Fingerprint> {
        let may_be_text = self.length <= MAX_TEXT_BYTES;
        match &self.origin {
            Origin::Memory(bytes) if may_be_text => Ok(fingerprint_as_text(bytes)),
            Origin::Memory(bytes) => Ok(Sha256::digest(bytes).into()),
            Origin::Disk { open, .. } if may_be_text => {
                Ok(fingerprint_as_text(&self.read_whole(open)?))
            }
            Origin::Disk { open, .. } => fingerprint_in_pieces(open()?),
        }
    }
}

fn fingerprint_as_text(bytes: &[u8]) -> Fingerprint {
    budget::check();
    match yaml::decode(bytes) {
        Ok(text) => fingerprint_of(&text),
        Err(_) => Sha256::digest(bytes).into(),
    }
}

fn fingerprint_in_pieces(mut reader: impl Read) -> io::Result<Fingerprint> {
    let (mut digest, mut piece) = (Sha256::new(), vec![0; 64 << 10]);
    loop {
        match reader.read(&mut piece)? {
            0 => return Ok(digest.finalize().into()),
            length => digest.update(&piece[..length]),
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
