//! Who changed a field, who acted on a revision, and when.

use serde_json::{Value, json};

use super::{acknowledge, evaluate, evaluations, gist, state};
use crate::harness::database::Database;
use crate::harness::eventually;
use crate::harness::tokens::{guarded, token};
use crate::support::each;
use crate::support::objects::*;

crate::on_both_stores!(
    a_changed_field_names_its_manager,
    each_lease_that_has_ended_is_an_attempt,
    attempts_name_their_tokens,
    the_history_can_be_narrowed_to_a_period,
    a_time_in_the_future_counts_as_now,
);

fn leased(number: usize, seconds: u32) -> Value {
    with(state(number), json!({"leaseSeconds": seconds}))
}

fn a_changed_field_names_its_manager(database: &Database) {
    let service = database.service();
    let observe = |container: Value| {
        let owning = |field: Value| json!({"f:spec": {"f:template": {"f:spec": {"f:containers": {"k:{\"name\":\"app\"}": field}}}}});
        let owners = [
            ("helm", owning(json!({"f:args": {}}))),
            ("kubectl-set", owning(json!({"f:image": {}}))),
        ];
        evaluate(
            &service,
            "w",
            json!({"resources": owned_by(deployment_with(container), &owners), "watchFields": ["spec"]}),
        )
    };
    observe(json!({"args": ["a"], "tty": true}));
    let changed = observe(json!({"args": ["b"], "image": "web:2", "stdin": true}));
    assert_eq!(each(&changed["changedFields"], "manager"), ["helm", "kubectl-set", "null", "null"]);
    assert_eq!(
        service.get("/v1/watches/w/history").ok()["items"][0]["changedFields"],
        changed["changedFields"]
    );
}

fn each_lease_that_has_ended_is_an_attempt(database: &Database) {
    let service = database.service();
    let results = |item: usize| {
        each(&service.get("/v1/watches/w/history").ok()["items"][item]["attempts"], "result")
    };
    evaluate(&service, "w", state(0));
    let lease = evaluate(&service, "w", leased(1, 600))["lease"].take();
    assert_eq!(results(0), [""; 0]);
    for _ in 0..2 {
        acknowledge(&service, "w", &lease, "failed").ok();
    }
    assert_eq!(results(0), ["failed"]);
    evaluate(&service, "w", leased(1, 1));
    eventually("the lease shows as expired", || results(0) == ["failed", "expired"]);

    let lease = evaluate(&service, "w", leased(1, 600))["lease"].take();
    assert_eq!(gist(&evaluate(&service, "w", leased(2, 1))), "changed 3");
    for result in ["succeeded", "succeeded", "failed"] {
        acknowledge(&service, "w", &lease, result).ok();
    }
    assert_eq!((results(0), results(2)), (Vec::new(), Vec::new()));
    assert_eq!(results(1), ["failed", "expired", "succeeded"]);

    // A late report counts if nobody has taken over.
    let lease = evaluate(&service, "w", leased(2, 1))["lease"].take();
    eventually("the lease shows as expired", || results(0) == ["expired"]);
    for result in ["failed", "succeeded"] {
        acknowledge(&service, "w", &lease, result).ok();
        assert_eq!(results(0), [result]);
    }
}

fn attempts_name_their_tokens(database: &Database) {
    let [first, second] = ["first", "second"].map(|name| token(name, "shop", "read,write"));
    let (service, _file) = guarded(&database.url, &[&first, &second], &[]);
    let post = |token: &str, route: &str, body: Value| {
        service.send("POST", route, &[("Authorization", token)], body.to_string().as_bytes()).ok()
    };
    post(&first.0, &evaluations("w"), leased(1, 1));
    let mut lease = Value::Null;
    eventually("the change is offered again", || {
        lease = post(&second.0, &evaluations("w"), leased(1, 600))["lease"].take();
        !lease.is_null()
    });
    post(
        &second.0,
        "/v1/watches/w/acknowledgements",
        json!({"lease": lease, "result": "succeeded"}),
    );
    let history =
        service.send("GET", "/v1/watches/w/history", &[("Authorization", &first.0)], b"").ok();
    assert_eq!(each(&history["items"][0]["attempts"], "actor"), ["first", "second"]);
}

fn the_history_can_be_narrowed_to_a_period(database: &Database) {
    let service = database.service();
    (1..=5).for_each(|number| drop(evaluate(&service, "w", state(number))));
    // Revision n is from n hours after 1970 began.
    database.sql("UPDATE revisions SET created_at = revision * 3600000");
    let page = |query: &str| service.get(&format!("/v1/watches/w/history?{query}"));
    let period = "since=1970-01-01T02:00:00Z&until=1970-01-01T05:00:00%2B01:00&limit=2";
    let first = page(period).ok();
    assert_eq!(each(&first["items"], "revision"), ["4", "3"]);
    let second = page(&format!("{period}&cursor={}", first["next"].as_str().unwrap())).ok();
    assert_eq!((each(&second["items"], "revision"), second.get("next")), (vec!["2".into()], None));
    assert_eq!(page("since=2000-01-01T00:00:00Z").ok(), json!({"items": []}));
    assert_eq!(page("since=1970-01-01T05:00:00.0005Z").ok(), json!({"items": []}));
    assert_eq!(page(&format!("{period}&cursor=1")).ok(), json!({"items": []}));
    page("until=yesterday").refused(422, "InvalidParameter");
    service
        .get("/v1/watches/none/history?since=2000-01-01T00:00:00Z")
        .refused(404, "WatchNotFound");
}

fn a_time_in_the_future_counts_as_now(database: &Database) {
    let service = database.service();
    let at = |number, seconds| {
        let time = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds);
        evaluate(&service, "w", with(state(number), json!({"observedAt": time})))
    };
    assert_eq!(each(&at(1, 86_400)["warnings"], "code"), ["FutureObservation"]);
    assert_eq!(at(2, -60)["outcome"], "stale");
    let near = at(2, 60);
    assert_eq!((&near["outcome"], &near["warnings"]), (&json!("changed"), &json!([])));

    // An earlier release stored such a time as it came.
    database.sql(r#"UPDATE watches SET seen = '{"observedAt":"2999-01-01T00:00:00Z","resourceVersions":{}}'"#);
    assert_eq!(at(3, 0)["outcome"], "changed");
}
