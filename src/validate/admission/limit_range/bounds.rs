//! A LimitRange's least, most and ratio, held against containers, whole Pods and claims.

use super::Range;
use super::defaults::{Defaults, Figure};
use crate::data::value::{Value, text};
use crate::diagnostic::RefusalCode;
use crate::kube::quantity;
use crate::validate::at::At;
use crate::validate::findings::as_code;

/// The first minor version in which a whole Pod's own resources count.
const POD_LEVEL_RESOURCES: u8 = 34;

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
    fn on(self, figure: Figure) -> Option<i128> {
        if figure == Figure::Request { self.request } else { self.limit }
    }

    fn place(self, figure: Figure) -> At<'a> {
        if self.at.value().is_array() {
            self.at
        } else {
            self.at.field(figure.field()).field(self.name)
        }
    }
}

/// One LimitRange's bounds.
pub struct Bounds<'a> {
    pub range: &'a Range<'a>,
    pub defaults: &'a Defaults<'a>,
}

impl<'a> Bounds<'a> {
    pub fn pod(&self, spec: At<'a>) {
        for container in
            spec.field("initContainers").items().chain(spec.field("containers").items())
        {
            let usage = |name| {
                let amount = |figure| self.defaults.amount(container.value(), figure, name);
                let (request, limit) = (amount(Figure::Request), amount(Figure::Limit));
                Usage {
                    owner: "a container",
                    at: container.field("resources"),
                    name,
                    request,
                    limit,
                }
            };
            self.range
                .items_for("Container")
                .for_each(|item| self.item(item, Figure::Limit, usage));
            self.default_limits(container.value(), usage);
        }
        let usage = |name| {
            let (request, limit) =
                (self.total(spec, Figure::Request, name), self.total(spec, Figure::Limit, name));
            Usage { owner: "a whole Pod", at: spec.field("containers"), name, request, limit }
        };
        self.range.items_for("Pod").for_each(|item| self.item(item, Figure::Limit, usage));
    }

    pub fn claim(&self, resources: At<'a>) {
        let usage = |name| {
            let request = resources.field("requests").field(name).amount();
            Usage { owner: "a claim", at: resources, name, request, limit: None }
        };
        self.range
            .items_for("PersistentVolumeClaim")
            .for_each(|item| self.item(item, Figure::Request, usage));
    }

    /// The most that the Pod's containers ask for at any one time. A sidecar runs beside all that
    /// start after it.
    fn total(&self, spec: At, figure: Figure, name: &'a str) -> Option<i128> {
        let own = spec.field("resources").field(figure.field()).field(name).amount();
        if own.is_some() && spec.minor() >= POD_LEVEL_RESOURCES {
            return own;
        }
        let add = |sum: Option<i128>, container: At| {
            let amount = self.defaults.amount(container.value(), figure, name);
            amount.map(|amount| sum.unwrap_or(0).saturating_add(amount)).or(sum)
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

    /// `capped` is the figure that has to be set where there is a maximum.
    fn item(&self, item: &'a Value, capped: Figure, usage: impl Fn(&'a str) -> Usage<'a>) {
        let bounds = |field: &str| item[field].as_object().into_iter().flatten();
        for (name, least) in bounds("min") {
            self.bound(usage(name), Figure::Request, "at least", least, |amount, least| {
                amount >= least
            });
        }
        for (name, most) in bounds("max") {
            self.bound(usage(name), capped, "at most", most, |amount, most| amount <= most);
        }
        for (name, ratio) in bounds("maxLimitRequestRatio").filter(|_| capped == Figure::Limit) {
            self.ratio(usage(name), ratio);
        }
    }

    fn bound(
        &self,
        usage: Usage,
        needed: Figure,
        words: &str,
        bound: &Value,
        holds: fn(i128, i128) -> bool,
    ) {
        let Some(amount) = quantity::amount(bound) else { return };
        let is_broken = |figure: &Figure| {
            usage.on(*figure).map_or(*figure == needed, |own| !holds(own, amount))
        };
        // A request that follows the limit needs no word of its own.
        if let Some(figure) = [needed].into_iter().chain(Figure::BOTH).find(is_broken) {
            let setting = if usage.on(figure).is_none() { "set, and " } else { "" };
            self.refuse(
                usage,
                figure,
                &format!("{setting}{words} {}", self.range.show(text(bound))),
            );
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
                Figure::Limit,
                &format!("at most {times} times the request, with both above zero"),
            );
        }
    }

    /// The server checks a request against a default limit as against one that is written.
    fn default_limits(&self, container: &Value, usage: impl Fn(&'a str) -> Usage<'a>) {
        for (&(figure, name), default) in &self.defaults.values {
            let usage = usage(name);
            let is_ours = figure == Figure::Limit && default.giver == self.range.name;
            let is_taken = self.defaults.taken_by(container, figure, name).is_some();
            // A maximum is also the default, and then says it all.
            let is_maximum =
                || self.range.items_for("Container").any(|it| it["max"][name] == *default.value);
            if is_ours && is_taken && usage.request > usage.limit && !is_maximum() {
                let demand = format!(
                    "at most {}, the limit that it gives where none is set",
                    self.range.show(text(default.value))
                );
                self.refuse(usage, Figure::Request, &demand);
            }
        }
    }

    fn refuse(&self, usage: Usage, figure: Figure, demand: &str) {
        let place = usage.place(figure);
        // Decoding reports it, or it is a deployer's variable.
        if place.value().is_string() && place.amount().is_none() {
            return;
        }
        let (range, name) = (as_code(self.range.name), as_code(usage.name));
        let message = format!(
            "The LimitRange {range} needs {}'s {name} {} to be {demand}.",
            usage.owner,
            figure.noun()
        );
        place.refuse(RefusalCode::OutOfLimitRange, message);
    }
}
