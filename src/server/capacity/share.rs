//! One tenant's share of the service, and the lines in which its requests wait for it.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::timeout;

use super::demand::{Demand, Lane};
use super::line::Line;
use super::pool::{Hold, Pool, Supply};
use super::{Limits, Load, Supplies, overloaded};
use crate::budget;
use crate::diagnostic::Result;

/// A body or an answer up to this size takes its room from the small lane.
pub const SMALL_TRANSIT_BYTES: usize = 256 << 10;
/// How much of the small lane's room may be held by requests that wait for the large lane.
const CROSSING_BYTES: usize = 8 << 20;

pub struct Share {
    pub(super) limits: Limits,
    small: Resources,
    large: Resources,
    crossing: Arc<Pool>,
    requests: Arc<Pool>,
    feed_readers: Arc<Pool>,
    /// The bytes of this tenant's [`Parked`] answers.
    parked: watch::Sender<usize>,
}

/// What a tenant has of one lane.
struct Resources {
    /// For bodies and unsent answers, which last as long as their clients take.
    transit: Arc<Pool>,
    transit_line: Line,
    /// Each tenant has its own. The lane's memory bounds how many are busy in all.
    workers: Arc<Semaphore>,
    memory: Arc<Pool>,
    work_line: Line,
}

/// What one attempt at a request's work has been given.
pub(super) struct Seat {
    pub lane: Lane,
    pub memory: Hold,
    pub worker: Option<OwnedSemaphorePermit>,
}

/// An answer for which there is no room among those in flight. It keeps the memory that it was made
/// in, and its tenant starts no more large work until it has been sent.
pub(super) struct Parked {
    share: Arc<Share>,
    memory: Hold,
}

impl Drop for Parked {
    fn drop(&mut self) {
        self.share.parked.send_modify(|bytes| *bytes -= self.memory.amount());
    }
}

impl Resources {
    fn new(transit: &Arc<Supply>, memory: &Arc<Supply>) -> Self {
        Self {
            transit: transit.pool(),
            transit_line: Line::default(),
            workers: Semaphore::new(budget::cores()).into(),
            memory: memory.pool(),
            work_line: Line::default(),
        }
    }
}

impl Share {
    pub(super) fn new(supplies: &Supplies, limits: Limits) -> Self {
        Self {
            limits,
            small: Resources::new(&supplies.small_transit, &supplies.small_memory),
            large: Resources::new(&supplies.large_transit, &supplies.large_memory),
            crossing: Supply::new(CROSSING_BYTES, CROSSING_BYTES).pool(),
            requests: supplies.requests.pool(),
            feed_readers: supplies.feed_readers.pool(),
            parked: watch::Sender::new(0),
        }
    }

    pub(super) fn add_load_to(&self, load: &mut Load) {
        let parked = *self.parked.borrow();
        let working = self.small.memory.held() + self.large.memory.held();
        load.inflight_bytes += self.small.transit.held() + self.large.transit.held() + parked;
        load.working_bytes += working.saturating_sub(parked);
        for lane in [&self.small, &self.large] {
            load.waiting_requests += lane.transit_line.waiting() + lane.work_line.waiting();
        }
    }

    /// A waiting request keeps its connection, of which one tenant must not take all.
    pub fn place_for_request(&self) -> Result<Hold> {
        self.requests.try_take(1).ok_or_else(overloaded)
    }

    pub fn place_for_feed_reader(&self) -> Option<Hold> {
        self.feed_readers.try_take(1)
    }

    /// For a request that keeps its room in the small lane while it waits for the large one.
    pub(super) fn place_for_crossing(&self, room: &Hold) -> Result<Hold> {
        let bytes = if room.amount() <= SMALL_TRANSIT_BYTES { room.amount() } else { 0 };
        self.crossing.try_take(bytes).ok_or_else(overloaded)
    }

    fn carrying(&self, bytes: usize) -> &Resources {
        if bytes <= SMALL_TRANSIT_BYTES { &self.small } else { &self.large }
    }

    pub(super) fn try_room_for(&self, bytes: usize) -> Option<Hold> {
        self.carrying(bytes).transit.try_take(bytes)
    }

    /// For a body, which is not read until there is room for it.
    pub async fn room_for(&self, bytes: usize) -> Result<Hold> {
        if let Some(room) = self.try_room_for(bytes) {
            return Ok(room);
        }
        let lane = self.carrying(bytes);
        let own_part = async { (lane.transit.claim(bytes).await, ()) };
        Ok(lane.transit_line.wait(self.limits, own_part).await?.0)
    }

    /// For a body that has outgrown its room. If that was in the small lane, the body may have to move.
    pub async fn enlarge(&self, room: &mut Hold, bytes: usize) -> Result<()> {
        if bytes > SMALL_TRANSIT_BYTES && room.is_from(&self.small.transit) {
            let _place = self.place_for_crossing(room)?;
            *room = self.room_for(bytes).await?;
            return Ok(());
        }
        if room.try_grow_to(bytes) {
            return Ok(());
        }
        let has_grown = timeout(self.limits.queue_timeout, room.grow_to(bytes)).await;
        if has_grown == Ok(true) { Ok(()) } else { Err(overloaded()) }
    }

    fn working_in(&self, lane: Lane) -> &Resources {
        if lane == Lane::Large { &self.large } else { &self.small }
    }

    pub(super) fn try_seat(&self, Demand { lane, memory }: Demand) -> Option<Seat> {
        let resources = self.working_in(lane);
        match lane {
            Lane::Inline => Some(Seat { lane, memory: resources.memory.nothing(), worker: None }),
            Lane::Large if *self.parked.borrow() > 0 => None,
            Lane::Small | Lane::Large => {
                let worker = resources.workers.clone().try_acquire_owned().ok()?;
                Some(Seat {
                    lane,
                    memory: resources.memory.try_take(memory)?,
                    worker: Some(worker),
                })
            }
        }
    }

    pub(super) async fn seat(&self, demand: Demand) -> Result<Seat> {
        let resources = self.working_in(demand.lane);
        let own_part = async {
            let worker = resources.workers.clone().acquire_owned().await.ok();
            let claim = resources.memory.claim(demand.memory).await;
            if demand.lane == Lane::Large {
                self.parked.subscribe().wait_for(|bytes| *bytes == 0).await.ok();
            }
            (claim, worker)
        };
        let (memory, worker) = resources.work_line.wait(self.limits, own_part).await?;
        Ok(Seat { lane: demand.lane, memory, worker })
    }

    pub(super) fn park(self: &Arc<Self>, mut memory: Hold, answer_bytes: usize) -> Parked {
        let kept = answer_bytes.min(memory.amount());
        self.parked.send_modify(|bytes| *bytes += kept);
        memory.shrink_to(kept);
        Parked { share: self.clone(), memory }
    }
}
