//! LimitRanges: the defaults that they give containers, and their bounds on Pods and claims.

use std::collections::BTreeMap;

use super::context::Known;
use super::pods::Holder;
use super::review::Review;
use crate::budget;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::kube::quantity;
use crate::redaction::REDACTED;
use crate::validate::at::At;
use crate::validate::findings::as_code;
use crate::validate::{Assessment, Candidate};
use crate::warning::Warning;

/// The first minor version in which a whole Pod's own resources count.
const POD_LEVEL_RESOURCES: u8 = 34;

struct Range<'a> {
    name: &'a str,
    stored: Value,
    /// A `redact` rule covers some of it, so its bounds are not told.
    is_hidden: bool,
}

impl<'a> Range<'a> {
    fn all(review: &Review<'a>) -> Result<Vec<Self>> {
        let Candidate { context, namespace, schemas, .. } = *review.candidate;
        let read = |known: &'a Known<'a>| {
            let (stored, is_hidden) = (known.stored(schemas)?, review.hides_part_of(known)?);
            Ok(Self { name: &known.resource.name, stored, is_hidden })
        };
        context.list("", "LimitRange", Some(namespace)).into_iter().map(read).collect()
    }

    fn items_for(&self, subject: &str) -> impl Iterator<Item = &Value> {
        items(&self.stored["spec"]["limits"]).iter().filter(move |item| item["type"] == subject)
    }

    fn show<'b>(&self, bound: &'b str) -> &'b str {
        if self.is_hidden { REDACTED } else { bound }
    }
}

/// One of the two lists of a container's `resources`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    Request,
    Limit,
}

impl List {
    const BOTH: [Self; 2] = [Self::Request, Self::Limit];

    fn field(self) -> &'static str {
        if self == Self::Request { "requests" } else { "limits" }
    }

    fn noun(self) -> &'static str {
        if self == Self::Request { "request" } else { "limit" }
    }

    /// The field of a LimitRange that has its defaults.
    fn defaults(self) -> &'static str {
        if self == Self::Request { "defaultRequest" } else { "default" }
    }
}

/// What a namespace's LimitRanges give to a container that does not say, by list and resource.
#[derive(Default)]
struct Defaults<'a> {
    values: BTreeMap<(List, &'a str), Filling<'a>>,
}

struct Filling<'a> {
    value: &'a Value,
    /// The name of the LimitRange.
    giver: &'a str,
    /// Another LimitRange gives another value, and the server takes whichever it meets first.
    is_disputed: bool,
}

impl<'a> Defaults<'a> {
    fn of(ranges: &'a [Range<'a>]) -> Self {
        let mut defaults = Self::default();
        for (range, list) in ranges.iter().flat_map(|range| List::BOTH.map(|list| (range, list))) {
            // Within one LimitRange, the last item wins.
            let lists =
                range.items_for("Container").filter_map(|item| item[list.defaults()].as_object());
            let own: BTreeMap<_, _> =
                lists.flatten().map(|(name, value)| (name.as_str(), value)).collect();
            for (name, value) in own {
                let first = Filling { value, giver: range.name, is_disputed: false };
                let first = defaults.values.entry((list, name)).or_insert(first);
                first.is_disputed |= quantity::amount(first.value) != quantity::amount(value);
            }
        }
        defaults
    }

    /// The one that a container gets. A limit of its own is also its request, unless it has one.
    fn taken_by(&self, container: &Value, list: List, name: &'a str) -> Option<&Filling<'a>> {
        written(container, list, name).is_none().then(|| self.values.get(&(list, name)))?
    }

    fn is_disputed_in(&self, spec: &Value) -> bool {
        let mut disputed = self.values.iter().filter(|(_, default)| default.is_disputed);
        disputed.any(|(&(list, name), _)| {
            containers_of(spec).any(|it| written(it, list, name).is_none())
        })
    }

    /// What a container ends up with. None for no value, and for one that cannot be read.
    fn amount(&self, container: &Value, list: List, name: &'a str) -> Option<i128> {
        budget::make_room(0);
        let default = || self.taken_by(container, list, name).map(|default| default.value);
        quantity::amount(written(container, list, name).or_else(default)?)
    }
}

fn written<'a>(container: &'a Value, list: List, name: &str) -> Option<&'a Value> {
    let resources = &container["resources"];
    resources[list.field()].get(name).or_else(|| resources["limits"].get(name))
}

fn containers_of(spec: &Value) -> impl Iterator<Item = &Value> {
    items(&spec["initContainers"]).iter().chain(items(&spec["containers"]))
}

/// Does to a new Pod's spec what the server does before any policy sees it.
pub fn fill_defaults(spec: &mut Value, review: &Review) -> Result<()> {
    let ranges = Range::all(review)?;
    let defaults = Defaults::of(&ranges);
    for field in ["initContainers", "containers"] {
        for container in spec.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten() {
            // Requests come first, so that a default limit is not taken for the container's own.
            for (&(list, name), default) in &defaults.values {
                if written(container, list, name).is_none() {
                    container["resources"][list.field()][name] = default.value.clone();
                }
            }
        }
    }
    Ok(())
}

pub fn check_pod(holder: &Holder) -> Result<Assessment> {
    let ranges = Range::all(holder.review)?;
    let defaults = Defaults::of(&ranges);
    let mut found = Assessment::default();
    for range in &ranges {
        found.append(holder.judge(range.name, |root| {
            Bounds { range, defaults: &defaults }.pod(holder.pod(root).field("spec"));
        })?);
    }
    if defaults.is_disputed_in(holder.pod_spec()) {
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
    holder: &Holder,
    claims: impl for<'a> Fn(At<'a>) -> Vec<At<'a>>,
) -> Result<Assessment> {
    let mut found = Assessment::default();
    for range in &Range::all(holder.review)? {
        let bounds = Bounds { range, defaults: &Defaults::default() };
        found.append(holder.judge(range.name, |root| {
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
    fn on(self, list: List) -> Option<i128> {
        if list == List::Request { self.request } else { self.limit }
    }

    fn place(self, list: List) -> At<'a> {
        if self.at.value().is_array() {
            self.at
        } else {
            self.at.field(list.field()).field(self.name)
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
                let amount = |list| self.defaults.amount(container.value(), list, name);
                let (request, limit) = (amount(List::Request), amount(List::Limit));
                Usage {
                    owner: "a container",
                    at: container.field("resources"),
                    name,
                    request,
                    limit,
                }
            };
            self.range.items_for("Container").for_each(|item| self.item(item, List::Limit, usage));
            self.default_limits(container.value(), usage);
        }
        let usage = |name| {
            let (request, limit) =
                (self.total(spec, List::Request, name), self.total(spec, List::Limit, name));
            Usage { owner: "a whole Pod", at: spec.field("containers"), name, request, limit }
        };
        self.range.items_for("Pod").for_each(|item| self.item(item, List::Limit, usage));
    }

    fn claim(&self, resources: At<'a>) {
        let usage = |name| {
            let request = resources.field("requests").field(name).amount();
            Usage { owner: "a claim", at: resources, name, request, limit: None }
        };
        self.range
            .items_for("PersistentVolumeClaim")
            .for_each(|item| self.item(item, List::Request, usage));
    }

    /// The most that the Pod's containers ask for at any one time. A sidecar runs beside all that
    /// start after it.
    fn total(&self, spec: At, list: List, name: &'a str) -> Option<i128> {
        let own = spec.field("resources").field(list.field()).field(name).amount();
        if own.is_some() && spec.minor() >= POD_LEVEL_RESOURCES {
            return own;
        }
        let add = |sum: Option<i128>, container: At| match self.defaults.amount(
            container.value(),
            list,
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

    /// `capped` is the list that has to be set where there is a maximum.
    fn item(&self, item: &'a Value, capped: List, usage: impl Fn(&'a str) -> Usage<'a>) {
        let bounds = |field: &str| item[field].as_object().into_iter().flatten();
        for (name, least) in bounds("min") {
            self.bound(usage(name), List::Request, "at least", least, |amount, least| {
                amount >= least
            });
        }
        for (name, most) in bounds("max") {
            self.bound(usage(name), capped, "at most", most, |amount, most| amount <= most);
        }
        for (name, ratio) in bounds("maxLimitRequestRatio").filter(|_| capped == List::Limit) {
            self.ratio(usage(name), ratio);
        }
    }

    fn bound(
        &self,
        usage: Usage,
        needed: List,
        words: &str,
        bound: &Value,
        holds: fn(i128, i128) -> bool,
    ) {
        let Some(amount) = quantity::amount(bound) else { return };
        let is_broken =
            |list: &List| usage.on(*list).map_or(*list == needed, |own| !holds(own, amount));
        // A request that follows the limit needs no word of its own.
        if let Some(list) = [needed].into_iter().chain(List::BOTH).find(is_broken) {
            let setting = if usage.on(list).is_none() { "set, and " } else { "" };
            self.refuse(usage, list, &format!("{setting}{words} {}", self.range.show(text(bound))));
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
            let times = (billionths as f64 / 1e9).to_string();
            let times = self.range.show(&times);
            self.refuse(
                usage,
                List::Limit,
                &format!("at most {times} times the request, with both above zero"),
            );
        }
    }

    /// The server checks a request against a default limit as against one that is written.
    fn default_limits(&self, container: &Value, usage: impl Fn(&'a str) -> Usage<'a>) {
        for (&(list, name), default) in &self.defaults.values {
            let usage = usage(name);
            let is_ours = list == List::Limit && default.giver == self.range.name;
            let is_taken = self.defaults.taken_by(container, list, name).is_some();
            // A maximum is also the default, and then says it all.
            let is_maximum =
                self.range.items_for("Container").any(|it| it["max"][name] == *default.value);
            if is_ours && is_taken && !is_maximum && usage.request > usage.limit {
                let demand = format!(
                    "at most {}, the limit that it gives where none is set",
                    self.range.show(text(default.value))
                );
                self.refuse(usage, List::Request, &demand);
            }
        }
    }

    fn refuse(&self, usage: Usage, list: List, demand: &str) {
        let place = usage.place(list);
        // Decoding reports it, or it is a deployer's variable.
        if place.value().is_string() && place.amount().is_none() {
            return;
        }
        let (range, name) = (as_code(self.range.name), as_code(usage.name));
        let message = format!(
            "The LimitRange {range} needs {}'s {name} {} to be {demand}.",
            usage.owner,
            list.noun()
        );
        place.refuse(RefusalCode::OutOfLimitRange, message);
    }
}
