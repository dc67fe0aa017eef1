//! A text that may be too long: a tree of parts, of which only those that are given room are written.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::budget;

#[derive(Clone, Copy)]
pub struct PartId(usize);

/// What is written around a part's children.
#[derive(Default)]
pub struct Frame {
    pub opening: String,
    /// Comes before the closing if some child is left out.
    pub if_cut: &'static str,
    pub closing: String,
}

impl From<String> for Frame {
    fn from(opening: String) -> Self {
        Self { opening, ..Self::default() }
    }
}

struct Part {
    frame: Frame,
    parent: PartId,
    children: Vec<PartId>,
    is_kept: bool,
    /// Leaving it out is not told as a cut.
    is_aside: bool,
}

impl Part {
    fn new(parent: PartId, frame: Frame) -> Self {
        Self { frame, parent, children: Vec::new(), is_kept: false, is_aside: false }
    }
}

/// Parts that get room one after the other, until one does not fit.
#[derive(Default)]
pub struct Claim {
    pub parts: Vec<PartId>,
    /// How many shares it has beyond the one that every claim has.
    pub extra_shares: usize,
}

pub struct Draft {
    parts: Vec<Part>,
    room: usize,
}

impl Draft {
    pub const ROOT: PartId = PartId(0);

    pub fn new(room: usize) -> Self {
        let root = Part { is_kept: true, ..Part::new(Self::ROOT, Frame::default()) };
        Self { parts: vec![root], room }
    }

    /// Holds bytes back for text that is no part of the draft.
    pub fn reserve(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    pub fn add(&mut self, parent: PartId, frame: impl Into<Frame>) -> PartId {
        let id = PartId(self.parts.len());
        budget::make_room_in(&self.parts, 1);
        self.parts.push(Part::new(parent, frame.into()));
        self.parts[parent.0].children.push(id);
        id
    }

    pub fn set_aside(&mut self, id: PartId) {
        self.parts[id.0].is_aside = true;
    }

    pub fn frame_mut(&mut self, id: PartId) -> &mut Frame {
        &mut self.parts[id.0].frame
    }

    pub fn is_kept(&self, id: PartId) -> bool {
        self.parts[id.0].is_kept
    }

    /// What keeping it takes, along with the parts around it that are not kept yet.
    fn cost(&self, id: PartId) -> usize {
        let Part { frame, parent, is_kept, .. } = &self.parts[id.0];
        let own = frame.opening.len() + frame.if_cut.len() + frame.closing.len();
        if *is_kept { 0 } else { own + self.cost(*parent) }
    }

    /// False if it does not fit.
    pub fn keep(&mut self, mut id: PartId) -> bool {
        let Some(left) = self.room.checked_sub(self.cost(id)) else { return false };
        self.room = left;
        while !self.is_kept(id) {
            self.parts[id.0].is_kept = true;
            id = self.parts[id.0].parent;
        }
        true
    }

    /// Shares the room out, so that a small claim is met in full however large the others are. Each
    /// turn goes to the claim that would then have the least for its shares.
    pub fn share(&mut self, claims: &[&Claim]) {
        let turn = |draft: &Self, claim: usize, part: usize, had: usize| {
            let Claim { parts, extra_shares } = claims[claim];
            let would_have = had + draft.cost(*parts.get(part)?);
            Some(Reverse(Turn {
                per_share: would_have / (1 + extra_shares),
                claim,
                part,
                would_have,
            }))
        };
        let mut turns: BinaryHeap<_> =
            (0..claims.len()).filter_map(|claim| turn(self, claim, 0, 0)).collect();
        while let Some(Reverse(Turn { claim, part, would_have, .. })) = turns.pop() {
            if self.keep(claims[claim].parts[part]) {
                turns.extend(turn(self, claim, part + 1, would_have));
            }
        }
    }

    pub fn write_to(&self, text: &mut String) {
        self.write_part(Self::ROOT, text);
    }

    fn write_part(&self, id: PartId, text: &mut String) {
        let Part { frame, children, .. } = &self.parts[id.0];
        budget::make_room(0);
        text.push_str(&frame.opening);
        for &child in children.iter().filter(|&&child| self.is_kept(child)) {
            self.write_part(child, text);
        }
        let mut children = children.iter().map(|child| &self.parts[child.0]);
        if children.any(|child| !child.is_kept && !child.is_aside) {
            text.push_str(frame.if_cut);
        }
        text.push_str(&frame.closing);
    }
}

/// Ordered by its first field, and then by the order of the claims.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    per_share: usize,
    claim: usize,
    part: usize,
    would_have: usize,
}
