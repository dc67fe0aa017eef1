//! The comment's last part: for each set of targets, the changed objects and a folded diff.

use super::draft::{Claim, Draft, Frame, PartId};
use super::text::{backticks_around, bullet, diff_line, sentence};
use crate::plan::Plan;
use crate::report::diffs::Diff;
use crate::report::lines::{Line, Mark};
use crate::report::outline::{CHANGES, Section, sections};
use crate::report::roster::Row;

/// A change of up to this many lines is shown whole or not at all. A longer one is cut by as many.
const SHORT_CHANGE_LINES: usize = 12;

/// The parts that the changes have added to a draft.
#[derive(Default)]
pub struct Changes {
    pub names: Claim,
    /// Which objects differ on some targets in more than their names tell.
    pub further: Claim,
    /// One for each diff. A changed field says more than a piece of a long file, so these go first.
    pub short: Vec<Claim>,
    pub long: Vec<Claim>,
    /// Every part inside a fence, with the number of its lines.
    excerpts: Vec<(PartId, usize)>,
}

impl Changes {
    pub fn add_to(draft: &mut Draft, plan: &Plan) -> Self {
        let mut changes = Self::default();
        let heading = draft.add(Draft::ROOT, format!("\n#### {CHANGES}\n"));
        for section in sections(plan) {
            let scope = section.scope.as_ref().map(|words| format!("\nOn {}:\n", sentence(words)));
            let part = draft.add(heading, scope.unwrap_or_default());
            changes.add_names(draft, part, &section.rows);
            let further = section.further_objects().map(|words| bullet(&words) + "\n");
            changes.further.parts.extend(further.map(|line| draft.add(part, line)));
            changes.add_diffs(draft, part, &section, plan);
        }
        changes
    }

    pub fn lines_left_out(&self, draft: &Draft) -> usize {
        let left_out = self.excerpts.iter().filter(|(part, _)| !draft.is_kept(*part));
        left_out.map(|(_, lines)| lines).sum()
    }

    fn add_names(&mut self, draft: &mut Draft, section: PartId, rows: &[Row]) {
        for Row { opening, names, .. } in rows {
            let frame = Frame { opening: bullet(opening), if_cut: ", …", closing: "\n".into() };
            let row = draft.add(section, frame);
            for (position, name) in names.iter().enumerate() {
                let separator = if position == 0 { "" } else { ", " };
                self.names.parts.push(draft.add(row, format!("{separator}{}", sentence(name))));
            }
        }
    }

    fn add_diffs(&mut self, draft: &mut Draft, parent: PartId, section: &Section, plan: &Plan) {
        let fold = draft.add(parent, Frame::default());
        let mut fence = Fence { draft, longest: 3 };
        for diff in &section.diffs {
            self.add_diff(&mut fence, fold, diff, section.targets.len());
        }
        self.add_aside(&mut fence, fold, &section.target_lines(plan));
        let summary = if section.diffs.is_empty() { "Targets" } else { "Diff" };
        let ticks = "`".repeat(fence.longest);
        *draft.frame_mut(fold) = Frame {
            opening: format!("\n<details><summary>{summary}</summary>\n\n{ticks}diff\n"),
            if_cut: "# more is left out\n",
            closing: format!("{ticks}\n\n</details>\n"),
        };
    }

    fn add_diff(&mut self, fence: &mut Fence, fold: PartId, diff: &Diff, targets: usize) {
        let opening = fence.text_of(&[Line::new(Mark::Heading, &diff.heading)]);
        let frame = Frame { opening, if_cut: "  … (cut)\n", closing: String::new() };
        let part = fence.draft.add(fold, frame);
        // What many clusters get counts for more, but must not crowd out what only one gets.
        let extra_shares = (targets * diff.objects.len()).max(1).ilog2() as usize;
        let (short, long): (Vec<_>, Vec<_>) =
            diff.changes.iter().partition(|lines| lines.len() <= SHORT_CHANGE_LINES);
        let mut claim_for = |changes: Vec<&Vec<Line>>| {
            let excerpts = changes.into_iter().map(|lines| self.excerpts_of(fence, part, lines));
            Claim { parts: excerpts.flatten().collect(), extra_shares }
        };
        let (short, long) = (claim_for(short), claim_for(long));
        self.short.push(short);
        self.long.push(long);
        self.add_aside(fence, part, &diff.object_lines());
    }

    fn add_aside(&mut self, fence: &mut Fence, parent: PartId, names: &[Line]) {
        let parts = self.excerpts_of(fence, parent, names);
        parts.iter().for_each(|&part| fence.draft.set_aside(part));
        self.long.push(Claim { parts, extra_shares: 0 });
    }

    fn excerpts_of(&mut self, fence: &mut Fence, parent: PartId, lines: &[Line]) -> Vec<PartId> {
        let mut parts = Vec::new();
        for excerpt in lines.chunks(SHORT_CHANGE_LINES) {
            let text = fence.text_of(excerpt);
            let part = fence.draft.add(parent, text);
            self.excerpts.push((part, excerpt.len()));
            parts.push(part);
        }
        parts
    }
}

/// A code block that is being filled, with the number of backticks that nothing in it can close.
struct Fence<'d> {
    draft: &'d mut Draft,
    longest: usize,
}

impl Fence<'_> {
    fn text_of(&mut self, lines: &[Line]) -> String {
        let text: String = lines.iter().map(diff_line).collect();
        self.longest = backticks_around(&text, self.longest).len();
        text
    }
}
