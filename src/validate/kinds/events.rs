//! Events, in the core group's older form and in their own group's stricter one.

use super::common::*;
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const SHORT: &[Rule] = &[Required, MaxBytes(128)];

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.Event", PATH_SEGMENT).and(older_event),
    Type::kind("events.v1.Event", DNS_SUBDOMAIN).and(event),
    Type::named("events.v1.EventSeries")
        .fields(&[("count", &[AtLeast(2)]), ("lastObservedTime", REQUIRED)]),
];

/// The names that one form of Event has for the fields that both have.
struct Names {
    subject: &'static str,
    controller: &'static str,
    note: &'static str,
}

fn older_event(event: At) {
    if event.has("eventTime") {
        timed(
            event,
            Names { subject: "involvedObject", controller: "reportingComponent", note: "message" },
        );
        return;
    }
    let theirs = event.path("involvedObject.namespace");
    let Some(own) = event.namespace() else { return };
    if own != if theirs.is_empty() { "default" } else { theirs.text() } {
        theirs.invalid("must be the Event's own namespace");
    }
}

fn event(event: At) {
    if !event.is_creation() {
        return;
    }
    event.field("eventTime").check(REQUIRED);
    event.field("type").check(&[Required, OneOf(&["Normal", "Warning"])]);
    for name in [
        "deprecatedCount",
        "deprecatedFirstTimestamp",
        "deprecatedLastTimestamp",
        "deprecatedSource",
    ] {
        if !event.field(name).is_empty() {
            event.field(name).forbid("in a new Event");
        }
    }
    timed(event, Names { subject: "regarding", controller: "reportingController", note: "note" });
}

fn timed(event: At, names: Names) {
    let theirs = event.field(names.subject).field("namespace");
    if event.namespace().is_some_and(|own| !matches!(own, "default" | "kube-system")) {
        theirs.require("unless the Event is in default or kube-system");
    }
    event.field(names.controller).check(&[Required, Is(QUALIFIED_NAME)]);
    event.field(names.note).check(&[MaxBytes(1024)]);
    for name in ["action", "reason", "reportingInstance"] {
        event.field(name).check(SHORT);
    }
}
