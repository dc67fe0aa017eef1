use rustix::process::Signal;

use super::hash_request;
use crate::harness::database::Database;
use crate::harness::tokens::{guarded, token};
use crate::harness::{Service, driftgate, eventually};
use crate::support::{Answer, each};

crate::on_both_stores!(tenants_see_nothing_of_each_other);

fn call(service: &Service, (token, _): &(String, String), method: &str, route: &str) -> Answer {
    let body = if method == "POST" { hash_request() } else { String::new() };
    service.send(
        method,
        route,
        &[("Authorization", token), ("Idempotency-Key", "k")],
        body.as_bytes(),
    )
}

#[test]
fn every_route_under_v1_opens_to_exactly_one_scope() {
    let scopes = ["decide", "read", "write", "delete", "push", "live"];
    let tokens = scopes.map(|scope| token(scope, "no", scope));
    let (service, _file) = guarded("sqlite::memory:", &tokens.each_ref(), &[]);
    for (route, methods) in service.get("/openapi.json").ok()["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            let route = route.replace("{name}", "w");
            let unknown = call(&service, &("Bearer wrong".into(), String::new()), &method, &route);
            if !route.starts_with("/v1") {
                assert_eq!(unknown.status, 200);
                continue;
            }
            unknown.refused(401, "Unauthorized");
            assert_eq!(
                service.send(&method, &route, &[], b"").header("www-authenticate"),
                "Bearer"
            );
            let needed = match &*method {
                "GET" if route.contains("clusters") => "live",
                "GET" => "read",
                "PUT" => "push",
                "DELETE" => "delete",
                _ if route.contains("watches") => "write",
                _ => "decide",
            };
            for (scope, token) in scopes.iter().zip(&tokens) {
                assert_eq!(
                    call(&service, token, &method, &route).status == 403,
                    *scope != needed,
                    "{scope}: {method} {route}"
                );
            }
        }
    }
    service.get("/v1/unheard-of").refused(401, "Unauthorized");
    let told = service.log() + &service.get("/metrics").text;
    assert!(!told.contains("dg_"), "{told}");
}

fn tenants_see_nothing_of_each_other(database: &Database) {
    let (shop, bank) = (
        token("shop-ci", "shop", "read,write,delete"),
        token("bank-ci", "bank", "read,write,delete"),
    );
    let (service, _file) = guarded(&database.url, &[&shop, &bank], &[]);
    call(&service, &shop, "POST", "/v1/watches/w/evaluations").ok();
    for (method, route) in
        [("GET", "/v1/watches/w"), ("GET", "/v1/watches/w/history"), ("DELETE", "/v1/watches/w")]
    {
        call(&service, &bank, method, route).refused(404, "WatchNotFound");
    }
    assert!(each(&call(&service, &bank, "GET", "/v1/watches").ok()["items"], "name").is_empty());
    assert_eq!(call(&service, &bank, "POST", "/v1/watches/w/evaluations").ok()["outcome"], "first");
    for (token, actor) in [(&shop, "shop-ci"), (&bank, "bank-ci")] {
        assert_eq!(
            each(&call(&service, token, "GET", "/v1/changes").ok()["items"], "actor"),
            [actor]
        );
    }
}

#[test]
fn the_file_is_read_again_and_a_broken_edit_changes_nothing() {
    let (old, new) = (token("old", "a", "decide"), token("new", "a", "decide"));
    let (service, file) = guarded("sqlite::memory:", &[&old], &[]);
    let status = |token| call(&service, token, "POST", "/v1/hash").status;
    for (broken, cause) in [
        ("", "it is empty"),
        ("- {name: a, sha256: short, tenant: a, scopes: []}", "64 hex digits"),
    ] {
        std::fs::write(&file, broken).unwrap();
        eventually("the edit is noticed", || service.log().contains(cause));
        assert_eq!(status(&old), 200);
    }
    std::fs::write(&file, &new.1).unwrap();
    eventually("the new token works", || status(&new) == 200);
    assert_eq!(status(&old), 401);
    service.signal(Signal::HUP);
    eventually("SIGHUP reads it anew", || {
        service.log().matches("read the tokens file").count() == 2
    });
}

#[test]
fn each_tenant_has_its_own_rate() {
    let (busy, calm) = (token("a", "busy", "decide"), token("b", "calm", "decide"));
    let (service, _file) = guarded("sqlite::memory:", &[&busy, &calm], &["--rate-limit=1"]);
    let refusal = (0..100)
        .map(|_| call(&service, &busy, "POST", "/v1/hash"))
        .find(|answer| answer.status != 200)
        .unwrap();
    refusal.refused(429, "RateLimited");
    assert_eq!(refusal.header("retry-after"), "1");
    assert_eq!(
        (call(&service, &calm, "POST", "/v1/hash").status, service.get("/healthz").status),
        (200, 200)
    );
}

#[test]
fn listening_beyond_loopback_needs_a_decision() {
    let refusal =
        Service::launch(driftgate().args(["--listen=0.0.0.0:0", "--database-url=sqlite::memory:"]))
            .err()
            .unwrap();
    assert!(refusal.contains("--allow-anonymous"), "{refusal}");
}

#[test]
fn only_named_origins_may_call_from_a_browser() {
    let allowed = |service: &Service, origin| {
        let headers = [("Origin", origin), ("Access-Control-Request-Method", "POST")];
        service
            .send("OPTIONS", "/v1/plan", &headers, b"")
            .header("access-control-allow-origin")
            .to_owned()
    };
    let (service, _file) = guarded(
        "sqlite::memory:",
        &[&token("a", "a", "read")],
        &["--cors-origin=https://portal.example.com/"],
    );
    assert_eq!(
        [
            allowed(&service, "https://portal.example.com"),
            allowed(&service, "https://other.example.com")
        ],
        ["https://portal.example.com", ""]
    );
    assert_eq!(allowed(&Service::start(), "https://portal.example.com"), "");
}
