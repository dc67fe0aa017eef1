//! Locks that outlive a request which is stopped, or fails, while it holds one.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub trait Locking<T> {
    /// Stopping a request unwinds, which poisons its locks. What they guard is whole at such points.
    fn locked(&self) -> MutexGuard<'_, T>;
}

impl<T> Locking<T> for Mutex<T> {
    fn locked(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
