//! The memory of the request that an operation serves.
//!
//! A small request can meet a large stored text. So each statement is told how much it may load, and
//! gives only the size of a text that is larger. The request then begins again with more memory.

use super::StoreResult;
use crate::budget::{self, Stopped};

/// Besides the store's own copy of a text, the driver has some in its buffers, rows and arguments.
pub(super) const COPIES_IN_DRIVER: usize = 3;

pub trait Room: Sync {
    /// The memory that the request has been given and does not use.
    fn spare_bytes(&self) -> usize;
    /// Ends this attempt at the request. The next one will have this much to spare.
    fn outgrow(&self, bytes: usize) -> Stopped;
    /// Runs `work` under the request's budget, with `bytes` more counted as held.
    fn work<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> Result<T, Stopped>;
    /// After this, an answer of that size cannot lead to another attempt.
    fn reserve_answer(&self, bytes: usize) -> Result<(), Stopped>;
}

/// How much stored text one statement may load.
pub(super) struct Allowance<'a, R> {
    pub room: &'a R,
    pub bytes: i64,
}

impl<'a, R: Room> Allowance<'a, R> {
    pub fn of(room: &'a R) -> Self {
        let bytes = room.spare_bytes() / (1 + COPIES_IN_DRIVER);
        Self { room, bytes: bytes.try_into().unwrap_or(i64::MAX) }
    }

    /// Reads the statement's rows, unless their text was too large to come with them.
    pub fn read<T>(
        &self,
        stored_bytes: i64,
        read: impl FnOnce() -> StoreResult<T>,
    ) -> StoreResult<T> {
        let bytes = self.admit(stored_bytes)?;
        self.room.work(COPIES_IN_DRIVER * bytes, read)?
    }

    /// Ends this attempt at the request if the text is too large for it.
    pub fn admit(&self, stored_bytes: i64) -> StoreResult<usize> {
        let bytes = usize::try_from(stored_bytes).unwrap_or(0);
        if stored_bytes > self.bytes {
            return Err(self.room.outgrow((1 + COPIES_IN_DRIVER) * bytes).into());
        }
        Ok(bytes)
    }
}

/// For text that is about to be sent to the database.
pub(super) fn make_room_to_write(bytes: usize) {
    budget::make_room(COPIES_IN_DRIVER * bytes);
}
