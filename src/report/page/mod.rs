//! The whole plan as one HTML page. It is complete without its script, which only filters it.

mod cards;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::lines::Mark;
use super::outline::{CAUSES, DANGERS, REFUSALS, Summary, WARNINGS};
use super::place::{KindName, Label, Targets};
use super::printable;
use super::repeats::{Groups, grouped};
use super::sentence::{Remark, Span, plain, plural};
use crate::budget::{self, CountedBytes, Table};
use crate::diagnostic::Code;
use crate::plan::{Counts, Plan};
use cards::{Card, cards};

const STYLE: &str = include_str!("../../../templates/page.css");
const SCRIPT: &str = include_str!("../../../templates/page.js");

/// Items of a list after which the rest are folded, so that one list cannot bury the next.
const UNFOLDED: usize = 15;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    plan: &'a Plan,
    summary: Summary<'a>,
    rows: Vec<TargetRow<'a>>,
    cards: &'a [Card<'a>],
    kinds: BTreeSet<KindName<'a>>,
    /// An object has one card for each action that it has on some target.
    cards_by_object: Groups<Label<'a>, &'a Card<'a>>,
}

struct TargetRow<'a> {
    position: usize,
    name: &'a str,
    verdict: &'static str,
    counts: Counts,
    refused: usize,
    dangers: usize,
}

/// The content security policy: the page's own style and script, and nothing else.
pub fn page_policy() -> &'static str {
    static POLICY: Table<String> = Table::new(|| {
        let [style, script] = [STYLE, SCRIPT].map(|text| STANDARD.encode(Sha256::digest(text)));
        format!(
            "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; \
            base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
        )
    });
    &POLICY
}

pub fn page(plan: &Plan) -> String {
    let (summary, cards) = (Summary::of(plan), cards(plan));
    let page = Page {
        plan,
        rows: target_rows(plan, &summary.dangers),
        summary,
        cards: &cards,
        kinds: cards.iter().map(|card| card.label.kind).collect(),
        cards_by_object: grouped(cards.iter().map(|card| (card.label, card))),
    };
    let mut html = CountedBytes(Vec::new());
    page.write_into(&mut html).expect("writing to memory cannot fail");
    // The page may be printed into a job's log, like any other output.
    let html = String::from_utf8_lossy(&html.0);
    budget::make_room(html.len());
    let mut harmless = String::with_capacity(html.len());
    for line in html.split('\n') {
        budget::make_room(line.len());
        harmless.extend([&printable(line), "\n"]);
    }
    harmless
}

/// Those that need a look come first.
fn target_rows<'a>(plan: &'a Plan, dangers: &[Remark]) -> Vec<TargetRow<'a>> {
    let mut rows = Vec::with_capacity(plan.targets.len());
    for (position, target) in plan.targets.iter().enumerate() {
        let is_idle = !target.changes_objects() && target.verdict.reasons.is_empty();
        let verdict = if is_idle { "no changes" } else { target.verdict.strategy.name() };
        let (name, counts) = (target.name(), target.counts());
        rows.push(TargetRow {
            position,
            name,
            verdict,
            counts,
            refused: target.refused(),
            dangers: 0,
        });
    }
    for &position in dangers.iter().flat_map(|danger| danger.targets.positions()) {
        rows[position].dangers += 1;
    }
    rows.sort_by_cached_key(|row| {
        let target = &plan.targets[row.position];
        Reverse((row.refused, row.dangers, target.verdict.strategy, target.changes_objects()))
    });
    rows
}

impl<'a> Page<'a> {
    /// The object's card for one of these targets.
    fn id_of(&self, object: &Label<'a>, targets: &Targets) -> Option<&str> {
        let cards = self.cards_by_object.get(object)?;
        cards.iter().find(|card| card.targets.overlap(targets)).map(|card| card.id.as_str())
    }

    /// For the script, as in `0-58 60`.
    fn ranges(&self, targets: &Targets) -> String {
        let runs = targets.positions().chunk_by(|position, next| position + 1 == *next);
        let range = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        runs.map(range).collect::<Vec<_>>().join(" ")
    }

    /// Words that follow "on".
    fn scope(&self, targets: &Targets) -> String {
        if targets.are_too_many_to_name(self.plan) {
            return plural(targets.len(), "target");
        }
        targets.describe(self.plan).map(|words| plain(&words)).unwrap_or_default()
    }

    /// Empty if the scope tells them.
    fn unnamed(&self, targets: &Targets) -> String {
        let is_needed = targets.are_too_many_to_name(self.plan);
        if is_needed { targets.names(self.plan).join(", ") } else { String::new() }
    }
}
