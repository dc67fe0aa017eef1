//! What a request's work is expected to need, and the lane that this puts it in.

use std::time::Duration;

/// Ordinary manifests take up to about this many times their text while they are worked on.
pub const MEMORY_PER_TEXT_BYTE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    /// On the connection's own thread, since it takes less time than handing it over would.
    Inline,
    Small,
    Large,
}

/// What work may take and still be in its lane.
pub(super) struct Bounds {
    text: usize,
    pub memory: usize,
    pub cpu_time: Duration,
}

impl Lane {
    pub fn bounds(self) -> Bounds {
        let (text, memory, cpu_time) = match self {
            Self::Inline => (32 << 10, 2 << 20, Duration::from_millis(10)),
            Self::Small => (1 << 20, 16 << 20, Duration::from_millis(250)),
            Self::Large => (usize::MAX, usize::MAX, Duration::MAX),
        };
        Bounds { text, memory, cpu_time }
    }

    /// The memory that even the least work is given, which bounds how much runs at once.
    fn least_memory(self) -> usize {
        match self {
            Self::Inline => 0,
            Self::Small => 1 << 20,
            Self::Large => 32 << 20,
        }
    }

    fn first_with(has_room: impl Fn(Bounds) -> bool) -> Self {
        let lanes = [Self::Inline, Self::Small];
        lanes.into_iter().find(|lane| has_room(lane.bounds())).unwrap_or(Self::Large)
    }
}

#[derive(Clone, Copy)]
pub struct Demand {
    pub(super) lane: Lane,
    pub(super) memory: usize,
}

impl Demand {
    pub fn for_text(bytes: usize) -> Self {
        let lane = Lane::first_with(|bounds| bytes <= bounds.text);
        Self { lane, memory: bytes.saturating_mul(MEMORY_PER_TEXT_BYTE) }
    }

    pub(super) fn measured(memory: usize, cpu_time: Duration) -> Self {
        let lane =
            Lane::first_with(|bounds| memory <= bounds.memory && cpu_time <= bounds.cpu_time);
        Self { lane, memory }
    }

    pub(super) fn in_at_least(self, lane: Lane) -> Self {
        Self { lane: self.lane.max(lane), ..self }
    }

    /// With no less memory than its lane gives, and no more than its lane and `limit` allow.
    pub(super) fn within(self, limit: usize) -> Self {
        let most = self.lane.bounds().memory.min(limit);
        Self { memory: self.memory.max(self.lane.least_memory()).min(most), ..self }
    }
}
