//! Bounds on the memory and the work in flight, and whose turn it is.
//!
//! A request takes room for its body, then a [`Turn`] to work in, then room for its answer. Each comes
//! from a small lane or a large one, so that large requests cannot hold up small ones, and from the
//! tenant's [`Share`] of that lane, so that one tenant cannot hold up another.

mod attempts;
mod demand;
mod line;
mod pool;
mod share;
mod stock;
mod turn;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use attempts::{Halt, answer};
pub use demand::{Demand, MEMORY_PER_TEXT_BYTE};
pub use pool::Hold;
pub use share::{SMALL_TRANSIT_BYTES, Share};
pub use turn::Turn;

use crate::diagnostic::{Error, ErrorCode};
use crate::locking::Locking;
use pool::Supply;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of one tenant's large bodies and unsent answers.
    pub inflight_bytes: usize,
    /// For one request's work, and for all the large work of one tenant.
    pub request_memory: usize,
    pub queue_timeout: Duration,
    pub client_timeout: Duration,
}

/// What all tenants draw on. Of each there is more than one tenant may take.
struct Supplies {
    small_transit: Arc<Supply>,
    large_transit: Arc<Supply>,
    small_memory: Arc<Supply>,
    large_memory: Arc<Supply>,
    requests: Arc<Supply>,
    feed_readers: Arc<Supply>,
}

pub struct Capacity {
    limits: Limits,
    supplies: Supplies,
    /// Its keys are the tenants of the tokens file, so they cannot pile up.
    shares: Mutex<HashMap<Arc<str>, Arc<Share>>>,
}

/// Summed over the tenants.
#[derive(Default)]
pub struct Load {
    pub inflight_bytes: usize,
    pub working_bytes: usize,
    pub waiting_requests: usize,
}

pub fn overloaded() -> Error {
    Error::new(ErrorCode::Overloaded, "the service has too much in flight; try again shortly")
}

impl Capacity {
    /// With the default limits, the bytes here come to 784 MiB. The rest of 1 GiB is for connections,
    /// tables and the allocator's slack.
    pub fn new(limits: Limits) -> Self {
        const MIB: usize = 1 << 20;
        let Limits { inflight_bytes, request_memory, .. } = limits;
        let supplies = Supplies {
            small_transit: Supply::new(16 * MIB, 32 * MIB),
            large_transit: Supply::new(inflight_bytes, 2 * inflight_bytes),
            small_memory: Supply::new(32 * MIB, 48 * MIB),
            large_memory: Supply::new(request_memory, request_memory + 64 * MIB),
            requests: Supply::new(2_048, super::connections::MAX_CONNECTIONS),
            feed_readers: Supply::new(1_000, 2_000),
        };
        Self { limits, supplies, shares: Mutex::default() }
    }

    pub fn share_of(&self, tenant: &Arc<str>) -> Arc<Share> {
        let mut shares = self.shares.locked();
        let share = shares.entry(tenant.clone());
        share.or_insert_with(|| Share::new(&self.supplies, self.limits).into()).clone()
    }

    pub fn load(&self) -> Load {
        let mut load = Load::default();
        for share in self.shares.locked().values() {
            share.add_load_to(&mut load);
        }
        load
    }
}
