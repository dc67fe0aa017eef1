//! The plan in the forms that were asked for, made here or by a service.

use serde_json::Value;
use url::Url;

use super::flags::{Options, Output};
use crate::api::requests::{PlanRequest, Planned};
use crate::api::{Uploads, read_beside_uploads};
use crate::cli::options::{Read, json_line};
use crate::cli::service::{Answer, Service, Upload, runtime};
use crate::diagnostic::Code;
use crate::plan::Reader;
use crate::report;

pub struct Report {
    pub output: String,
    /// With `--comment`.
    pub markdown: Option<String>,
    /// Why the plan is rejected, if it is.
    pub complaint: Option<String>,
}

pub fn ask_service(url: &Url, fields: &Value, sides: Uploads, options: &Options) -> Read<Report> {
    let service = Service::new(url, &options.source.sign_in)?;
    let (runtime, upload) = (runtime()?, Upload::new(fields, sides)?);
    let ask_for = |output| -> Read<Answer> {
        let answer = runtime.block_on(service.post("plan", &upload, media_type(output)))?;
        if answer.is_plan() { Ok(answer) } else { Err(answer.complaint().into()) }
    };
    let Answer { text, mut violation, .. } = ask_for(options.output)?;
    let markdown = match options.comment {
        None => None,
        Some(_) if options.output == Output::Markdown => Some(text.clone()),
        Some(_) => {
            let answer = ask_for(Output::Markdown)?;
            // A snapshot may have come in between, and the job must not pass beside a comment that rejects.
            violation = violation.or(answer.violation);
            Some(answer.text)
        }
    };
    let output = match options.output {
        Output::Json => json_line(&serde_json::from_str::<Value>(&text)?)?,
        _ => text,
    };
    Ok(Report { output, markdown, complaint: violation.map(|first| format!("--fail-on {first}")) })
}

fn media_type(output: Output) -> &'static str {
    match output {
        Output::Text => "text/x-ansi",
        Output::Json => "application/json",
        Output::Markdown => "text/markdown",
        Output::Html => "text/html",
    }
}

pub fn plan_here(fields: Value, sides: Uploads, options: &Options) -> Read<Report> {
    let reach = options.source.reach()?;
    let plan_for = |reader, fields, sides| -> Read<Planned> {
        let request: PlanRequest =
            read_beside_uploads(fields, PlanRequest::REQUIRED_SIDES, |_| true)?;
        Ok(request
            .run(sides, reader, &reach)
            .map_err(|error| format!("{error} [{}]", error.code.name()))?)
    };
    let reader = if options.output == Output::Json { Reader::Program } else { Reader::Person };
    // JSON spells changes as the server stores them, so the comment beside it takes a plan of its own.
    let for_comment = (options.comment.is_some() && reader == Reader::Program)
        .then(|| plan_for(Reader::Person, fields.clone(), sides.clone()))
        .transpose()?;
    let planned = plan_for(reader, fields, sides)?;
    let commented = for_comment.as_ref().unwrap_or(&planned);
    let markdown = options.comment.map(|_| commented.comment());
    let violation = planned.plan.violations.first().or(commented.plan.violations.first());
    let complaint = violation.map(|first| format!("--fail-on {first}"));
    let output = match options.output {
        Output::Text => report::terminal(&planned.plan),
        Output::Markdown => planned.comment(),
        Output::Html => report::page(&planned.plan),
        Output::Json => match planned.into_answer() {
            Ok(plan) => json_line(&plan)?,
            Err(rejection) => json_line(&rejection)?,
        },
    };
    Ok(Report { output, markdown, complaint })
}
