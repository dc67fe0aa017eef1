//! One reason for a verdict.

use std::fmt::Write;

use serde::Serialize;
use utoipa::ToSchema;

use super::Strategy;
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::Value;
use crate::diagnostic::{Code, ReasonCode};
use crate::diff::{Change, Op};
use crate::kube::Resource;
use crate::redaction::Shown;

/// One finding that bears on a target's strategy.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Reason {
    #[schema(schema_with = ReasonCode::openapi_schema)]
    pub code: ReasonCode,
    /// What this reason alone calls for.
    pub strategy: Strategy,
    /// The reason, for people.
    pub message: String,
    /// The object that it is about, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
    /// The field that it is about, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
    /// The value on the running side, where there is one to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub before: Option<Shown>,
    /// The value on the desired side, where there is one to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub after: Option<Shown>,
}

impl Strategy {
    /// What a reason calls for under the standard rules.
    pub fn called_for_by(code: ReasonCode) -> Self {
        use ReasonCode::*;
        match code {
            ImageChanged | PodTemplateChanged | SpecChanged | ConfigAdded | ConfigChanged
            | ConfigRemoved | WorkloadAdded | AlwaysUsePipeline | CommitMatched => {
                Self::PipelineSync
            }
            Scaled | WorkloadRemoved | ResourceAdded | ResourceChanged | ResourceRemoved
            | NoRunningWorkloads | NoDesiredWorkloads | TargetRemoved | NoPipeline => {
                Self::QuickSync
            }
        }
    }
}

impl Reason {
    /// About a whole target.
    pub(super) fn new(code: ReasonCode, message: impl Into<String>) -> Self {
        budget::make_room(0);
        Self {
            code,
            strategy: Strategy::called_for_by(code),
            message: message.into(),
            resource: None,
            path: None,
            before: None,
            after: None,
        }
    }

    /// `what` ends a sentence that starts with the resource.
    pub(super) fn about(resource: &Resource, code: ReasonCode, what: std::fmt::Arguments) -> Self {
        const USUAL_BYTES: usize = 96;
        let mut message = String::with_capacity(USUAL_BYTES);
        write!(message, "{resource} {what}").ok();
        Self { resource: Some(resource.clone()), ..Self::new(code, message) }
    }

    pub(super) fn of_change(resource: &Resource, code: ReasonCode, change: Change) -> Self {
        let Change { path, op, before, after } = change;
        let about = |what: std::fmt::Arguments| Self::about(resource, code, what);
        let reason = match (code, op) {
            (ReasonCode::ImageChanged, _) => {
                about(format_args!("changes image from {} to {}", plain(&before), plain(&after)))
            }
            (ReasonCode::Scaled, _) => {
                about(format_args!("scales from {} to {}", plain(&before), plain(&after)))
            }
            (_, Op::Add) => about(format_args!("adds {path}")),
            (_, Op::Replace) => about(format_args!("changes {path}")),
            (_, Op::Remove) => about(format_args!("removes {path}")),
        };
        Self { path: Some(path), before, after, ..reason }
    }
}

/// A value as part of a sentence. A string that could be taken for a number keeps its quotes.
fn plain(shown: &Option<Shown>) -> String {
    match shown.as_ref().map(Shown::value) {
        None => "none".into(),
        Some(Value::String(text)) if text.trim().parse::<f64>().is_err() => text.to_string(),
        Some(other) => other.as_json().to_string(),
    }
}
