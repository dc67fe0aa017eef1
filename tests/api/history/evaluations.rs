use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{acknowledge, evaluate, evaluations, gist, state};
use crate::harness::database::Database;
use crate::harness::eventually;
use crate::support::objects::*;
use crate::support::{each, project};

crate::on_both_stores!(
    a_change_is_explained_and_kept,
    late_data_is_stale_unless_forced,
    a_time_that_cannot_be_read_is_refused_with_an_example,
    an_expired_lease_offers_the_change_again,
    a_refused_lease_is_told_as_far_as_it_is_known,
    a_repeated_request_gets_the_first_answer,
    no_secret_reaches_the_database,
    lists_are_paged_and_prefixes_are_literal,
    the_documented_bot_loop_never_forgets_a_failed_deploy,
);

fn a_change_is_explained_and_kept(database: &Database) {
    let service = database.service();
    let labels = json!({"commit": "'; DROP TABLE watches; \u{0}"});
    let first = evaluate(&service, "w", state(1));
    let changed = evaluate(&service, "w", with(state(2), json!({"labels": labels})));
    assert_eq!(
        changed["changedFields"],
        json!([{"identifier": "ConfigMap/default/a", "path": "data.k", "before": "1", "after": "2"}])
    );
    assert_eq!(changed["previousHash"], first["hash"]);
    drop(service);

    let service = database.service();
    let respelled = evaluate(&service, "w", with(state(2), json!({"watchFields": [".data.k"]})));
    assert_eq!(
        (gist(&respelled), &respelled["definitionChanged"]),
        ("unchanged 2".into(), &json!(true))
    );
    let history = service.get("/v1/watches/w/history").ok();
    assert_eq!(each(&history["items"], "revision"), ["2", "1"]);
    assert_eq!(
        (&history["items"][0]["labels"], &history["items"][0]["changedFields"]),
        (&labels, &changed["changedFields"])
    );
    service.post(&evaluations("-w"), state(1)).refused(422, "InvalidWatchName");
    assert!(
        service
            .post("/v1/watches/w/evaluations?dryrun=true", state(3))
            .refused(422, "UnknownField")
            .contains("dryRun")
    );
}

fn late_data_is_stale_unless_forced(database: &Database) {
    let service = database.service();
    let versioned = |number, uid, version: &str| {
        with(
            state(number),
            json!({"resources": {"metadata": {"uid": uid, "resourceVersion": version}}}),
        )
    };
    let timed = |number, time| with(state(number), json!({"observedAt": time}));
    for (watch, request, expected) in [
        ("v", versioned(1, "u", "9"), "first 1 act"),
        ("v", versioned(1, "u", "11"), "unchanged 1"),
        ("v", versioned(2, "u", "10"), "stale 1"),
        ("v", versioned(2, "new", "3"), "changed 2 act"),
        ("v", versioned(3, "u", "10"), "stale 2"),
        ("t", timed(1, "2026-01-01T10:00:00Z"), "first 1 act"),
        ("t", timed(1, "2026-01-01T12:00:00Z"), "unchanged 1"),
        ("t", timed(2, "2026-01-01T13:00:00+02:00"), "stale 1"),
        ("t", with(timed(2, "2026-01-01T09:00:00Z"), json!({"force": true})), "changed 2 act"),
        ("t", timed(3, "2026-01-01T09:30:00Z"), "changed 3 act"),
        ("t", with(state(3), json!({"force": true})), "unchanged 3"),
        ("t", timed(4, "2026-01-01T08:00:00Z"), "changed 4 act"),
    ] {
        let answer = evaluate(&service, watch, request.clone());
        assert_eq!(gist(&answer), expected, "{request}");
        assert_eq!(answer["staleBecause"].is_string(), expected.starts_with("stale"));
    }
}

fn a_time_that_cannot_be_read_is_refused_with_an_example(database: &Database) {
    let service = database.service();
    let wanted = "/observedAt: expected a valid time with its zone, such as 2026-01-31T12:00:00Z";
    for time in
        [json!("2026-01-01T10:00:00"), json!("2026-02-30T10:00:00Z"), json!("now"), json!(1)]
    {
        let request = with(state(1), json!({"observedAt": time}));
        let answer = service.post(&evaluations("w"), request);
        assert_eq!(answer.refused(422, "InvalidRequest"), wanted);
    }
}

fn an_expired_lease_offers_the_change_again(database: &Database) {
    let service = database.service();
    let leased =
        |seconds| evaluate(&service, "w", with(state(1), json!({"leaseSeconds": seconds})));
    let first = leased(1);
    let mut second = json!({});
    eventually("the lease expires", || {
        second = leased(600);
        second["reevaluate"] == true
    });
    acknowledge(&service, "w", &first["lease"], "succeeded").refused(409, "LeaseLost");
    assert_eq!(
        acknowledge(&service, "w", &second["lease"], "succeeded").ok()["acknowledgedRevision"],
        1
    );
    assert_eq!(gist(&leased(600)), "unchanged 1");
}

fn a_refused_lease_is_told_as_far_as_it_is_known(database: &Database) {
    let service = database.service();
    let lease_on = |number| {
        evaluate(&service, "w", with(state(number), json!({"leaseSeconds": 600})))["lease"].take()
    };
    let assert_told = |lease: &Value, said: &str| {
        let answer = acknowledge(&service, "w", lease, "succeeded");
        assert!(answer.refused(409, "LeaseLost").contains(said), "{}", answer.text);
    };
    evaluate(&service, "w", state(1));
    assert_told(&json!("0".repeat(32)), "no record of ever giving a lease");

    let first = lease_on(2);
    for never_given in ["", "null", &first.to_string()] {
        assert_told(&json!(never_given), "this lease was never given");
    }
    acknowledge(&service, "w", &first, "failed").ok();
    let second = lease_on(2);
    assert_told(&first, "for revision 2: either it ended and a later evaluation got a new one, or");

    acknowledge(&service, "w", &second, "failed").ok();
    evaluate(&service, "w", state(2));
    assert_told(&second, "no lease now: its last, for revision 2, was forgotten at an evaluation");
}

fn a_repeated_request_gets_the_first_answer(database: &Database) {
    let service = database.service();
    let send = |watch, number| {
        service.send(
            "POST",
            &evaluations(watch),
            &[("Idempotency-Key", "k")],
            state(number).to_string().as_bytes(),
        )
    };
    let first = send("w", 1);
    evaluate(&service, "w", state(2));
    assert_eq!(send("w", 1).text, first.text);
    send("w", 3).refused(422, "IdempotencyKeyReused");
    assert_eq!(gist(&send("other", 3).ok()), "first 1 act");
    database.sql("UPDATE answers SET created_at = created_at - 86400001");
    assert_eq!(gist(&send("w", 3).ok()), "changed 3 act");
}

fn no_secret_reaches_the_database(database: &Database) {
    let service = database.service();
    let request = |password: &str| {
        let web = deployment_with(json!({"env": env(&format!("TOKEN={password}"))}));
        let web = with(
            web,
            json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": password}}}),
        );
        json!({"resources": [secret(password), web, claim()]})
    };
    let redact = json!({"redact": [{"kind": "Deployment", "paths": ["spec.template.spec.containers[*].env[name=TOKEN].value"]}]});
    let mut forbidden = vec!["walnut".to_owned()];
    let mut answer = json!({});
    for password in ["walnut-1", "walnut-2"] {
        let body = with(request(password), redact.clone()).to_string();
        answer = service
            .send("POST", &evaluations("w"), &[("Idempotency-Key", password)], body.as_bytes())
            .ok();
        let plain = service.post("/v1/hash", request(password)).ok();
        assert_eq!(answer["refs"][2]["hash"], plain["refs"][2]["hash"]);
        forbidden.extend(each(&plain["refs"], "hash").into_iter().take(2));
        forbidden.extend([&*body, password].map(|text| hex::encode(Sha256::digest(text))));
    }
    assert_eq!(each(&answer["refs"], "keyed"), ["true", "true", "null"]);
    assert_eq!(
        answer["changedFields"][2],
        json!({"identifier": "Secret/default/db", "path": "stringData.password", "before": "(redacted)", "after": "(redacted)"})
    );
    let rows = ["watches", "revisions", "answers"]
        .map(|table| database.sql(&format!("SELECT * FROM {table}")).join(" "));
    assert!(rows.iter().all(|row| row.contains("password")), "{rows:?}");
    let seen = [rows.join(" "), answer.to_string(), service.log()].join(" ");
    assert_eq!(forbidden.iter().find(|text| seen.contains(*text)), None);
}

fn lists_are_paged_and_prefixes_are_literal(database: &Database) {
    let service = database.service();
    for watch in ["a_b", "a.b", "axb", "A_b", "a_c", "a_"] {
        (1..=3).for_each(|number| drop(evaluate(&service, watch, state(number))));
    }
    let pages = |route: &str, field: &str| {
        let (mut pages, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(page) =
            cursor.map(|cursor| service.get(&format!("{route}&cursor={cursor}")).ok())
        {
            pages.push(each(&page["items"], field).join(" "));
            cursor = page["next"].as_str().map(String::from);
        }
        pages
    };
    assert_eq!(pages("/v1/watches?prefix=a_&limit=2", "name"), ["a_ a_b", "a_c"]);
    assert_eq!(pages("/v1/watches?prefix=a%25%00", "name"), [""]);
    assert_eq!(pages("/v1/watches/a.b/history?limit=2", "revision"), ["3 2", "1"]);
    service.get("/v1/watches?cursor=00").refused(422, "InvalidCursor");
    service.get("/v1/watches?limit=0").refused(422, "InvalidParameter");
    service.get("/v1/watches/none/history").refused(404, "WatchNotFound");
}

fn the_documented_bot_loop_never_forgets_a_failed_deploy(database: &Database) {
    let script = std::fs::read_to_string(project("examples/bot-loop.sh")).unwrap();
    assert!(std::fs::read_to_string(project("docs/history.md")).unwrap().contains(&script));
    let service = database.service();
    let run = |deploy: &str| {
        let mut bot = Command::new(project("examples/bot-loop.sh"));
        let mut bot = bot
            .args(["w", "sh", "-c", deploy])
            .env("DRIFTGATE", &service.url)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        bot.stdin.take().unwrap().write_all(state(1).to_string().as_bytes()).unwrap();
        let output = bot.wait_with_output().unwrap();
        (output.status.success(), output.stdout.starts_with(b"deployed"))
    };
    assert_eq!(
        [run("echo deployed; false"), run("echo deployed"), run("echo deployed")],
        [(false, true), (true, true), (true, false)]
    );
}
