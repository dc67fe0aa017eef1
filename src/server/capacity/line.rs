//! How long one tenant's requests wait for the same thing before they are refused.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::{Mutex, MutexGuard};
use tokio::time::timeout;

use super::pool::{Claim, Hold};
use super::{Limits, overloaded};
use crate::diagnostic::Result;

/// How often those behind the head look at whom it is waiting for.
const TICK: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Line {
    head: Mutex<()>,
    waiting: AtomicUsize,
    /// It is 1 while the head has its own tenant's part, and waits for other tenants.
    held_up: AtomicUsize,
}

/// Adds one to a count until it is dropped.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn among(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Relaxed);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Line {
    pub fn waiting(&self) -> usize {
        self.waiting.load(Relaxed)
    }

    /// The head gets its time anew, or in a long line only small wants would ever be met. It is not
    /// refused for what other tenants hold, since their slowest client is dropped sooner.
    pub async fn wait<'a, T>(
        &self,
        Limits { queue_timeout, client_timeout, .. }: Limits,
        own_part: impl Future<Output = (Claim<'a>, T)>,
    ) -> Result<(Hold, T)> {
        let _waiting = Counted::among(&self.waiting);
        let _head = self.reach_head(queue_timeout).await?;
        let (claim, more) = timeout(queue_timeout, own_part).await.map_err(|_| overloaded())?;
        let _held_up = Counted::among(&self.held_up);
        let hold = timeout(queue_timeout + client_timeout, claim.collect()).await;
        Ok((hold.map_err(|_| overloaded())?, more))
    }

    /// The clock stands still while other tenants hold the line up.
    async fn reach_head(&self, mut patience: Duration) -> Result<MutexGuard<'_, ()>> {
        let mut arrival = pin!(self.head.lock());
        loop {
            if let Ok(head) = timeout(TICK.min(patience), &mut arrival).await {
                return Ok(head);
            }
            if self.held_up.load(Relaxed) == 0 {
                patience = patience.saturating_sub(TICK);
            }
            if patience.is_zero() {
                return Err(overloaded());
            }
        }
    }
}
