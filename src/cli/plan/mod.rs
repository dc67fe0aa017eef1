//! `driftgate plan`: reads or checks out both sides, renders them, plans, and comments.

mod flags;
mod reports;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use super::folder::read_side;
use super::forge::Comment;
use super::options::Read;
use super::render::Location;
use super::{Outcome, git, note, print};
use crate::api::Uploads;
use crate::fleet::Side;
use crate::report::printable;
use reports::Report;

pub use flags::Options;

pub fn run(options: &Options) -> Outcome {
    let key = options.comment_key();
    let comment = options.comment.map(|forge| Comment::new(forge, key)).transpose()?;
    let report = make_report(options);
    if let (Err(_), Some(comment)) = (&report, &comment) {
        comment.withdraw();
    }
    let Report { output, markdown, complaint } = report?;
    let printed = print(&output);
    if let Some(complaint) = &complaint {
        note(&printable(complaint));
    }
    if let Some((comment, markdown)) = comment.zip(markdown) {
        comment.publish(&markdown)?;
    }
    printed?;
    Ok(if complaint.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn make_report(options: &Options) -> Read<Report> {
    let mut fields = options.fields()?;
    let here = Path::new(".");
    let first = options.running.as_deref().unwrap_or(here);
    let check_out = |range| git::check_out(range, first, options.request.render.is_some());
    // Files are read when they are needed, so the checkouts have to last until the plan is made.
    let checkouts = options.git.as_ref().map(check_out).transpose()?;
    // Desired comes first, since a failure to render it is more likely the change's own.
    let locations = match &checkouts {
        Some(sides) => [(Side::Desired, &sides.desired), (Side::Running, &sides.running)].map(
            |(side, checkout)| Location {
                side,
                folder: &checkout.path,
                bound: &checkout.top,
                stand_ins: &checkout.stand_ins,
            },
        ),
        None => {
            [(Side::Desired, options.desired.as_deref().unwrap_or(here)), (Side::Running, first)]
                .map(|(side, folder)| Location::of_folder(side, folder))
        }
    };
    let mut sides = Uploads::default();
    for Location { side, folder, bound, .. } in locations.iter().rev() {
        let in_repository = |error: Box<dyn Error>| match checkouts {
            Some(_) => error.to_string().replace(&format!("{}/", bound.display()), "").into(),
            None => error,
        };
        sides[*side] = Some(read_side(side.name(), folder).map_err(in_repository)?);
    }
    sides.live =
        options.live.as_deref().map(|path| read_side(Side::Live.name(), path)).transpose()?;
    if let Some(renderer) = &options.request.render {
        renderer.render(&locations, &mut sides, &mut fields)?;
    }
    match &options.source.server {
        Some(url) => reports::ask_service(url, &fields, sides, options),
        None => reports::plan_here(fields, sides, options),
    }
}
