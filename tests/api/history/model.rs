//! Seeded random operations, held against a model that is plainly right.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::{acknowledge, evaluations, read_feed, state};
use crate::harness::Service;
use crate::harness::database::Database;
use crate::support::each;
use crate::support::objects::with;

crate::on_both_stores!(the_store_follows_the_model);

#[derive(Clone, Debug)]
enum Operation {
    Evaluate {
        state: usize,
        hour: Option<u8>,
        force: bool,
        leases: bool,
        dry_run: bool,
    },
    /// With the lease given out this many leases ago.
    Acknowledge {
        age: usize,
        succeeded: bool,
    },
    ExpireLease,
    Delete,
}

fn operation() -> impl Strategy<Value = Operation> {
    let rarely = || prop::bool::weighted(0.15);
    prop_oneof![
        12 => (0..3_usize, prop::option::of(0..9_u8), rarely(), any::<bool>(), rarely())
            .prop_map(|(state, hour, force, leases, dry_run)| Operation::Evaluate { state, hour, force, leases, dry_run }),
        5 => (0..2_usize, any::<bool>()).prop_map(|(age, succeeded)| Operation::Acknowledge { age, succeeded }),
        2 => Just(Operation::ExpireLease),
        1 => Just(Operation::Delete),
    ]
}

#[derive(Clone, Default)]
struct Model {
    /// Each revision and its state, since the last deletion.
    history: Vec<(u64, usize)>,
    revision: u64,
    acknowledged: u64,
    hour: Option<u8>,
    /// The latest lease, and its revision.
    lease: Option<(Value, u64)>,
    is_held: bool,
}

impl Model {
    fn evaluate(
        &mut self,
        state: usize,
        hour: Option<u8>,
        force: bool,
        lease: Option<&Value>,
    ) -> Value {
        let last = self.history.last().map(|(_, state)| *state);
        if hour.is_some() && hour < self.hour && !force {
            return json!(["stale", self.revision, false, null]);
        }
        let reverted = self
            .history
            .iter()
            .rfind(|(_, earlier)| *earlier == state && last != Some(state))
            .map(|(revision, _)| *revision);
        if last != Some(state) {
            self.revision += 1;
            self.history.push((self.revision, state));
        }
        self.hour = if force { hour } else { hour.or(self.hour) };
        let acts = self.acknowledged < self.revision && !self.is_held;
        if acts {
            (self.lease, self.is_held) =
                (lease.map(|lease| (lease.clone(), self.revision)), lease.is_some());
            self.acknowledged = if lease.is_some() { self.acknowledged } else { self.revision };
        }
        let outcome =
            last.map_or("first", |last| if last == state { "unchanged" } else { "changed" });
        json!([outcome, self.revision, acts, reverted])
    }
}

fn play(service: &Service, database: &Database, watch: &str, operations: Vec<Operation>) {
    let (mut model, mut leases, route) =
        (Model::default(), Vec::new(), format!("/v1/watches/{watch}"));
    for operation in operations {
        let exists = !model.history.is_empty();
        match operation {
            Operation::Evaluate { state: number, hour, force, leases: asks, dry_run } => {
                let options = json!({"observedAt": hour.map(|hour| format!("2026-01-01T0{hour}:00:00Z")), "force": force, "leaseSeconds": asks.then_some(900)});
                let answer = service
                    .post(
                        &format!("{}?dryRun={dry_run}", evaluations(watch)),
                        with(state(number), options),
                    )
                    .ok();
                let mut next = model.clone();
                let expected = next.evaluate(number, hour, force, asks.then_some(&answer["lease"]));
                assert_eq!(
                    json!([
                        answer["outcome"],
                        answer["revision"],
                        answer["reevaluate"],
                        answer["revertedTo"]
                    ]),
                    expected
                );
                assert_eq!(answer["lease"].is_string(), asks && !dry_run && expected[2] == true);
                leases.extend(answer.get("lease").cloned());
                model = if dry_run { model } else { next };
            }
            Operation::Acknowledge { age, succeeded } => {
                let lease = leases.iter().rev().nth(age).cloned().unwrap_or(json!(""));
                let leased = model
                    .lease
                    .as_ref()
                    .filter(|(latest, _)| *latest == lease)
                    .map(|(_, revision)| *revision);
                let status = acknowledge(
                    service,
                    watch,
                    &lease,
                    if succeeded { "succeeded" } else { "failed" },
                )
                .status;
                assert_eq!(status, leased.map_or(if exists { 409 } else { 404 }, |_| 200));
                model.is_held &= leased.is_none();
                model.acknowledged = leased.filter(|_| succeeded).unwrap_or(model.acknowledged);
            }
            Operation::ExpireLease => {
                database.sql(&format!("UPDATE watches SET lease_expires_at = lease_expires_at - 900001 WHERE name = '{watch}'"));
                model.is_held = false;
            }
            Operation::Delete => {
                assert_eq!(
                    service.send("DELETE", &route, &[], b"").status,
                    if exists { 204 } else { 404 }
                );
                model = Model { revision: model.revision, ..Model::default() };
            }
        }
        let stored = service.get(&route).json;
        let expected = if model.history.is_empty() {
            json!([null, null])
        } else {
            json!([model.revision, model.acknowledged])
        };
        assert_eq!(json!([stored["revision"], stored["acknowledgedRevision"]]), expected);
    }
    let revisions: Vec<u64> = model.history.iter().map(|(revision, _)| *revision).collect();
    let fed = read_feed(service, &format!("prefix={watch}&limit=3"), &mut String::new());
    assert_eq!(fed.into_iter().map(|(_, revision)| revision).collect::<Vec<_>>(), revisions);
    if !revisions.is_empty() {
        let listed = each(&service.get(&format!("{route}/history")).ok()["items"], "revision");
        assert_eq!(listed, revisions.iter().rev().map(u64::to_string).collect::<Vec<_>>());
    }
}

fn the_store_follows_the_model(database: &Database) {
    let (service, runs) = (database.service(), std::cell::Cell::new(0));
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome =
        TestRunner::new(config).run(&prop::collection::vec(operation(), 1..40), |operations| {
            play(&service, database, &format!("w{}.", runs.replace(runs.get() + 1)), operations);
            Ok(())
        });
    outcome.unwrap();
}
