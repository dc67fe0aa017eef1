use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

fn snapshot() -> Value {
    let containers = json!([
        {"name": "app", "image": "web:1", "args": ["-a", "-b"], "ports": [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP", "name": "u"}]},
        {"name": "proxy", "image": "proxy:2"},
    ]);
    let conditions = json!([{"type": "Progressing", "status": "True"}, {"type": "Available", "status": "False", "reason": "Slow"}]);
    let rest = json!({"metadata": {"finalizers": ["a.io/x", "b.io/y"]}, "spec": {"containers": containers}, "status": {"conditions": conditions}});
    object("v1", "Pod", "web", rest)
}

/// Stored hashes depend on these projections, so none may ever change.
#[test]
fn list_selectors_keep_the_matching_items_with_their_keys() {
    let available = r#"{"status":{"conditions":[{"status":"False","type":"Available"}]}}"#;
    for (paths, projected) in [
        (json!(["status.conditions[type=Available].status"]), available),
        (json!([r#"{.status.conditions[?(@.type=="Available")].status}"#]), available),
        (
            json!(["spec.containers[*].image"]),
            r#"{"spec":{"containers":[{"image":"web:1","name":"app"},{"image":"proxy:2","name":"proxy"}]}}"#,
        ),
        (
            json!(["spec.containers[*].args[1]"]),
            r#"{"spec":{"containers":[{"args":["-b"],"name":"app"}]}}"#,
        ),
        (
            json!(["spec.containers[1]", "spec.containers[name=proxy].image"]),
            r#"{"spec":{"containers":[{"image":"proxy:2","name":"proxy"}]}}"#,
        ),
        (
            json!(["spec.containers[0].ports[containerPort=53,protocol=TCP]"]),
            r#"{"spec":{"containers":[{"name":"app","ports":[{"containerPort":53}]}]}}"#,
        ),
        (json!([r#"metadata.finalizers[="b.io/y"]"#]), r#"{"metadata":{"finalizers":["b.io/y"]}}"#),
        (json!(["spec.containers[name=none].image"]), "{}"),
    ] {
        let answer = post("/v1/hash", json!({"resources": snapshot(), "watchFields": paths})).ok();
        assert_eq!(answer["refs"][0]["hash"], hex::encode(Sha256::digest(projected)), "{paths}");
    }
}

#[test]
fn a_path_that_matches_nothing_is_listed_or_refused() {
    let request = json!({"resources": snapshot(), "watchFields": ["status.redy"]});
    let answer = post("/v1/hash", &request).ok();
    assert_eq!(answer["refs"][0]["missingFields"], json!(["status.redy"]));
    assert_eq!(each(&answer["warnings"], "code"), ["NoFieldMatched"]);
    let strict = post("/v1/hash", with(request, json!({"requireFields": true})));
    assert!(strict.refused(422, "FieldNotFound").contains("status.redy"));
}

#[test]
fn what_cannot_be_hashed_is_refused() {
    let named =
        json!({"identifier": "A", "resource": {"apiVersion": "v1", "kind": "Pod", "name": "web"}});
    let other = with(snapshot(), json!({"status": {"phase": "Failed"}}));
    for (request, code, pointer) in [
        (json!({}), "NothingToHash", "/resources"),
        (json!({"templateResourceRefs": [named]}), "ResourceNotFound", "/templateResourceRefs/0"),
        (
            json!({"resources": snapshot(), "templateResourceRefs": [named, named]}),
            "DuplicateIdentifier",
            "/templateResourceRefs/1",
        ),
        (json!({"resources": [snapshot(), other]}), "DuplicateResource", "/resources/1"),
        (
            json!({"resources": snapshot(), "watchFields": ["a", "b[c"]}),
            "InvalidRequest",
            "/watchFields/1",
        ),
    ] {
        let answer = post("/v1/hash", request);
        answer.refused(422, code);
        assert_eq!(answer.json["errors"][0]["pointer"], pointer);
    }
}
