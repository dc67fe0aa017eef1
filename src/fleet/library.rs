//! Parses each distinct file and document once, when a target first needs it, and lets it go after the
//! last.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::content::Held;
use super::files::FileId;
use super::{BySide, Files, Side, Target};
use crate::budget;
use crate::data::value::size;
use crate::data::yaml::Repeats;
use crate::diagnostic::limits::{MAX_TARGET_OBJECTS, MAX_VALUES, Tally};
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::kube::{Object, Original};
use crate::locking::Locking;
use crate::snapshot::{Head, Snapshot};

/// The objects of one file, or of one reading of a snapshot.
pub struct Parsed {
    pub file: Option<FileId>,
    pub read: Arc<Read>,
}

pub struct Read {
    pub objects: Vec<Object>,
    /// If they are a snapshot's.
    pub head: Option<Head>,
}

impl Read {
    /// For a content that is used more than once.
    fn note_originals(&mut self, content: usize) {
        for (position, object) in self.objects.iter_mut().enumerate() {
            object.original.get_or_insert(Original::InFile { content, position });
        }
    }
}

impl From<Snapshot> for Read {
    fn from(snapshot: Snapshot) -> Self {
        Self { objects: snapshot.objects, head: Some(snapshot.head) }
    }
}

/// What all the files with one content share, on any side.
struct Shared {
    /// Tells this content from the others.
    number: usize,
    /// Held only between the first use and the last.
    objects: Option<Arc<Read>>,
    uses_left: usize,
}

pub struct Library<'a> {
    sides: &'a BySide<Files>,
    shared: BySide<HashMap<FileId, Arc<Mutex<Shared>>>>,
    repeats: Repeats<'a>,
    objects: Tally,
}

impl<'a> Library<'a> {
    /// Reads the files that some target has, and no other.
    pub fn new(sides: &'a BySide<Files>, targets: &[Target]) -> Result<Self> {
        let mut by_content: HashMap<Held, Arc<Mutex<Shared>>> = HashMap::default();
        let mut shared = BySide::<HashMap<FileId, Arc<Mutex<Shared>>>>::default();
        let mut manifests = Vec::new();
        for target in targets {
            for side in Side::ALL {
                for &file in &target.sides[side].files {
                    let known = match shared[side].entry(file) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(unknown) => {
                            budget::check();
                            let held = sides[side][file].content.held();
                            let held = held.map_err(|error| error.at(sides[side].origin(file)))?;
                            let number = by_content.len();
                            let content = by_content.entry(held).or_insert_with_key(|held| {
                                // No two clusters give an object in the same words.
                                manifests.extend(held.as_str().filter(|_| side != Side::Live));
                                Mutex::new(Shared { number, objects: None, uses_left: 0 }).into()
                            });
                            unknown.insert(content.clone())
                        }
                    };
                    known.locked().uses_left += 1;
                }
            }
        }
        let objects = Tally::new("objects summed over the targets", MAX_TARGET_OBJECTS);
        Ok(Self { sides, shared, repeats: Repeats::among(manifests.into_iter()), objects })
    }

    /// Call it once for each target.
    pub fn objects_of(&self, target: &Target, threads: usize) -> Result<BySide<Vec<Parsed>>> {
        Ok(BySide {
            running: self.read_side(target, Side::Running, threads)?,
            desired: self.read_side(target, Side::Desired, threads)?,
            live: self.read_side(target, Side::Live, threads)?,
        })
    }

    fn read_side(&self, target: &Target, side: Side, threads: usize) -> Result<Vec<Parsed>> {
        let selected = &target.sides[side].files;
        let bytes: usize =
            selected.iter().map(|&file| self.sides[side][file].content.weight()).sum();
        // Less text than this cannot reach the limit, so its values need no counting.
        let may_reach_limit = bytes >= MAX_VALUES / 8;
        let values = Tally::new("values on one side of one target", 2 * MAX_VALUES);
        budget::try_map_on_threads(selected, threads, |&file| {
            let read = self.take(side, file)?;
            let objects = &read.objects;
            if read.head.is_some() && selected.len() > 1 {
                let message = format!(
                    "this snapshot says all that its cluster holds, but target {} has other live files too",
                    target.name
                );
                let place = self.sides[side].origin(file);
                return Err(Error::new(ErrorCode::InvalidRequest, message).at(place));
            }
            self.objects.add(objects.len())?;
            if may_reach_limit {
                values.add(objects.iter().map(|object| size(&object.value)).sum())?;
            }
            Ok(Parsed { file: Some(file), read })
        })
    }

    fn take(&self, side: Side, file: FileId) -> Result<Arc<Read>> {
        let mut shared = self.shared[side][&file].locked();
        let objects = match shared.objects.take() {
            Some(objects) => objects,
            None => {
                let mut read = self.parse(side, file)?;
                if shared.uses_left > 1 {
                    read.note_originals(shared.number);
                }
                Arc::new(read)
            }
        };
        shared.uses_left -= 1;
        if shared.uses_left > 0 {
            shared.objects = Some(objects.clone());
        }
        Ok(objects)
    }

    /// Other files share these objects, so their places must not name this one. An error should,
    /// so a file that fails is parsed again under its name.
    fn parse(&self, side: Side, file: FileId) -> Result<Read> {
        let files = &self.sides[side];
        let content = &files[file].content;
        let objects = match content.objects(&Place::default(), &self.repeats) {
            Ok(objects) => objects,
            Err(_)
                if side == Side::Live
                    && let Some(snapshot) = content.snapshot(&files.origin(file))? =>
            {
                return Ok(snapshot.into());
            }
            Err(_) => content.objects(&files.origin(file), &Repeats::default())?,
        };
        Ok(Read { objects, head: None })
    }
}
