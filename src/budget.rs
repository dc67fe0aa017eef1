//! The one budget of a request, which counts all the memory that it parses, builds and answers.
//!
//! The allocator does the counting, so no step has to estimate what it builds. A step only says now
//! and then that it can be stopped, with [`make_room`] or [`check`]. Work that has to stop unwinds
//! to [`Budget::run`]. An error would not do: a step that tries another reading after a failed one
//! would take it for a fault in the input, and answer something else.
//!
//! What a library takes within one call is only seen afterwards, so first bound the call's input or
//! make room for the most that it can take.
//!
//! Outside [`Budget::run`], as on the command line, nothing is counted and nothing stops.

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;

/// The overseer is asked again once a thread has taken this many more bytes, or made this many steps.
const BYTES_BETWEEN_CHECKS: isize = 64 << 10;
const STEPS_BETWEEN_CHECKS: u32 = 4_096;
/// About what rounding up to the allocator's sizes adds to each allocation.
const BYTES_PER_ALLOCATION: isize = 8;
/// Each thread has its own work in memory, so more of them take more.
const MAX_THREADS: usize = 8;

/// The work may not go on. Its overseer knows why.
#[derive(Debug)]
pub struct Stopped;

/// Decides whether a request's work may go on. Once it has said no, it keeps saying so.
pub trait Overseer: Send + Sync {
    /// The work holds this much memory, or is about to.
    fn allow_memory(&self, bytes: usize) -> Result<(), Stopped>;
    /// The work is about to go through this much text.
    fn allow_text(&self, text: Text) -> Result<(), Stopped>;
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Text {
    /// Memory goes by this, since a file that targets share is parsed once.
    pub distinct: usize,
    /// Time goes by this, which counts a file once for each target.
    pub with_repeats: usize,
}

#[derive(Clone)]
pub struct Budget {
    /// Summed over the request's threads, one of which may free what another has allocated.
    held: Arc<AtomicIsize>,
    overseer: Arc<dyn Overseer>,
}

/// A thread's link to the budget that it works under.
struct Meter {
    budget: Budget,
    /// What the thread held when it last told the budget.
    told: isize,
}

#[derive(Clone, Copy)]
struct NextCheck {
    at_bytes: isize,
    after_steps: u32,
}

thread_local! {
    static METER: RefCell<Option<Meter>> = const { RefCell::new(None) };
    static NEXT_CHECK: Cell<NextCheck> = const { Cell::new(NextCheck { at_bytes: 0, after_steps: 0 }) };
}

/// What this thread has ever allocated, less what it has freed. Only its changes mean anything.
#[inline]
fn held_by_thread() -> isize {
    let counted = alloc_metrics::thread_metrics();
    counted.allocated_bytes + BYTES_PER_ALLOCATION * counted.allocations
}

impl Meter {
    /// Gives what the whole request holds.
    fn tell_budget(&mut self) -> usize {
        let now = held_by_thread();
        let more = now - std::mem::replace(&mut self.told, now);
        usize::try_from(self.budget.held.fetch_add(more, Relaxed) + more).unwrap_or(0)
    }
}

/// Puts the thread under another budget, or under none, until it is dropped.
struct Switched {
    former: Option<Budget>,
}

impl Switched {
    fn to(budget: Option<Budget>) -> Self {
        Self { former: Self::swap(budget) }
    }

    fn swap(budget: Option<Budget>) -> Option<Budget> {
        let told = held_by_thread();
        plan_next_check();
        let mut former = METER.replace(budget.map(|budget| Meter { budget, told }))?;
        former.tell_budget();
        Some(former.budget)
    }
}

impl Drop for Switched {
    fn drop(&mut self) {
        Self::swap(self.former.take());
    }
}

impl Budget {
    pub fn new(overseer: Arc<dyn Overseer>) -> Self {
        Self { held: Arc::default(), overseer }
    }

    /// What the work so far has built and kept.
    pub fn held(&self) -> usize {
        usize::try_from(self.held.load(Relaxed)).unwrap_or(0)
    }

    /// For work whose results are dropped outside any budget, which would count as held for good.
    pub fn branch(&self, more_bytes: usize) -> Self {
        let held = self.held().saturating_add(more_bytes).try_into().unwrap_or(isize::MAX);
        Self { held: AtomicIsize::new(held).into(), overseer: self.overseer.clone() }
    }

    /// Counts `work` on this thread. If it is stopped, all that it has built is dropped.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Stopped> {
        let _counting = Switched::to(Some(self.clone()));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            check();
            let made = work();
            check();
            made
        }));
        outcome.map_err(|cause| if cause.is::<Stopped>() { Stopped } else { resume_unwind(cause) })
    }
}

fn plan_next_check() {
    let at_bytes = held_by_thread() + BYTES_BETWEEN_CHECKS;
    NEXT_CHECK.set(NextCheck { at_bytes, after_steps: STEPS_BETWEEN_CHECKS });
}

fn ask(question: impl FnOnce(&mut Meter) -> Result<(), Stopped>) {
    if let Some(Err(stopped)) = METER.with_borrow_mut(|meter| meter.as_mut().map(question)) {
        resume_unwind(Box::new(stopped));
    }
}

#[cold]
fn check_with(more_bytes: usize) {
    plan_next_check();
    ask(|meter| {
        let held = meter.tell_budget();
        meter.budget.overseer.allow_memory(held.saturating_add(more_bytes))
    });
}

/// Stops the work here if it may not go on. For each turn of a loop whose turns can take long.
pub fn check() {
    check_with(0);
}

/// The same, cheap enough for each value. `bytes` are about to be allocated at once.
#[inline]
pub fn make_room(bytes: usize) {
    let NextCheck { at_bytes, after_steps } = NEXT_CHECK.get();
    if after_steps == 0 || held_by_thread().saturating_add_unsigned(bytes) > at_bytes {
        check_with(bytes);
    } else {
        NEXT_CHECK.set(NextCheck { at_bytes, after_steps: after_steps - 1 });
    }
}

/// Before `more` items join a vector that can get large: growing doubles it in one step.
#[inline]
pub fn make_room_in<T>(vector: &Vec<T>, more: usize) {
    let must_grow = more > vector.capacity() - vector.len();
    make_room(if must_grow { size_of::<T>() * vector.capacity().max(more) } else { 0 });
}

/// Before serde reads `text` into a type. Its error for a string of the wrong kind quotes the whole
/// string with escapes, and is copied as it grows.
pub fn make_room_to_quote(text: &str) {
    const COPIES: usize = 3;
    // `\u{…}`, for a control character or for one that begins with this byte, adds five at most.
    let most_added = |byte: u8| {
        let is_spacing = (byte == b'\n') | (byte == b'\r') | (byte == b'\t');
        let is_unusual = (byte < 0x20) | (byte == 0x7f) | (byte >= 0xc0);
        u8::from((byte == b'"') | (byte == b'\\') | is_spacing)
            + 5 * u8::from(is_unusual & !is_spacing)
    };
    // Without branches, and in sums that fit a byte, the compiler looks at many bytes at once.
    let in_chunk = |chunk: &[u8]| usize::from(chunk.iter().copied().map(most_added).sum::<u8>());
    let (chunks, rest) = text.as_bytes().as_chunks::<48>();
    let added = chunks.iter().map(|chunk| in_chunk(chunk)).sum::<usize>() + in_chunk(rest);
    make_room(COPIES * (text.len() + added));
}

/// Says ahead how much text the work will go through, so that it waits its turn before it starts.
pub fn expect_text(text: Text) {
    ask(|meter| meter.budget.overseer.allow_text(text));
}

/// Asked only once, since the answer is read from the cgroup's files.
pub fn cores() -> usize {
    static CORES: Table<usize> =
        Table::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// The most threads that one request's work is spread over.
pub fn threads_for_a_request() -> usize {
    cores().min(MAX_THREADS)
}

/// What `work` makes of each item, in their order. No item is started after one has failed, and of
/// several errors the first item's is given, whichever thread gets there first.
pub fn try_map_on_threads<I: Sync, T: Send, E: Send>(
    items: &[I],
    threads: usize,
    work: impl Fn(&I) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work_through = || {
        let mut outcomes = Vec::new();
        // Items are taken in order, so all those before a failed one have been taken.
        while !has_failed.load(Relaxed) {
            let position = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(position) else { break };
            let outcome = work(item);
            has_failed.fetch_or(outcome.is_err(), Relaxed);
            make_room_in(&outcomes, 1);
            outcomes.push((position, outcome));
        }
        outcomes
    };
    let mut outcomes = match threads.min(items.len()) {
        0 | 1 => work_through(),
        threads => on_many_threads(threads, work_through).into_iter().flatten().collect(),
    };
    outcomes.sort_unstable_by_key(|(position, _)| *position);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Runs `work` on this thread and on others, all under this thread's budget. They are the request's
/// own, so that it never waits for threads that another request holds.
fn on_many_threads<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    let budget = METER.with_borrow(|meter| meter.as_ref().map(|meter| meter.budget.clone()));
    let help = || {
        let _counting = Switched::to(budget.clone());
        work()
    };
    thread::scope(|scope| {
        // Where the system has no more threads, those that there are do all the work.
        let helpers: Vec<_> =
            (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, help)).collect();
        let mut results = vec![work()];
        for helper in helpers {
            results.push(helper.join().unwrap_or_else(|cause| resume_unwind(cause)));
        }
        results
    })
}

/// Bytes that are counted as they are written. Escapes can make them many times their source.
pub struct CountedBytes(pub Vec<u8>);

impl io::Write for CountedBytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.0.capacity() - self.0.len() {
            make_room_in(&self.0, bytes.len());
        }
        self.0.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A static that is made on first use, outside any budget. A `LazyLock` would be broken for good by
/// a request that is stopped while making it.
pub struct Table<T> {
    made: OnceLock<T>,
    make: fn() -> T,
}

impl<T> Table<T> {
    pub const fn new(make: fn() -> T) -> Self {
        Self { made: OnceLock::new(), make }
    }
}

impl<T> Deref for Table<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.made.get_or_init(|| {
            let _not_counting = Switched::to(None);
            (self.make)()
        })
    }
}
