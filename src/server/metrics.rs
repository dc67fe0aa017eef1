//! Prometheus metrics. Every label has a fixed set of values, unless clusters are to be named.

use std::sync::Mutex;
use std::time::Duration;

use axum::http::{Method, StatusCode};
use jiff::Timestamp;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use super::App;
use crate::history::Outcome;
use crate::locking::Locking;
use crate::plan::Plan;
use crate::store::Taken;
use crate::strategy::Strategy;

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    route: String,
    method: &'static str,
    status: u16,
}

type Label<V = &'static str> = [(&'static str, V); 1];

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    durations: Family<Label<String>, Histogram, fn() -> Histogram>,
    decisions: Family<Label, Counter>,
    conflicts: Counter,
    refused: Counter,
    plans_with_drift: Counter,
    plans_with_refusals: Counter,
    snapshot_ages: Family<Vec<(&'static str, String)>, Gauge>,
    /// As the database last told them, so that the ages go on rising while it is down.
    snapshots: Mutex<Vec<Taken>>,
    outcomes: Family<Label, Counter>,
    connections: Family<Label, Gauge>,
    bytes_in_flight: Gauge,
    working_bytes: Gauge,
    waiting_requests: Gauge,
}

/// What an answer adds to the counts. It goes with the response, since work may be attempted twice.
#[derive(Clone, Default)]
pub struct Findings {
    pub strategy: Option<Strategy>,
    pub conflicts: usize,
    /// Objects, not their refusals.
    pub refused: usize,
    pub outcome: Option<Outcome>,
    pub is_plan_with_drift: bool,
    pub is_plan_with_refusals: bool,
}

impl Findings {
    pub fn of_plan(plan: &Plan) -> Self {
        Self {
            strategy: Some(plan.strategy()),
            conflicts: plan.resources().map(|resource| resource.conflicts.len()).sum(),
            refused: plan.refused(),
            outcome: None,
            is_plan_with_drift: plan.has_drift(),
            is_plan_with_refusals: plan.refused() + plan.without_pods() > 0,
        }
    }
}

/// A client can invent methods.
pub fn method_name(method: &Method) -> &'static str {
    ["GET", "POST", "DELETE", "HEAD", "PUT", "PATCH", "OPTIONS"]
        .into_iter()
        .find(|known| method == known)
        .unwrap_or("other")
}

fn registered<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("driftgate");
        let all = &mut registry;
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.00025, 4.0, 9));
        Self {
            requests: registered(all, "http_requests", "Requests answered", Family::default()),
            durations: registered(
                all,
                "http_request_duration_seconds",
                "Time to answer",
                Family::new_with_constructor(histogram),
            ),
            decisions: registered(
                all,
                "decisions",
                "Strategies and plans decided",
                Family::default(),
            ),
            conflicts: registered(
                all,
                "conflicts",
                "Conflicts found by merges and plans",
                Counter::default(),
            ),
            refused: registered(
                all,
                "refused_objects",
                "Objects that the API server would refuse, in merges, plans and validations",
                Counter::default(),
            ),
            plans_with_drift: registered(
                all,
                "plans_with_drift",
                "Plans that found a hand edit",
                Counter::default(),
            ),
            plans_with_refusals: registered(
                all,
                "plans_with_refusals",
                "Plans in which an object or its Pods would be refused",
                Counter::default(),
            ),
            snapshot_ages: registered(
                all,
                "snapshot_age_seconds",
                "Age of the oldest stored snapshot, or of each if clusters are named",
                Family::default(),
            ),
            snapshots: Mutex::default(),
            outcomes: registered(
                all,
                "evaluations",
                "Evaluations, without dry runs and repeats",
                Family::default(),
            ),
            connections: registered(
                all,
                "db_pool_connections",
                "Connections to the database",
                Family::default(),
            ),
            bytes_in_flight: registered(
                all,
                "inflight_bytes",
                "Bytes of requests and answers in memory",
                Gauge::default(),
            ),
            working_bytes: registered(
                all,
                "working_bytes",
                "Bytes of memory set aside for work under way",
                Gauge::default(),
            ),
            waiting_requests: registered(
                all,
                "waiting_requests",
                "Requests that wait for room or for their turn",
                Gauge::default(),
            ),
            registry,
        }
    }

    pub fn request(&self, route: &str, method: &Method, status: StatusCode, elapsed: Duration) {
        self.requests
            .get_or_create(&RequestLabels {
                route: route.into(),
                method: method_name(method),
                status: status.as_u16(),
            })
            .inc();
        self.durations.get_or_create(&[("route", route.into())]).observe(elapsed.as_secs_f64());
    }

    pub fn findings(&self, findings: &Findings) {
        let &Findings { strategy, conflicts, refused, outcome, .. } = findings;
        if let Some(strategy) = strategy {
            self.decisions.get_or_create(&[("strategy", strategy.name())]).inc();
        }
        self.conflicts.inc_by(conflicts as u64);
        self.refused.inc_by(refused as u64);
        self.plans_with_drift.inc_by(findings.is_plan_with_drift.into());
        self.plans_with_refusals.inc_by(findings.is_plan_with_refusals.into());
        if let Some(outcome) = outcome {
            self.outcomes.get_or_create(&[("outcome", outcome.into())]).inc();
        }
    }

    pub fn note_snapshots(&self, all: Vec<Taken>) {
        *self.snapshots.locked() = all;
    }

    fn set_snapshot_ages(&self, snapshots: &[Taken], names_clusters: bool) {
        let now = Timestamp::now();
        self.snapshot_ages.clear();
        for Taken { tenant, cluster, at } in snapshots {
            let mut labels = Vec::new();
            if names_clusters {
                labels.extend([("tenant", tenant.clone()), ("cluster", cluster.clone())]);
            }
            let age = now.duration_since(*at).as_secs();
            self.snapshot_ages.get_or_create(&labels).set(age.max(0));
        }
    }

    pub fn encode(&self, app: &App) -> Result<String, std::fmt::Error> {
        // Held to the end, so that one scrape does not clear the ages that another is writing.
        let snapshots = self.snapshots.locked();
        self.set_snapshot_ages(&snapshots, app.settings.metrics_name_clusters);
        let (open, idle) = app.store.connections();
        self.connections.get_or_create(&[("state", "idle")]).set(idle as i64);
        self.connections
            .get_or_create(&[("state", "busy")])
            .set((i64::from(open) - idle as i64).max(0));
        let load = app.capacity.load();
        self.bytes_in_flight.set(load.inflight_bytes as i64);
        self.working_bytes.set(load.working_bytes as i64);
        self.waiting_requests.set(load.waiting_requests as i64);
        let mut encoded = String::new();
        text::encode(&mut encoded, &self.registry).map(|()| encoded)
    }
}
