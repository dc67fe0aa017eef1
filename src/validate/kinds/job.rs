//! Jobs and CronJobs.

use foldhash::HashSet;

use super::common::*;
use super::pod;
use crate::data::value::{Map, Value};
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::metadata::{self, SELECTOR};
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const NAME_LABELS: [&str; 2] = ["batch.kubernetes.io/job-name", "job-name"];
const UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];
/// Bounds that keep an indexed Job's status small.
const MANY_INDEXES: i64 = 100_000;
const FEW_INDEXES: i64 = 10_000;

pub(super) const TYPES: &[Type] = &[
    Type::kind("batch.v1.Job", DNS_SUBDOMAIN).and(job),
    Type::named("batch.v1.JobSpec")
        .fields(&[
            ("activeDeadlineSeconds", NOT_NEGATIVE),
            ("backoffLimit", NOT_NEGATIVE),
            ("backoffLimitPerIndex", NOT_NEGATIVE),
            ("completionMode", &[OneOf(&["NonIndexed", "Indexed"])]),
            ("completions", NOT_NEGATIVE),
            ("managedBy", &[MaxBytes(63), Is(DOMAIN_AND_PATH)]),
            ("maxFailedIndexes", &[Between(0, MANY_INDEXES)]),
            ("parallelism", NOT_NEGATIVE),
            ("podReplacementPolicy", &[OneOf(&["TerminatingOrFailed", "Failed"])]),
            ("template", &[With(pod::template)]),
            ("ttlSecondsAfterFinished", NOT_NEGATIVE),
        ])
        .and(spec),
    Type::named("batch.v1.PodFailurePolicy").fields(&[("rules", &[MaxItems(20)])]),
    Type::named("batch.v1.PodFailurePolicyRule")
        .fields(&[
            ("action", &[Required, OneOf(&["FailJob", "FailIndex", "Ignore", "Count"])]),
            ("onPodConditions", &[MaxItems(20)]),
        ])
        .and(|rule| rule.exactly_one_of(&["onExitCodes", "onPodConditions"])),
    Type::named("batch.v1.PodFailurePolicyOnExitCodesRequirement")
        .fields(&[
            ("operator", &[Required, OneOf(&["In", "NotIn"])]),
            ("values", &[Required, MaxItems(255), Unique]),
        ])
        .and(exit_codes),
    Type::named("batch.v1.PodFailurePolicyOnPodConditionsPattern").fields(&[
        ("status", &[Required, OneOf(&["True", "False", "Unknown"])]),
        ("type", &[Required, Is(QUALIFIED_NAME)]),
    ]),
    Type::named("batch.v1.SuccessPolicy").fields(&[("rules", &[Required, MaxItems(20)])]),
    Type::named("batch.v1.SuccessPolicyRule")
        .fields(&[("succeededCount", NOT_NEGATIVE), ("succeededIndexes", &[MaxBytes(64 << 10)])])
        .and(|rule| rule.at_least_one_of(&["succeededCount", "succeededIndexes"])),
    Type::kind("batch.v1.CronJob", DNS_SUBDOMAIN).and(cron_job),
    Type::named("batch.v1.CronJobSpec").fields(&[
        ("concurrencyPolicy", &[OneOf(&["Allow", "Forbid", "Replace"])]),
        ("failedJobsHistoryLimit", NOT_NEGATIVE),
        ("schedule", &[Required, With(schedule)]),
        ("startingDeadlineSeconds", NOT_NEGATIVE),
        ("successfulJobsHistoryLimit", NOT_NEGATIVE),
        ("timeZone", &[Is(TIME_ZONE)]),
    ]),
];

fn spec(spec: At) {
    let restart = spec.path("template.spec.restartPolicy");
    if restart.is("Always") {
        let message =
            "must be set to OnFailure or Never in a Job, where the default, Always, is not allowed";
        restart.refuse_field(RefusalCode::Required, message);
    }
    if !spec.has("backoffLimitPerIndex") {
        spec.field("maxFailedIndexes").forbid("without `backoffLimitPerIndex`");
    }
    if spec.field("completionMode").is("Indexed") {
        indexed(spec);
    } else {
        spec.field("backoffLimitPerIndex").forbid("unless `completionMode` is Indexed");
        spec.field("successPolicy").forbid("unless `completionMode` is Indexed");
    }
    if spec.has("podFailurePolicy") {
        failure_policy(spec);
    }
}

fn indexed(spec: At) {
    spec.field("completions").require("when `completionMode` is Indexed");
    let Some(completions) = spec.field("completions").int() else { return };
    let (parallelism, failed) = (spec.field("parallelism"), spec.field("maxFailedIndexes"));
    if completions > MANY_INDEXES && spec.has("backoffLimitPerIndex") {
        failed.check(&[Required, Between(0, FEW_INDEXES)]);
        parallelism.check(&[Between(0, FEW_INDEXES)]);
    } else {
        parallelism.check(&[Between(0, MANY_INDEXES)]);
    }
    if failed.int().is_some_and(|count| count > completions) {
        failed.invalid("cannot be more than `completions`");
    }
    for rule in spec.path("successPolicy.rules").items() {
        let (indexes, count) = (rule.field("succeededIndexes"), rule.field("succeededCount"));
        let available = if indexes.is_set() {
            count_indexes(indexes.text(), completions)
        } else {
            Some(completions)
        };
        match available {
            None => indexes.invalid("must be rising indexes below `completions`, such as `0,2-4`"),
            Some(available) if count.int().is_some_and(|count| count > available) => {
                count.invalid("cannot be more than the indexes that there are to succeed");
            }
            Some(_) => {}
        }
    }
}

/// None unless the text is a list of rising indexes and ranges, all below `end`.
fn count_indexes(text: &str, end: i64) -> Option<i64> {
    let (mut count, mut previous) = (0, -1);
    for range in text.split(',').filter(|_| !text.is_empty()) {
        let (first, last): (i64, i64) = match range.split_once('-') {
            Some((first, last)) => Some((first.parse().ok()?, last.parse().ok()?))
                .filter(|(first, last)| first < last)?,
            None => range.parse().ok().map(|index| (index, index))?,
        };
        if first <= previous || last >= end {
            return None;
        }
        count += last - first + 1;
        previous = last;
    }
    Some(count)
}

fn failure_policy(spec: At) {
    const CONDITION: &str = "in a Job with a `podFailurePolicy`";
    let pod = spec.path("template.spec");
    if pod.field("restartPolicy").is("OnFailure") {
        pod.field("restartPolicy").invalid(format!("must be Never {CONDITION}"));
    }
    if spec.field("podReplacementPolicy").is("TerminatingOrFailed") {
        spec.field("podReplacementPolicy").invalid(format!("must be Failed {CONDITION}"));
    }
    let containers = pod.field("containers").items().chain(pod.field("initContainers").items());
    let names: HashSet<&str> = containers.map(|it| it.field("name").text()).collect();
    for rule in spec.path("podFailurePolicy.rules").items() {
        if rule.field("action").is("FailIndex") && !spec.has("backoffLimitPerIndex") {
            rule.field("action").invalid("is allowed only with `backoffLimitPerIndex`");
        }
        let container = rule.path("onExitCodes.containerName");
        if container.is_set() && !names.contains(container.text()) {
            container.invalid("must be the name of one of the Pod's containers");
        }
    }
}

fn exit_codes(requirement: At) {
    let codes = requirement.field("values");
    if !codes.items().map(At::int).is_sorted() {
        codes.invalid("must be in rising order");
    }
    if requirement.field("operator").is("In") && codes.items().any(|code| code.int() == Some(0)) {
        codes.invalid("cannot have 0, which is no failure, when `operator` is In");
    }
}

fn job(job: At) {
    let (name, spec) = (job.path("metadata.name"), job.field("spec"));
    let selector = spec.field("selector");
    if spec.field("manualSelector").is_true() {
        selector.check(&[Required, SELECTOR]);
        metadata::is_selected(spec.path("template.metadata.labels"), selector);
    } else if job.is_creation() {
        generated_selector(name, spec);
    } else if job.old_object().is_some_and(|old| old["spec"]["manualSelector"] == true) {
        spec.field("manualSelector").invalid("must stay true, since `selector` cannot change");
    }
    if spec.field("completionMode").is("Indexed")
        && let Some(completions @ 1..) = spec.field("completions").int()
        && is_dns_subdomain(name.text())
        && !is_dns_label(&format!("{}-{}", name.text(), completions - 1))
    {
        name.invalid(
            "must have no dots, and leave room within 63 bytes for `-` and the last index",
        );
    }
}

/// The server labels the Pods with the Job's name and its new UID, and selects them by that.
fn generated_selector(name: At, spec: At) {
    if name.len() > 63 {
        name.invalid("must be at most 63 bytes long, since it becomes the value of a label");
    }
    let labels = spec.path("template.metadata.labels");
    for key in UID_LABELS {
        labels.field(key).forbid("unless `manualSelector` is true");
    }
    for label in NAME_LABELS.map(|key| labels.field(key)) {
        if label.is_set() && label.value() != name.value() {
            label.invalid("must be the Job's name unless `manualSelector` is true");
        }
    }
    let named = NAME_LABELS.map(|key| (key.into(), name.value().clone()));
    let identified = UID_LABELS.map(|key| (key.into(), Value::from("a new UID")));
    let generated = Value::Object(Map::from_iter(named.into_iter().chain(identified)));
    let selector = spec.field("selector");
    selector.check(&[SELECTOR]);
    if !metadata::selects(selector.value(), &generated) {
        selector.forbid("unless `manualSelector` is true");
    }
}

fn cron_job(cron_job: At) {
    let name = cron_job.path("metadata.name");
    if cron_job.is_creation() && name.len() > 52 {
        name.invalid("must be at most 52 bytes long, since its Jobs' names add 11 more");
    }
    let job = cron_job.path("spec.jobTemplate.spec");
    job.field("selector").forbid("in a CronJob");
    if job.field("manualSelector").is_true() {
        job.field("manualSelector").forbid("in a CronJob");
    }
}

fn schedule(schedule: At) {
    let names_zone = |text: &str| text.contains("TZ");
    if !names_zone(schedule.text()) {
        if let Err(demand) = cron::parse(schedule.text()) {
            schedule.invalid(demand);
        }
        return;
    }
    // A CronJob that has named its zone in this way may go on doing so.
    let old_schedule = schedule.old_object().and_then(|old| old["spec"]["schedule"].as_str());
    if !old_schedule.is_some_and(names_zone) {
        schedule.invalid("cannot name a time zone. Put that in `timeZone`");
    }
}
