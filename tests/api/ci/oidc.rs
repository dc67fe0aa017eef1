//! Signing in with OIDC tokens.

use serde_json::{Value, json};

use super::issuer::{Issuer, Key, base64, claims};
use super::{Repository, Run};
use crate::harness::certificates::{Certificates, FilesOverTls};
use crate::harness::tokens::token;
use crate::harness::{Service, driftgate, eventually};
use crate::support::Answer;
use crate::support::objects::{config_map, with};

fn entry(issuer: &str, more: Value) -> Value {
    let entry = json!({
        "name": "ci", "issuer": issuer, "audience": "driftgate", "claims": {"repository": "acme/*"},
        "tenant": "shop", "scopes": ["decide", "read", "write"],
    });
    with(entry, more)
}

fn try_serve(folder: &Repository, entries: Value) -> Result<Service, String> {
    folder.write("tokens.yaml", entries);
    let mut serve = driftgate();
    serve.args(["serve", "--database-url", "sqlite::memory:", "--tokens-file"]);
    Service::launch(serve.arg(folder.path().join("tokens.yaml")))
}

fn call(service: &Service, token: &str, method: &str, route: &str, body: &str) -> Answer {
    service.send(method, route, &[("Authorization", &format!("Bearer {token}"))], body.as_bytes())
}

fn enter(service: &Service, token: &str) -> Answer {
    call(service, token, "GET", "/v1/watches", "")
}

#[test]
fn a_right_token_gets_in_with_its_entrys_grants_and_its_subject_is_the_actor() {
    let (issuer, folder) = (Issuer::start(), Repository::empty());
    let wanted = json!({"claims": {"repository": ["other/*", "acme/*"], "repository_owner_id": 7}});
    let service = try_serve(&folder, json!([entry(&issuer.url, wanted)])).unwrap();
    let signed =
        issuer.state().key.sign(&with(claims(&issuer.url), json!({"aud": ["other", "driftgate"]})));
    let body = json!({"resources": config_map("a", json!({}))}).to_string();
    assert!(call(&service, &signed, "POST", "/v1/watches/w/evaluations", &body).status < 300);
    let history = call(&service, &signed, "GET", "/v1/watches/w/history", "").text;
    assert!(history.contains(r#""actor":"repo:acme/shop:pull_request""#), "{history}");
    call(&service, &signed, "DELETE", "/v1/watches/w", "").refused(403, "Forbidden");
    assert!(!service.log().contains(&signed));
}

#[test]
fn a_token_with_any_flaw_is_refused() {
    let (issuer, stranger, folder) = (Issuer::start(), Issuer::start(), Repository::empty());
    let service = try_serve(&folder, json!([entry(&issuer.url, json!({}))])).unwrap();
    let (right, now) = (claims(&issuer.url), jiff::Timestamp::now().as_second());
    let refuses = |token: &str, why: &str| {
        let answer = enter(&service, token);
        assert!(answer.refused(401, "Unauthorized").contains(why), "{}", answer.text);
    };
    let flaws = [
        ("iss", json!(stranger.url), "issuer is not"),
        ("iss", json!([issuer.url]), "issuer is not"),
        ("aud", json!("other"), "another audience"),
        ("repository", json!("acme-evil/shop"), "claims match no"),
        ("exp", json!(now - 2), "expired"),
        ("exp", json!("never"), "an expiry"),
        ("nbf", json!(now + 600), "not valid yet"),
    ];
    for (claim, value, why) in flaws {
        let mut claims = right.clone();
        claims[claim] = value;
        let token = issuer.state().key.sign(&claims);
        refuses(&token, why);
    }
    for (claim, why) in
        [("iss", "issuer"), ("aud", "an audience"), ("exp", "an expiry"), ("repository", "claims")]
    {
        let mut claims = right.clone();
        claims.as_object_mut().unwrap().remove(claim);
        let token = issuer.state().key.sign(&claims);
        refuses(&token, why);
    }

    let forger = Key::new("first");
    let pointing =
        json!({"alg": "RS256", "jku": format!("{}/keys", stranger.url), "jwk": forger.jwk()});
    let other_digest =
        issuer.state().key.sign_as(&json!({"alg": "RS512"}), &right, "-sha512 -sign key.pem");
    for token in [
        forger.sign(&right),
        forger.sign(&with(right.clone(), json!({"repository": "a/b"}))),
        forger.sign_as(&pointing, &right, "-sha256 -sign key.pem"),
        forger.sign_as(&json!({"alg": "HS256"}), &right, "-sha256 -hmac shared"),
        other_digest,
    ] {
        refuses(&token, "is not signed");
    }
    refuses(
        &format!("{}.{}.", base64(r#"{"alg":"none"}"#), base64(right.to_string())),
        "not known",
    );
    assert_eq!(stranger.state().requests, 0);
}

#[test]
fn it_follows_a_new_key_and_keeps_working_while_the_issuer_is_down() {
    let (issuer, folder) = (Issuer::start(), Repository::empty());
    issuer.state().is_down = true;
    let entries = json!([entry(&issuer.url, json!({}))]);
    let service = try_serve(&folder, entries.clone()).unwrap();
    let sign = || issuer.state().key.sign(&claims(&issuer.url));
    let old = sign();
    enter(&service, &old).refused(503, "IssuerUnavailable");
    issuer.state().is_down = false;
    enter(&service, &old).ok();

    issuer.state().key = Key::new("second");
    let new = sign();
    enter(&service, &new).ok();
    issuer.state().is_down = true;
    let requests_before = issuer.state().requests;
    for _ in 0..100 {
        enter(&service, &old).refused(401, "Unauthorized");
    }
    assert!(issuer.state().requests < requests_before + 50);

    let (plain, plain_entry) = token("person", "shop", "read");
    folder.write("tokens.yaml", format!("{entries}\n---\n{plain_entry}"));
    eventually("the file is read", || {
        enter(&service, plain.trim_start_matches("Bearer ")).status == 200
    });
    enter(&service, &new).ok();
}

#[test]
fn clusters_with_one_issuers_name_each_have_their_own_keys() {
    let (folder, name) = (Repository::empty(), "https://kubernetes.default.svc");
    let (eu, us, rotated) = (Key::new("k"), Key::new("k"), Key::new("new"));
    folder.write("eu.json", json!({"keys": [eu.jwk()]}));
    folder.write("us.json", format!("\u{feff}{}\r\n", json!({"keys": [us.jwk()]})));
    let account = json!({"kubernetes.io": {"namespace": "driftgate"}});
    let entries = ["eu", "us"].map(|cluster| {
        let mut entry = entry(name, json!({"jwksFile": format!("{cluster}.json"), "scopes": ["push"], "clusters": [cluster]}));
        entry["claims"] = account.clone();
        entry
    });
    let service = try_serve(&folder, json!(entries)).unwrap();
    let push = |key: &Key, cluster: &str| {
        let token = key.sign(&with(claims(name), account.clone()));
        call(&service, &token, "PUT", &format!("/v1/clusters/{cluster}/snapshot"), "{}").status
    };
    // An empty snapshot is invalid, which only a caller who may push it is told.
    assert_eq!([push(&eu, "eu"), push(&us, "us"), push(&rotated, "eu")], [422, 422, 401]);
    assert_ne!(push(&us, "eu"), 422);
    assert!(enter(&service, &us.sign(&claims(name))).text.contains("claims match no entry"));
    folder.write("eu.json", json!({"keys": [rotated.jwk()]}));
    eventually("the keys are read again", || push(&rotated, "eu") == 422);
    assert_eq!(push(&eu, "eu"), 401);
}

#[test]
fn an_entry_that_would_admit_too_many_or_nobody_stops_the_start() {
    let folder = Repository::empty();
    folder.write("secret.json", json!({"keys": [{"kty": "oct", "k": "AAAA"}]}));
    for (field, value, why) in [
        ("claims", json!(null), "needs claims"),
        ("claims", json!({}), "needs claims"),
        ("claims", json!({"kubernetes.io": {}}), "needs a pattern"),
        ("claims", json!({"repository": null}), "needs a pattern"),
        ("audience", json!(""), "an audience"),
        ("issuer", json!("http://issuer.invalid"), "https://"),
        ("sha256", json!("0".repeat(64)), "either sha256"),
        ("jwksFile", json!("missing.json"), "missing.json: No such file"),
        ("jwksFile", json!("secret.json"), "an RSA or EC key"),
    ] {
        let mut entry = entry("http://127.0.0.1:1", json!({}));
        entry[field] = value;
        let log = try_serve(&folder, json!([entry])).err().unwrap();
        assert!(log.contains("entry 1: ") && log.contains(why), "{log}");
    }
}

#[test]
fn the_command_line_fetches_a_github_jobs_token_or_reads_a_file() {
    let (issuer, repository) = (Issuer::start(), Repository::with_change());
    let service = try_serve(&repository, json!([entry(&issuer.url, json!({}))])).unwrap();
    let plan = |words: &str, variables: &[(&str, &str)]| {
        let mut plan = repository
            .driftgate(&format!("plan --git main k8s/eu --server {} {words}", service.url));
        Run::of(plan.env("GITHUB_ACTIONS", "true").envs(variables.iter().copied()))
    };
    let address = format!("{}/job?api-version=2.0", issuer.url);
    let job = |token| {
        [("ACTIONS_ID_TOKEN_REQUEST_URL", &*address), ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", token)]
    };
    assert_eq!(plan("", &job("of-the-job")).code, 0);
    plan("--audience other", &job("of-the-job")).fails_with("another audience");
    plan("", &job("stale")).fails_with("GitHub Actions gave no OIDC token: it answers 404");
    plan("", &[]).fails_with("id-token: write");
    let token = issuer.state().key.sign(&claims(&issuer.url));
    repository.write("token", token + "\n");
    assert_eq!(plan("", &[("DRIFTGATE_TOKEN_FILE", "token")]).code, 0);
}

#[test]
#[ignore = "needs an API server, as under scripts/kube"]
fn a_real_service_accounts_token_pushes_its_cluster() {
    // Anywhere else, kubectl would write to the user's own cluster.
    assert!(std::env::var_os("KUBE_URL").is_some(), "run this under scripts/kube");
    let folder = Repository::empty();
    folder.sh("kubectl get --raw /openid/v1/jwks >eu-1.json; kubectl create serviceaccount pusher; kubectl create serviceaccount other");
    let issuer = folder.sh("kubectl get --raw /.well-known/openid-configuration | jq -r .issuer");
    let mut entry =
        entry(&issuer, json!({"jwksFile": "eu-1.json", "scopes": ["push"], "clusters": ["eu-1"]}));
    entry["claims"] = json!({"sub": "system:serviceaccount:default:pusher"});
    let service = try_serve(&folder, json!([entry])).unwrap();
    let push = |account: &str| {
        folder.sh(&format!("kubectl create token {account} >token"));
        let mut push = folder.driftgate(&format!(
            "snapshot --kind ServiceAccount --cluster eu-1 --push {}",
            service.url
        ));
        Run::of(
            push.env("KUBECONFIG", std::env::var_os("KUBECONFIG").unwrap())
                .env("DRIFTGATE_TOKEN_FILE", "token"),
        )
    };
    let pushed = push("pusher --audience driftgate");
    assert!(pushed.code == 0 && pushed.said.contains("as eu-1"), "{pushed:?}");
    push("pusher").fails_with("another audience");
    push("other --audience driftgate").fails_with("claims match no entry");
}

#[test]
fn an_issuer_is_checked_by_the_systems_authorities_though_postgres_has_its_own() {
    let (certificates, folder, key) = (Certificates::new(), Repository::empty(), Key::new("k"));
    let files = FilesOverTls::serve(folder.path(), &certificates);
    let discovery = json!({"issuer": files.url, "jwks_uri": format!("{}/keys", files.url)});
    folder.write(".well-known/openid-configuration", discovery);
    folder.write("keys", json!({"keys": [key.jwk()]}));
    folder.write("tokens.yaml", json!([entry(&files.url, json!({}))]));
    let [ours, other] = ["ours.crt", "other.crt"].map(|name| certificates.path(name));
    let postgres = format!("postgres://127.0.0.1:1/none?sslmode=verify-ca&sslrootcert={other}");
    for database in ["sqlite::memory:", &postgres] {
        for (trusted, status) in [(&ours, 404), (&other, 503)] {
            let mut serve = folder
                .driftgate(&format!("serve --tokens-file tokens.yaml --database-url {database}"));
            let service = Service::launch(serve.env("SSL_CERT_FILE", trusted)).unwrap();
            let answer = call(&service, &key.sign(&claims(&files.url)), "GET", "/v1/none", "");
            assert_eq!(answer.status, status, "{database}: {}", service.log());
        }
    }
}
