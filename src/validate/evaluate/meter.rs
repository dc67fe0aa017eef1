//! What one evaluation has spent and met. It belongs to the thread, because the interpreter hands
//! its functions nothing but their arguments.

use std::cell::RefCell;

use cel::ExecutionError;

use super::{Doubt, Failure, Fault, Programs};
use crate::budget;

/// So many bytes of text count as one step.
const BYTES_PER_STEP: usize = 32;

const PASSED_ON: &str = "@passed on";

#[derive(Default)]
pub struct Reading {
    pub steps_left: usize,
    /// The first one that was met.
    pub doubt: Option<Doubt>,
    /// A doubt was met where no error could be raised, so that the result rests on a guess.
    pub is_misled: bool,
    /// A value may not have the server's type, so that an error may be ours alone.
    pub doubt_of_errors: Option<Doubt>,
    /// That of the last failed variable that was read.
    fault: Option<Fault>,
    programs: Option<Programs>,
}

thread_local! {
    static METER: RefCell<Reading> = RefCell::default();
}

/// Clears the meter when it is dropped, also if the request is stopped.
pub struct Metering;

impl Metering {
    pub fn start(steps: usize, programs: Option<&Programs>) -> Self {
        METER.set(Reading { steps_left: steps, programs: programs.cloned(), ..Reading::default() });
        Self
    }

    pub fn finish(self) -> Reading {
        METER.take()
    }
}

impl Drop for Metering {
    fn drop(&mut self) {
        METER.take();
    }
}

impl Reading {
    /// The failure that `raise` has turned into this error.
    pub fn passed_on(&self, error: &ExecutionError) -> Option<Failure> {
        let is_ours = matches!(error, ExecutionError::InternalError(text) if text == PASSED_ON);
        self.fault.clone().filter(|_| is_ours).map(Failure::Error)
    }
}

/// Once this has failed it keeps failing, so an expression that absorbs the error still ends soon.
pub fn spend(steps: usize) -> Result<(), ExecutionError> {
    budget::make_room(0);
    let left = METER.with_borrow_mut(|meter| {
        meter.steps_left = meter.steps_left.saturating_sub(steps);
        meter.steps_left
    });
    if left == 0 { Err(ExecutionError::InternalError(String::new())) } else { Ok(()) }
}

/// For text that is about to be read or built.
pub fn spend_on_text(bytes: usize) -> Result<(), ExecutionError> {
    spend(bytes / BYTES_PER_STEP)?;
    budget::make_room(bytes);
    Ok(())
}

pub fn raise(failure: Failure) -> ExecutionError {
    METER.with_borrow_mut(|meter| match failure {
        Failure::Undecided(doubt) => meter.doubt = meter.doubt.or(Some(doubt)),
        Failure::Error(fault) => meter.fault = Some(fault),
    });
    ExecutionError::InternalError(PASSED_ON.into())
}

pub fn doubt(doubt: Doubt) -> ExecutionError {
    raise(Failure::Undecided(doubt))
}

/// For a caller that has to swallow an error, which may be a doubt.
pub fn swallowed_error() {
    METER.with_borrow_mut(|meter| meter.is_misled = true);
}

pub fn distrust_errors(doubt: Doubt) {
    METER.with_borrow_mut(|meter| meter.doubt_of_errors = Some(doubt));
}

pub fn programs() -> Programs {
    METER.with_borrow(|meter| meter.programs.clone()).unwrap_or_default()
}
