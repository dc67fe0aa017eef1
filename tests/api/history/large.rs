//! What the store loads and writes counts against the request's budget, however small its body is.

use serde_json::{Value, json};

use super::{evaluate, evaluations, gist, read_feed};
use crate::harness::database::Database;
use crate::harness::{Service, eventually};
use crate::support::objects::*;

fn holding(text: &str) -> Value {
    json!({"resources": config_map("a", json!({"k": text})), "watchFields": ["data"]})
}

#[test]
fn a_small_request_that_meets_a_large_state_is_stored_once() {
    for database in [Database::sqlite(), Database::postgres()] {
        let service = Service::on(&database.url, &[]);
        // These need a turn in each of the lanes.
        for bytes in [100_000, 1_000_000, 4_500_000] {
            let (watch, large) = (format!("w{bytes}."), "x".repeat(bytes));
            evaluate(&service, &watch, holding(&large));
            let (route, body) = (evaluations(&watch), holding("small").to_string());
            let send =
                || service.send("POST", &route, &[("Idempotency-Key", "k")], body.as_bytes());
            let answer = send().ok();
            assert_eq!(gist(&answer), "changed 2 act");
            assert!(answer["changedFields"][0]["before"] == large && send().ok() == answer);
            assert_eq!(gist(&evaluate(&service, &watch, holding(&large))), "changed 3 act");
            assert_eq!(gist(&evaluate(&service, &watch, holding("small"))), "changed 4 act");

            let page = service.get(&format!("/v1/watches/{watch}/history")).ok();
            assert!(page["items"][0]["changedFields"][0]["before"] == large);
            let fed = read_feed(&service, &format!("prefix={watch}&limit=2"), &mut String::new());
            assert_eq!(fed, [1, 2, 3, 4].map(|revision| (watch.clone(), revision)));
        }
    }
}

#[test]
fn stored_text_over_the_budget_is_refused_and_nothing_is_lost() {
    for database in [Database::sqlite(), Database::postgres()] {
        let roomy = Service::on(&database.url, &[]);
        let tight = Service::on(&database.url, &["--max-request-memory=34000000"]);
        // Postgres on a busy machine can outlast the store's patience, and is then asked again.
        let store = |text: &str| {
            eventually("it is stored", || {
                roomy.post(&evaluations("w"), holding(text)).status == 200
            });
        };
        store(&"x".repeat(9_000_000));
        store(&"y".repeat(9_000_000));
        let small = tight.post(&evaluations("w"), holding("small"));
        for answer in [small, tight.get("/v1/watches/w/history"), tight.get("/v1/changes")] {
            assert!(answer.refused(422, "LimitExceeded").contains("--max-request-memory"));
        }
        assert_eq!(roomy.get("/v1/watches/w").ok()["revision"], 2);
        store("small");
        assert_eq!(roomy.get("/v1/watches/w").ok()["revision"], 3);
    }
}

#[test]
fn labels_count_towards_the_size_of_a_page() {
    let service = Service::start();
    // JSON spells each of these characters with six bytes.
    let labels = json!({"labels": {"note": "<".repeat(16_000)}});
    for number in 0..50 {
        evaluate(&service, "w", with(holding(&number.to_string()), labels.clone()));
    }
    assert_eq!(service.get("/v1/changes").ok()["items"].as_array().unwrap().len(), 42);
    assert_eq!(read_feed(&service, "", &mut String::new()).len(), 50);
}
