//! LimitRanges: the defaults that they give containers, and their bounds on Pods and claims.

use std::collections::BTreeMap;

use super::context::{Known, Standing};
use super::pods::Subject;
use super::review::Review;
use crate::budget;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::kube::quantity;
use crate::validate::Assessment;
use crate::validate::at::At;
use crate::validate::findings::as_code;
use crate::warning::Warning;

/// The first minor version in which a whole Pod's own resources count.
const POD_LEVEL_RESOURCES: u8 = 34;

struct Range<'a> {
    known: &'a Known<'a>,
    /// Its `spec.limits`, as stored.
    items: &'a [Value],
}

impl<'a> Range<'a> {
    fn all(review: &Review<'a>) -> Result<Vec<Self>> {
        let in_namespace = review.candidate.context.list("", "LimitRange", review.namespace_name());
        let read = |known: &'a Known<'a>| {
            Ok(Self {
                known,
                items: items(&known.stored(review.candidate.schemas)?["spec"]["limits"]),
            })
        };
        in_namespace.map(read).collect()
    }

    fn items_for(&self, subject: &str) -> impl Iterator<Item = &'a Value> {
        self.items.iter().filter(move |item| item["type"] == subject)
    }
}

/// One of the two lists of a container's `resources`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Requests,
    Limits,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Requests, Self::Limits];

    fn field(self) -> &'static str {
        if self == Self::Requests { "requests" } else { "limits" }
    }

    fn noun(self) -> &'static str {
        if self == Self::Requests { "request" } else { "limit" }
    }

    /// The field of a LimitRange that has its defaults.
    fn defaults(self) -> &'static str {
        if self == Self::Requests { "defaultRequest" } else { "default" }
    }
}

/// What a namespace's LimitRanges give to a container that does not say, by side and resource.
#[derive(Default)]
struct Defaults<'a> {
    values: BTreeMap<(Side, &'a str), Given<'a>>,
}

struct Given<'a> {
    value: &'a Value,
    giver: &'a Known<'a>,
    /// Another LimitRange gives another value, and the server takes whichever it meets first.
    is_disputed: bool,
}

impl<'a> Defaults<'a> {
    fn of(ranges: &[Range<'a>]) -> Self {
        let mut defaults = Self::default();
        for (range, side) in ranges.iter().flat_map(|range| Side::BOTH.map(|side| (range, side))) {
            // Within one LimitRange, the last item wins.
            let lists =
                range.items_for("Container").filter_map(|item| item[side.defaults()].as_object());
            let own: BTreeMap<_, _> =
                lists.flatten().map(|(name, value)| (name.as_str(), value)).collect();
            for (name, value) in own {
                let first = Given { value, giver: range.known, is_disputed: false };
                let first = defaults.values.entry((side, name)).or_insert(first);
                first.is_disputed |= quantity::amount(first.value) != quantity::amount(value);
            }
        }
        defaults
    }

    /// The one that a container gets. A limit of its own is also its request, unless it has one.
    fn taken_by(&self, container: &Value, side: Side, name: &'a str) -> Option<&Given<'a>> {
        written(container, side, name).is_none().then(|| self.values.get(&(side, name)))?
    }

    fn is_disputed_in(&self, spec: &Value) -> bool {
        let mut disputed = self.values.iter().filter(|(_, default)| default.is_disputed);
        disputed.any(|(&(side, name), _)| {
            containers_of(spec).any(|it| written(it, side, name).is_none())
        })
    }

    /// What a container ends up with. None for no value, and for one that cannot be read.
    fn amount(&self, container: &Value, side: Side, name: &'a str) -> Option<i128> {
        budget::make_room(0);
        let default = || self.taken_by(container, side, name).map(|default| default.value);
        quantity::amount(written(container, side, name).or_else(default)?)
    }
}

fn written<'a>(container: &'a Value, side: Side, name: &str) -> Option<&'a Value> {
    let resources = &container["resources"];
    resources[side.field()].get(name).or_else(|| resources["limits"].get(name))
}

fn containers_of(spec: &Value) -> impl Iterator<Item = &Value> {
    items(&spec["initContainers"]).iter().chain(items(&spec["containers"]))
}

/// Does to a new Pod's spec what the server does before any policy sees it.
pub fn fill_defaults(spec: &mut Value, review: &Review) -> Result<()> {
    let defaults = Defaults::of(&Range::all(review)?);
    for list in ["initContainers", "containers"] {
        for container in spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            // Requests come first, so that a default limit is not taken for the container's own.
            for (&(side, name), default) in &defaults.values {
                if written(container, side, name).is_none() {
                    container["resources"][side.field()][name] = default.value.clone();
                }
            }
        }
    }
    Ok(())
}

pub fn check_pod(subject: &Subject) -> Result<Assessment> {
    let ranges = Range::all(subject.review)?;
    let defaults = Defaults::of(&ranges);
    // One LimitRange's default can break another's bound.
    let has_news = ranges.iter().any(|range| range.known.standing == Standing::New);
    let mut found = Assessment::default();
    for range in &ranges {
        let name = &range.known.resource.name;
        let standing =
            range.known.standing.max(if has_news { Standing::New } else { Standing::Settled });
        found.append(subject.judge(name, standing, |root| {
            Bounds { range, defaults: &defaults }.pod(subject.pod(root).field("spec"));
        })?);
    }
    if defaults.is_disputed_in(subject.pod_spec()) {
        let why = "Two LimitRanges give different defaults, and the server may take either. With the first";
        found.soften(WarningCode::NotChecked, why);
        if found.warnings.is_empty() {
            let message =
                "Two LimitRanges give different defaults, and the server may take either.";
            found.warnings.push(Warning::new(WarningCode::NotChecked, message));
        }
    }
    Ok(found)
}

/// `claims` finds the claims, or the templates for them, in the whole object.
pub fn check_claims(
    subject: &Subject,
    claims: for<'a> fn(At<'a>) -> Vec<At<'a>>,
) -> Result<Assessment> {
    let mut found = Assessment::default();
    for range in &Range::all(subject.review)? {
        let bounds = Bounds { range, defaults: &Defaults::default() };
        found.append(subject.judge(&range.known.resource.name, range.known.standing, |root| {
            claims(root).into_iter().for_each(|claim| bounds.claim(claim.path("spec.resources")));
        })?);
    }
    Ok(found)
}

/// What a container, a Pod or a claim asks for of one resource.
#[derive(Clone, Copy)]
struct Usage<'a> {
    /// Such as "a container".
    owner: &'static str,
    /// Its `resources`, or for a whole Pod its containers.
    at: At<'a>,
    name: &'a str,
    request: Option<i128>,
    limit: Option<i128>,
}

impl<'a> Usage<'a> {
    fn on(self, side: Side) -> Option<i128> {
        if side == Side::Requests { self.request } else { self.limit }
    }

    fn place(self, side: Side) -> At<'a> {
        if self.at.value().is_array() {
            self.at
        } else {
            self.at.field(side.field()).field(self.name)
        }
    }
}

/// One LimitRange's bounds.
struct Bounds<'a> {
    range: &'a Range<'a>,
    defaults: &'a Defaults<'a>,
}

impl<'a> Bounds<'a> {
    fn pod(&self, spec: At<'a>) {
        for container in
            spec.field("initContainers").items().chain(spec.field("containers").items())
        {
            let usage = |name| {
                let amount = |side| self.defaults.amount(container.value(), side, name);
                let (request, limit) = (amount(Side::Requests), amount(Side::Limits));
                Usage {
                    owner: "a container",
                    at: container.field("resources"),
                    name,
                    request,
                    limit,
                }
            };
            self.range.items_for("Container").for_each(|item| self.item(item, Side::Limits, usage));
            self.default_limits(container.value(), usage);
        }
        let usage = |name| {
            let (request, limit) =
                (self.total(spec, Side::Requests, name), self.total(spec, Side::Limits, name));
            Usage { owner: "a whole Pod", at: spec.field("containers"), name, request, limit }
        };
        self.range.items_for("Pod").for_each(|item| self.item(item, Side::Limits, usage));
    }

    fn claim(&self, resources: At<'a>) {
        let usage = |name| {
            let request = resources.field("requests").field(name).amount();
            Usage { owner: "a claim", at: resources, name, request, limit: None }
        };
        self.range
            .items_for("PersistentVolumeClaim")
            .for_each(|item| self.item(item, Side::Requests, usage));
    }

    /// The most that the Pod's containers ask for at any one time. A sidecar runs beside all that
    /// start after it.
    fn total(&self, spec: At, side: Side, name: &'a str) -> Option<i128> {
        let own = spec.field("resources").field(side.field()).field(name).amount();
        if own.is_some() && spec.minor() >= POD_LEVEL_RESOURCES {
            return own;
        }
        let add = |sum: Option<i128>, container: At| match self.defaults.amount(
            container.value(),
            side,
            name,
        ) {
            Some(amount) => Some(sum.unwrap_or(0).saturating_add(amount)),
            None => sum,
        };
        let (mut sidecars, mut while_starting) = (None, None);
        for container in spec.field("initContainers").items() {
            let now = add(sidecars, container);
            while_starting = while_starting.max(now);
            if container.field("restartPolicy").is("Always") {
                sidecars = now;
            }
        }
        spec.field("containers").items().fold(sidecars, add).max(while_starting)
    }

    /// `capped` is the side that has to be set where there is a maximum.
    fn item(&self, item: &'a Value, capped: Side, usage: impl Fn(&'a str) -> Usage<'a>) {
        let bounds = |field: &str| item[field].as_object().into_iter().flatten();
        for (name, least) in bounds("min") {
            self.bound(usage(name), Side::Requests, "at least", least, |amount, least| {
                amount >= least
            });
        }
        for (name, most) in bounds("max") {
            self.bound(usage(name), capped, "at most", most, |amount, most| amount <= most);
        }
        for (name, ratio) in bounds("maxLimitRequestRatio").filter(|_| capped == Side::Limits) {
            self.ratio(usage(name), ratio);
        }
    }

    fn bound(
        &self,
        usage: Usage,
        needed: Side,
        words: &str,
        bound: &Value,
        holds: fn(i128, i128) -> bool,
    ) {
        let Some(amount) = quantity::amount(bound) else { return };
        let is_broken =
            |side: &Side| usage.on(*side).map_or(*side == needed, |own| !holds(own, amount));
        // A request that follows the limit needs no word of its own.
        if let Some(side) = [needed].into_iter().chain(Side::BOTH).find(is_broken) {
            let setting = if usage.on(side).is_none() { "set, and " } else { "" };
            self.refuse(usage, side, &format!("{setting}{words} {}", text(bound)));
        }
    }

    fn ratio(&self, usage: Usage, ratio: &Value) {
        let Some(billionths) = quantity::amount(ratio) else { return };
        let is_met = match (usage.request, usage.limit) {
            (Some(request @ 1..), Some(limit @ 1..)) => {
                limit as f64 / request as f64 * 1000.0 <= (billionths / 1_000_000) as f64
            }
            _ => false,
        };
        if !is_met {
            let times = billionths as f64 / 1e9;
            self.refuse(
                usage,
                Side::Limits,
                &format!("at most {times} times the request, with both above zero"),
            );
        }
    }

    /// The server checks a request against a default limit as against one that is written.
    fn default_limits(&self, container: &Value, usage: impl Fn(&'a str) -> Usage<'a>) {
        for (&(side, name), default) in &self.defaults.values {
            let usage = usage(name);
            let is_ours = side == Side::Limits && std::ptr::eq(default.giver, self.range.known);
            let is_taken = self.defaults.taken_by(container, side, name).is_some();
            if is_ours && is_taken && usage.request > usage.limit {
                let demand = format!(
                    "at most {}, the limit that it gives where none is set",
                    text(default.value)
                );
                self.refuse(usage, Side::Requests, &demand);
            }
        }
    }

    fn refuse(&self, usage: Usage, side: Side, demand: &str) {
        let place = usage.place(side);
        // Decoding reports it, or it is a deployer's variable.
        if place.value().is_string() && place.amount().is_none() {
            return;
        }
        let (range, name) = (as_code(&self.range.known.resource.name), as_code(usage.name));
        let message = format!(
            "The LimitRange {range} needs {}'s {name} {} to be {demand}.",
            usage.owner,
            side.noun()
        );
        place.refuse(RefusalCode::OutOfLimitRange, message);
    }
}
