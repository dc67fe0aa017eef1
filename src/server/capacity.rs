//! Bounds on the bytes and the work in flight. Small requests have a share of their own of both,
//! so large ones cannot hold them up.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::problem::{self, Reply};
use crate::diagnostic::{Error, ErrorCode, Result};

const SMALL_REQUEST_BYTES: usize = 256 << 10;
/// What small requests may have in flight beyond the bound.
const SMALL_REQUESTS_RESERVE: usize = 16 << 20;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(20);
/// Readers of the feed that may wait at once.
const MAX_WAITING_READERS: usize = 1_000;

pub struct Capacity {
    bytes: Arc<Bytes>,
    small_workers: Arc<Semaphore>,
    large_workers: Arc<Semaphore>,
    pub waiting_readers: Semaphore,
}

struct Bytes {
    in_flight: AtomicUsize,
    bound: usize,
}

/// One request's bytes in flight, which are released when it is dropped.
pub struct Reservation {
    pool: Arc<Bytes>,
    held: usize,
    used: usize,
    limit: usize,
}

fn overloaded() -> Error {
    Error::new(ErrorCode::Overloaded, "the service has too much in flight; try again shortly")
}

impl Capacity {
    pub fn new(bound: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            bytes: Arc::new(Bytes { in_flight: 0.into(), bound }),
            small_workers: Arc::new(Semaphore::new(cores)),
            large_workers: Arc::new(Semaphore::new(cores)),
            waiting_readers: Semaphore::new(MAX_WAITING_READERS),
        }
    }

    pub fn bytes_in_flight(&self) -> usize {
        self.bytes.in_flight.load(Relaxed)
    }

    /// For a request that may come to `limit` bytes.
    pub fn reservation(&self, limit: usize) -> Reservation {
        Reservation { pool: self.bytes.clone(), held: 0, used: 0, limit }
    }

    /// Runs an engine off the async threads, when its turn comes.
    pub async fn work<T: Send + 'static>(
        &self,
        is_small: bool,
        job: impl FnOnce() -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let workers = if is_small { &self.small_workers } else { &self.large_workers };
        let turn = tokio::time::timeout(QUEUE_TIMEOUT, workers.clone().acquire_owned());
        let Ok(Ok(permit)) = turn.await else { return Err(overloaded().into()) };
        let done = tokio::task::spawn_blocking(move || {
            // The job holds the permit, since it runs on even if its client leaves.
            let _permit = permit;
            job()
        })
        .await;
        done.unwrap_or_else(|_| Err(problem::internal()))
    }
}

impl Reservation {
    pub fn is_small(&self) -> bool {
        self.held <= SMALL_REQUEST_BYTES
    }

    /// Makes sure of room for `total` bytes.
    pub fn expect(&mut self, total: usize) -> Result<()> {
        if total > self.limit {
            let message = format!(
                "the body is over the limit of {} bytes, counted after decompression (--max-body-bytes)",
                self.limit
            );
            return Err(Error::new(ErrorCode::BodyTooLarge, message));
        }
        let more = total.saturating_sub(self.held);
        let bound =
            self.pool.bound + if total <= SMALL_REQUEST_BYTES { SMALL_REQUESTS_RESERVE } else { 0 };
        let fits =
            |in_flight: usize| (more == 0 || in_flight + more <= bound).then_some(in_flight + more);
        self.pool.in_flight.fetch_update(Relaxed, Relaxed, fits).map_err(|_| overloaded())?;
        self.held += more;
        Ok(())
    }

    pub fn take(&mut self, bytes: usize) -> Result<()> {
        self.used += bytes;
        self.expect(self.used)
    }

    /// Stops counting bytes that are about to be replaced by what they decompress to.
    pub fn forget(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes);
    }

    pub fn release_unused(&mut self) {
        self.hold(self.used);
    }

    /// For bytes that exist already, such as an answer, and so are never refused.
    pub fn hold(&mut self, bytes: usize) {
        self.pool.in_flight.fetch_add(bytes, Relaxed);
        self.pool.in_flight.fetch_sub(std::mem::replace(&mut self.held, bytes), Relaxed);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.pool.in_flight.fetch_sub(self.held, Relaxed);
    }
}
