//! The pull-request comment, which spends its room by importance.

mod changes;
mod draft;
mod identity;
mod text;

use url::Url;

use super::outline::{CAUSES, DANGERS, REFUSALS, Summary, WARNINGS};
use super::sentence::{NAMED, Remark, Sentence, code, plural, prose};
use super::warnings::Kind;
use crate::diagnostic::Code;
use crate::plan::Plan;
use changes::Changes;
use draft::{Claim, Draft};
pub use identity::{TITLE, bytes_for_key, comment_with_key, marker, notice_comment};

/// In place of the footer, where a long verdict leaves no room for that.
const NO_ROOM: &str = "\n_Left out to fit: all the rest._\n";

pub fn markdown(plan: &Plan, max_bytes: usize, details_url: Option<&Url>) -> String {
    let Summary { verdict, tally, refusals, causes, dangers, warnings } = Summary::of(plan);
    let mut comment = identity::heading(verdict);
    let mut draft = Draft::new(max_bytes.saturating_sub(comment.len()));
    let tally = draft.add(Draft::ROOT, format!("\n{tally}\n"));
    let link = details_url.map(|url| format!("\n{}\n", text::link("Open the full plan", url)));
    let link = link.map(|link| draft.add(Draft::ROOT, link));
    let sentences = |remarks: Vec<Remark<'_>>| -> Vec<String> {
        remarks.iter().map(|remark| text::bullet(&remark.sentence)).collect()
    };
    let mut refusals = add_list(&mut draft, REFUSALS, sentences(refusals));
    // They get most of the room, but cannot crowd out a deletion.
    refusals.extra_shares = 3;
    let causes = add_list(&mut draft, CAUSES, sentences(causes));
    let dangers = add_list(&mut draft, DANGERS, sentences(dangers));
    let warnings = warnings.into_iter().flat_map(first_few).map(|it| text::bullet(&it)).collect();
    let warnings = add_list(&mut draft, WARNINGS, warnings);
    let changes = Changes::add_to(&mut draft, plan);
    let lists = Lists { refusals, dangers, causes, warnings };

    // Nothing is kept yet, so this is as long as the footer can get.
    let footer_bytes = footer(&draft, &lists, &changes, false).len();
    if comment.len() + footer_bytes > max_bytes {
        return comment + NO_ROOM;
    }
    draft.reserve(footer_bytes);
    let is_linked = link.is_some_and(|link| draft.keep(link));
    draft.keep(tally);
    draft.share(&[&lists.refusals, &lists.dangers, &lists.causes, &changes.names, &lists.warnings]);
    if left_out(&draft, &changes.names) == 0 {
        draft.share(&[&changes.further]);
        draft.share(&Vec::from_iter(&changes.short));
        draft.share(&Vec::from_iter(&changes.long));
    }
    draft.write_to(&mut comment);
    comment + &footer(&draft, &lists, &changes, is_linked)
}

struct Lists {
    refusals: Claim,
    dangers: Claim,
    causes: Claim,
    warnings: Claim,
}

fn add_list(draft: &mut Draft, heading: &str, bullets: Vec<String>) -> Claim {
    let list = draft.add(Draft::ROOT, format!("\n#### {heading}\n"));
    let parts = bullets.into_iter().map(|bullet| draft.add(list, bullet + "\n")).collect();
    Claim { parts, extra_shares: 0 }
}

/// Some warnings have a message for each file or field, and hundreds of those say no more than a few.
fn first_few(kind: Kind<'_>) -> Vec<Sentence<'_>> {
    let more = kind.remarks.len().saturating_sub(NAMED);
    let mut sentences: Vec<_> =
        kind.remarks.into_iter().take(NAMED).map(|it| it.sentence).collect();
    if more > 0 {
        sentences
            .push(vec![prose(format!("and {more} more of the kind ")), code(kind.code.name())]);
    }
    sentences
}

fn left_out(draft: &Draft, claim: &Claim) -> usize {
    claim.parts.iter().filter(|&&part| !draft.is_kept(part)).count()
}

/// Empty if nothing is left out.
fn footer(draft: &Draft, lists: &Lists, changes: &Changes, is_linked: bool) -> String {
    let counts = [
        (left_out(draft, &lists.refusals), "refusal"),
        (left_out(draft, &lists.dangers), "dangerous item"),
        (left_out(draft, &lists.causes), "cause"),
        (left_out(draft, &lists.warnings), "warning"),
        (left_out(draft, &changes.names), "changed object"),
        (left_out(draft, &changes.further), "further change"),
        (changes.lines_left_out(draft), "diff line"),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| plural(*count, noun))
        .collect();
    if counts.is_empty() {
        return String::new();
    }
    let rest = if is_linked {
        "The full plan, linked above, has everything."
    } else {
        "`--output html` or `Accept: text/html` gives everything."
    };
    format!("\n_Left out to fit: {}. {rest}_\n", counts.join(", "))
}
