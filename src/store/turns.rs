//! Who may ask the pool for a connection next.
//!
//! The pool serves in order of arrival, so a flood in its queue would keep everyone waiting.
//! Callers queue here first, each among their own kind, where waiting holds no connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::history::WatchName;
use crate::locking::Locking;

/// On whose behalf an operation runs.
#[derive(Clone, Copy)]
pub(super) enum Caller<'a> {
    Tenant(&'a str),
    /// A tenant that needs a watch's row lock.
    Writer(&'a str, &'a WatchName),
    /// A tenant that replaces or deletes a snapshot, which can take long.
    Pusher(&'a str),
    /// `/readyz` and `/metrics`, which anyone may call.
    Probe,
    /// Pruning, and removing what deleted watches left.
    Upkeep,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Queue {
    Tenant(String),
    Watch { tenant: String, name: String },
    Pushes(String),
    AllPushes,
    Probe,
    Upkeep,
}

pub(super) struct Turns {
    /// The most connections that one tenant may hold or ask for.
    tenant_share: usize,
    /// The same for the pushes of all tenants.
    push_share: usize,
    /// Only the queues that somebody is in.
    queues: Mutex<HashMap<Queue, Line>>,
}

struct Line {
    turns: Arc<Semaphore>,
    members: usize,
}

/// A place in a queue, which is given up when it is dropped.
pub(super) struct Turn<'a> {
    turns: &'a Turns,
    queue: Queue,
    permit: Option<OwnedSemaphorePermit>,
}

impl Turns {
    pub fn new(connections: u32) -> Self {
        let left_to_others = (connections / 4).max(1);
        let tenant_share = connections.saturating_sub(left_to_others).max(1) as usize;
        Self {
            tenant_share,
            push_share: (connections as usize / 2).max(1),
            queues: Mutex::default(),
        }
    }

    /// Waits until the caller's watch, if it has one, has less than half of the tenant's share. A
    /// locked watch then leaves the rest free, and a busy one still has several round trips under way.
    /// All of a tenant's pushes count as one watch, so that they leave room for its plans.
    pub async fn at_row(&self, caller: Caller<'_>) -> Option<Turn<'_>> {
        let queue = match caller {
            Caller::Writer(tenant, name) => {
                Queue::Watch { tenant: tenant.into(), name: name.as_str().into() }
            }
            Caller::Pusher(tenant) => Queue::Pushes(tenant.into()),
            _ => return None,
        };
        Some(self.wait(queue, (self.tenant_share / 2).max(1)).await)
    }

    /// A push keeps its connection for long, so several tenants' pushes must not have them all.
    pub async fn among_pushes(&self, caller: Caller<'_>) -> Option<Turn<'_>> {
        let Caller::Pusher(_) = caller else { return None };
        Some(self.wait(Queue::AllPushes, self.push_share).await)
    }

    /// Waits until the caller has less than its share of the connections.
    pub async fn at_pool(&self, caller: Caller<'_>) -> Turn<'_> {
        match caller {
            Caller::Tenant(tenant) | Caller::Writer(tenant, _) | Caller::Pusher(tenant) => {
                self.wait(Queue::Tenant(tenant.into()), self.tenant_share).await
            }
            Caller::Probe => self.wait(Queue::Probe, 1).await,
            Caller::Upkeep => self.wait(Queue::Upkeep, 1).await,
        }
    }

    async fn wait(&self, queue: Queue, at_once: usize) -> Turn<'_> {
        let semaphore = {
            let mut queues = self.queues();
            let empty = || Line { turns: Arc::new(Semaphore::new(at_once)), members: 0 };
            let line = queues.entry(queue.clone()).or_insert_with(empty);
            line.members += 1;
            line.turns.clone()
        };
        // Made before the wait, so that a caller who gives up leaves the queue too.
        let mut turn = Turn { turns: self, queue, permit: None };
        turn.permit = semaphore.acquire_owned().await.ok();
        turn
    }

    fn queues(&self) -> MutexGuard<'_, HashMap<Queue, Line>> {
        self.queues.locked()
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queues = self.turns.queues();
        let Some(line) = queues.get_mut(&self.queue) else { return };
        line.members -= 1;
        if line.members == 0 {
            queues.remove(&self.queue);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn the_pushes_of_all_tenants_get_half_of_the_connections() {
        let turns = Turns::new(10);
        let tenants = ["a", "b", "c", "d", "e", "f", "g"].map(Caller::Pusher);
        let taken = tenants.map(|tenant| turns.among_pushes(tenant).now_or_never());
        assert_eq!(taken.iter().flatten().count(), 5);
    }

    #[test]
    fn a_tenant_gets_only_its_share_and_empty_queues_are_forgotten() {
        for (connections, share) in [(1, 1), (2, 1), (4, 3), (10, 8)] {
            let turns = Turns::new(connections);
            let take = |tenant| turns.at_pool(Caller::Tenant(tenant)).now_or_never();
            let taken: Vec<_> = (0..20).filter_map(|_| take("flood")).collect();
            assert_eq!(taken.len(), share);
            assert!(take("quiet").is_some());
            drop(taken);
            assert!(turns.queues().is_empty());
        }
    }
}
