//! One attempt at a request's work: what it has been given, and when it has to stop.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::response::Response;
use rustix::time::{ClockId, clock_gettime};

use super::demand::{Demand, Lane};
use super::share::{Seat, Share};
use super::{Halt, Hold, overloaded};
use crate::budget::{Budget, Overseer, Stopped, Text};
use crate::diagnostic::limits;
use crate::locking::Locking;
use crate::server::problem::{self, Reply};
use crate::server::respond::Written;
use crate::store::Room;

/// An answer up to this size counts as part of its connection, so it never waits or is refused.
const UNCOUNTED_ANSWER_BYTES: usize = 4 << 10;
/// Each attempt has this many times the memory of the one before, so there are few.
const GROWTH_BETWEEN_ATTEMPTS: usize = 4;

#[derive(Clone, Copy)]
enum Stop {
    Outgrown(Demand),
    OverLimit,
    ClientLeft,
}

#[derive(Clone)]
pub struct Turn {
    budget: Budget,
    grant: Arc<Grant>,
}

/// What is held for a turn, until its work has really ended.
struct Grant {
    share: Arc<Share>,
    state: Mutex<State>,
}

struct State {
    seat: Seat,
    /// The working thread's clock when the work began on it. Only the small lanes go by it.
    cpu_at_start: Duration,
    answer_room: Option<Hold>,
    stop: Option<Stop>,
}

/// hyper drops a request whose client has left, and this with it.
pub(super) struct StopOnDrop<'a>(&'a Grant);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.state().stop = Some(Stop::ClientLeft);
    }
}

/// Not the wall's, by which a busy machine would make small work look large.
fn cpu_clock() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

impl Turn {
    pub(super) fn new(share: Arc<Share>, seat: Seat) -> Self {
        let state = State { seat, cpu_at_start: Duration::ZERO, answer_room: None, stop: None };
        let grant = Arc::new(Grant { share, state: state.into() });
        Self { budget: Budget::new(grant.clone()), grant }
    }

    pub(super) fn stop_on_drop(&self) -> StopOnDrop<'_> {
        StopOnDrop(&self.grant)
    }

    /// Runs an engine, off the async threads unless it is inline.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Reply<T> + Send + 'static,
    ) -> Result<T, Halt> {
        let turn = self.clone();
        // A problem can quote much of its request, so it is written under the budget too.
        let counted = move || turn.grant.count(&turn.budget, || job().map_err(Halt::from))?;
        if self.is_inline() {
            return counted();
        }
        let done = tokio::task::spawn_blocking(counted).await;
        done.unwrap_or_else(|_| Err(problem::internal().into()))
    }

    pub fn is_inline(&self) -> bool {
        self.grant.state().seat.lane == Lane::Inline
    }

    /// Before a wait for the database: gives the worker back, and keeps what has been built.
    pub fn rest(&self) -> Result<(), Stopped> {
        let (held, mut state) = (self.budget.held(), self.grant.state());
        state.seat.worker = None;
        if state.seat.memory.try_grow_to(held) {
            return Ok(());
        }
        state.halt(Stop::Outgrown(Demand { lane: Lane::Small, memory: held }))
    }

    /// What to ask for after a stop, unless the request ends with it.
    pub(super) fn next_demand(&self) -> Reply<Demand> {
        let state = self.grant.state();
        match state.stop {
            Some(Stop::Outgrown(demand)) => {
                let least = GROWTH_BETWEEN_ATTEMPTS * state.seat.memory.amount();
                Ok(Demand {
                    memory: demand.memory.max(least),
                    ..demand.in_at_least(state.seat.lane)
                })
            }
            Some(Stop::OverLimit) => {
                let what = "bytes of memory for one request (--max-request-memory); send fewer objects or targets at once";
                Err(limits::exceeded(what, self.grant.share.limits.request_memory).into())
            }
            Some(Stop::ClientLeft) | None => Err(overloaded().into()),
        }
    }

    /// The answer counts as in flight until it has been sent.
    pub(super) fn send(&self, written: Written) -> Response {
        let (bytes, mut state) = (written.len(), self.grant.state());
        if bytes <= UNCOUNTED_ANSWER_BYTES {
            return written.into_response_holding(());
        }
        match state.answer_room.take().or_else(|| self.grant.share.try_room_for(bytes)) {
            Some(room) => written.into_response_holding(room),
            None => {
                let memory = state.seat.memory.take();
                written.into_response_holding(self.grant.share.park(memory, bytes))
            }
        }
    }
}

impl Room for Turn {
    /// An inline turn's worth is always there, since few turns at once have a database connection.
    fn spare_bytes(&self) -> usize {
        let unused = self.grant.state().seat.memory.amount().saturating_sub(self.budget.held());
        unused.max(Lane::Inline.bounds().memory)
    }

    fn outgrow(&self, bytes: usize) -> Stopped {
        let memory = self.budget.held().saturating_add(bytes);
        let why = if memory > self.grant.share.limits.request_memory {
            Stop::OverLimit
        } else {
            Stop::Outgrown(Demand::measured(memory, Duration::ZERO).in_at_least(Lane::Small))
        };
        self.grant.state().stop.get_or_insert(why);
        Stopped
    }

    fn work<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> Result<T, Stopped> {
        let counted = || self.grant.count(&self.budget.branch(bytes), work);
        if self.is_inline() { counted() } else { tokio::task::block_in_place(counted) }
    }

    fn reserve_answer(&self, bytes: usize) -> Result<(), Stopped> {
        let mut state = self.grant.state();
        let reserved = state.answer_room.as_ref().map_or(UNCOUNTED_ANSWER_BYTES, Hold::amount);
        if bytes <= reserved || state.seat.lane == Lane::Large {
            return Ok(());
        }
        state.answer_room = None;
        state.answer_room = self.grant.share.try_room_for(bytes);
        if state.answer_room.is_some() {
            return Ok(());
        }
        // Only the large lane can keep an answer that has no room.
        let memory = state.seat.memory.amount();
        state.halt(Stop::Outgrown(Demand { lane: Lane::Large, memory }))
    }
}

impl State {
    fn halt(&mut self, why: Stop) -> Result<(), Stopped> {
        self.stop.get_or_insert(why);
        Err(Stopped)
    }
}

impl Grant {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.locked()
    }

    fn count<T>(&self, budget: &Budget, work: impl FnOnce() -> T) -> Result<T, Stopped> {
        self.state().cpu_at_start = cpu_clock();
        budget.run(work)
    }

    fn provide(&self, state: &mut State, demand: Demand) -> Result<(), Stopped> {
        if state.stop.is_some() {
            return Err(Stopped);
        }
        let seat = &mut state.seat;
        let demand = demand.in_at_least(seat.lane).within(self.share.limits.request_memory);
        let is_provided = match seat.lane {
            // The connection's thread cannot become a worker.
            Lane::Inline => demand.lane == Lane::Inline,
            own if demand.lane == own => seat.memory.try_grow_to(demand.memory),
            _ => self.share.try_seat(demand).map(|larger| *seat = larger).is_some(),
        };
        if is_provided { Ok(()) } else { state.halt(Stop::Outgrown(demand)) }
    }
}

impl Overseer for Grant {
    fn allow_memory(&self, bytes: usize) -> Result<(), Stopped> {
        let mut state = self.state();
        if bytes > self.share.limits.request_memory {
            return state.halt(Stop::OverLimit);
        }
        let cpu_time = match state.seat.lane {
            Lane::Large => Duration::ZERO,
            Lane::Inline | Lane::Small => cpu_clock().saturating_sub(state.cpu_at_start),
        };
        self.provide(&mut state, Demand::measured(bytes, cpu_time))
    }

    fn allow_text(&self, text: Text) -> Result<(), Stopped> {
        let lane = Demand::for_text(text.with_repeats).lane;
        self.provide(&mut self.state(), Demand::for_text(text.distinct).in_at_least(lane))
    }
}
