//! Makes as many attempts as a request's work needs to find its size.
//!
//! What work will need is only a guess until it runs. Work that outgrows its turn takes more if more
//! is free. Otherwise it is stopped, and waits to begin again with more: the engines are pure, and
//! the store writes nothing until the work is done.

use std::sync::Arc;

use super::demand::{Demand, Lane};
use super::share::Seat;
use super::{Hold, Share, Turn};
use crate::api::Problem;
use crate::budget::Stopped;
use crate::diagnostic::Error;
use crate::server::problem::Reply;
use crate::server::respond::Written;
use crate::store::{Room, StoreError};

/// Why an attempt ends early.
pub enum Halt {
    Refused(Box<Written>),
    Stopped,
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Refused(Written::from(problem).into())
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Problem::from(error).into()
    }
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Stopped => Self::Stopped,
            error => Problem::from(error).into(),
        }
    }
}

impl From<Stopped> for Halt {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}

/// `body_room` is what the request holds meanwhile, if it has a body.
pub async fn answer<Attempt: Future<Output = Result<Written, Halt>>>(
    share: &Arc<Share>,
    mut demand: Demand,
    body_room: Option<Arc<Hold>>,
    attempt: impl Fn(Turn) -> Attempt,
) -> Reply {
    loop {
        let seat = find_seat(share, demand, body_room.as_deref()).await?;
        let turn = Turn::new(share.clone(), seat);
        let _unless_client_leaves = turn.stop_on_drop();
        let written = match attempt(turn.clone()).await {
            Ok(written) => Some(written),
            Err(Halt::Refused(written)) => Some(*written),
            Err(Halt::Stopped) => None,
        };
        if let Some(written) = written
            && turn.reserve_answer(written.len()).is_ok()
        {
            // The answer may need the room that the body had.
            drop((attempt, body_room));
            return Ok(turn.send(written));
        }
        demand = turn.next_demand()?;
    }
}

async fn find_seat(share: &Share, demand: Demand, body_room: Option<&Hold>) -> Reply<Seat> {
    let demand = demand.within(share.limits.request_memory);
    if let Some(seat) = share.try_seat(demand) {
        return Ok(seat);
    }
    let crossing = body_room.filter(|_| demand.lane == Lane::Large);
    let _place = crossing.map(|room| share.place_for_crossing(room)).transpose()?;
    Ok(share.seat(demand).await?)
}
