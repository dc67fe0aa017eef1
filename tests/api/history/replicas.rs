//! Two service processes on one database, under races and outages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Running, evaluate, evaluations, feed_item, gist, read_feed, state};
use crate::harness::database::Database;
use crate::harness::postgres::{PASSWORD, Postgres};
use crate::harness::{Service, eventually};
use crate::support::Answer;
use crate::support::objects::with;

crate::on_both_stores!(racing_callers_get_one_lease_and_one_answer);

fn start_together(database: &Database) -> [Service; 2] {
    thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| database.service()))
            .map(|starting| starting.join().unwrap())
    })
}

fn racing_callers_get_one_lease_and_one_answer(database: &Database) {
    let replicas = start_together(database);
    replicas
        .iter()
        .for_each(|replica| eventually("it is ready", || replica.get("/readyz").status == 200));
    let race = |watch: &str, headers: &[(&str, &str)], request: Value| -> Vec<Value> {
        let send = |replica: &Service| {
            replica.send("POST", &evaluations(watch), headers, request.to_string().as_bytes()).ok()
        };
        thread::scope(|scope| {
            let racers: Vec<_> = replicas
                .iter()
                .cycle()
                .take(12)
                .map(|replica| scope.spawn(|| send(replica)))
                .collect();
            racers.into_iter().map(|racer| racer.join().unwrap()).collect()
        })
    };
    for round in 1..=8 {
        let answers = race("leased", &[], with(state(round), json!({"leaseSeconds": 600})));
        let holders: Vec<_> =
            answers.iter().filter(|answer| answer["reevaluate"] == true).collect();
        assert_eq!(holders.len(), 1);
        assert!(answers.iter().all(|answer| answer["revision"] == round));
        super::acknowledge(&replicas[0], "leased", &holders[0]["lease"], "succeeded").ok();

        let answers = race("repeated", &[("Idempotency-Key", &round.to_string())], state(round));
        assert!(answers.iter().all(|answer| *answer == answers[0] && answer["reevaluate"] == true));
    }
}

#[test]
fn no_answered_write_is_lost_when_a_service_is_killed_and_postgres_crashes() {
    let mut server = Postgres::private();
    let database = server.database();
    let replicas = start_together(&database);
    let (is_running, answered) = (AtomicBool::new(true), Mutex::new(Vec::new()));
    let attempt = |replica: &Service, method, route: &str, body: &str| {
        let answer = replica
            .try_send(method, route, &[], body.as_bytes())
            .ok()
            .filter(|answer| answer.status != 503);
        answer
            .map(Answer::ok)
            .or_else(|| (None, thread::sleep(std::time::Duration::from_millis(20))).0)
    };
    let write = |writer: usize| {
        for number in (0..).take_while(|_| is_running.load(Relaxed)) {
            let watch = format!("w{}", (writer + number / 2) % 3);
            if let Some(answer) = attempt(
                &replicas[number % 2],
                "POST",
                &evaluations(&watch),
                &state(number * 10 + writer).to_string(),
            ) {
                answered
                    .lock()
                    .unwrap()
                    .push(((watch, answer["revision"].as_u64().unwrap()), answer["hash"].clone()));
            }
        }
    };
    let read = || {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        while is_running.load(Relaxed) {
            if let Some(page) = attempt(
                &replicas[1],
                "GET",
                &format!("/v1/changes?limit=7&wait=1&cursor={cursor}"),
                "",
            ) {
                items.extend(page["items"].as_array().unwrap().iter().map(feed_item));
                cursor = page["next"].as_str().unwrap().into();
            }
        }
        (items, cursor)
    };
    let more_writes = || {
        let before = answered.lock().unwrap().len();
        eventually("writes are answered", || answered.lock().unwrap().len() > before + 150);
    };
    let (mut fed, mut cursor) = thread::scope(|scope| {
        let running = Running(&is_running);
        (0..6).for_each(|writer| drop(scope.spawn(move || write(writer))));
        let reader = scope.spawn(read);
        more_writes();
        server.crash();
        server.start();
        more_writes();
        replicas[0].signal(Signal::KILL);
        more_writes();
        drop(running);
        reader.join().unwrap()
    });
    fed.extend(read_feed(&replicas[1], "", &mut cursor));

    let mut latest = BTreeMap::new();
    for (watch, revision) in &fed {
        assert_eq!(
            latest.insert(watch, *revision).unwrap_or(0) + 1,
            *revision,
            "the feed's order for {watch}"
        );
    }
    let stored = BTreeSet::from_iter(
        database.sql("SELECT watch || ' ' || revision || ' ' || hash FROM revisions"),
    );
    assert_eq!(stored.len(), fed.len());
    let answered = answered.into_inner().unwrap();
    assert_eq!(
        answered.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len(),
        answered.len(),
        "a revision was given twice"
    );
    for ((watch, revision), hash) in answered {
        assert!(
            stored.contains(&format!("{watch} {revision} {}", hash.as_str().unwrap())),
            "{watch} {revision} is lost"
        );
    }
}

fn assert_only_stateless_routes_work(service: &Service) {
    for answer in [
        service.post(&evaluations("w"), state(9)),
        service.get("/v1/changes?wait=200"),
        service.get("/readyz"),
    ] {
        answer.refused(503, "StoreUnavailable");
        assert_eq!(answer.header("retry-after"), "1");
    }
    assert_eq!(
        (service.get("/healthz").status, service.post("/v1/hash", state(1)).status),
        (200, 200)
    );
}

#[test]
fn the_service_outlasts_a_database_that_is_down_or_hangs() {
    let mut server = Postgres::private();
    let database = server.database();
    server.crash();
    let service = database.service();
    assert_only_stateless_routes_work(&service);
    server.start();
    eventually("it is ready", || service.get("/readyz").status == 200);
    assert_eq!(gist(&evaluate(&service, "w", state(1))), "first 1 act");

    let frozen = server.freeze();
    assert_only_stateless_routes_work(&service);
    drop(frozen);
    eventually("it is ready again", || service.get("/readyz").status == 200);
    assert_eq!(gist(&evaluate(&service, "w", state(2))), "changed 2 act");
    assert!(!service.log().contains(PASSWORD));
}
