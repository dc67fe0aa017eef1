//! The irregular rules of the kinds that extend the API server. The verdicts are a real server's.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::refused_in;
use crate::support::each;
use crate::support::engine::post;

fn refused(local: &Value) -> String {
    refused_in(json!({"local": local, "mode": "server-side"}))
}

/// Each row is what to `make` an object of, and the fields at which that is refused.
fn check(make: impl Fn(&Value) -> Value, rows: Value) {
    for row in rows.as_array().unwrap() {
        assert_eq!(refused(&make(&row[0])), row[1], "{}", row[0]);
    }
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// A CRD whose `spec` has this schema.
fn crd(schema: &Value) -> Value {
    let root = json!({"type": "object", "properties": {"spec": schema}});
    let spec = json!({
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Box", "plural": "boxes"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": root}}],
    });
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "boxes.example.com", spec)
}

fn schema_with_rule(rule: &Value) -> Value {
    let text = json!({"type": "string", "maxLength": 9});
    json!({"type": "object", "x-kubernetes-validations": [{"rule": rule}], "properties": {
        "size": {"type": "integer"}, "max-age": text, "port": {"x-kubernetes-int-or-string": true},
        "open": {"x-kubernetes-preserve-unknown-fields": true},
        "parts": {"type": "array", "maxItems": 9, "items": {"type": "object", "properties": {"name": text}}},
    }})
}

#[test]
fn a_schema_is_structural() {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let keyed = |item: Value| {
        json!({"type": "array", "items": item,
            "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]})
    };
    let follows_old =
        json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let rows = json!([
        [{}, "type"],
        [{"type": "array"}, "items"],
        [{"type": "object", "x-kubernetes-preserve-unknown-fields": false}, "x-kubernetes-preserve-unknown-fields"],
        [{"type": "object", "dependencies": {}}, "dependencies"],
        [{"type": "object", "properties": {"a": text}, "additionalProperties": true}, ""],
        [{"type": "object", "properties": {"a": text}, "additionalProperties": false}, "additionalProperties"],
        [{"x-kubernetes-int-or-string": true, "anyOf": [integer, text]}, ""],
        [{"x-kubernetes-int-or-string": true, "anyOf": [text, integer]}, "type type"],
        [{"type": "object", "x-kubernetes-embedded-resource": true}, "properties"],
        [{"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "object"}}, "x-kubernetes-map-type"],
        [keyed(json!({"type": "object", "properties": {"a": text}})), "default"],
        [keyed(json!({"type": "object", "properties": {"a": follows_old}, "required": ["a"]})), ""],
        [{"type": "array", "maxItems": 9, "items": follows_old}, "rule"],
    ]);
    check(crd, rows);
}

#[test]
fn a_default_fits_its_schema() {
    let wrong = json!({"type": "string", "default": 1});
    let rows = json!([
        [wrong, "default"],
        [{"type": "object", "additionalProperties": wrong}, ""],
        [{"type": "number", "default": 1, "minimum": 1}, ""],
        [{"type": "number", "default": 1, "minimum": 1, "exclusiveMinimum": true}, "default"],
        [{"type": "string", "default": "é", "maxLength": 1}, ""],
        [{"type": "string", "default": "a", "pattern": "^\\d$"}, "default"],
        [{"type": "string", "default": "a", "not": {"enum": ["a"]}}, "default"],
        [{"type": "object", "default": {"b": 1}}, "b"],
        [{"type": "object", "default": {"b": 1}, "x-kubernetes-preserve-unknown-fields": true}, ""],
        [{"type": "object", "default": {}, "required": ["a"], "properties": {"a": {"type": "integer", "default": 1}}}, "a"],
    ]);
    check(crd, rows);
}

#[test]
fn a_pattern_is_read_as_go_reads_it() {
    let verdict = |pattern| refused(&crd(&json!({"type": "string", "pattern": pattern})));
    for taken in
        [r"\Q(\E", "{", "a{,2}", "[[]", "[]a]", r"[\w-.]", r"\pL\12", "(?i)a*?", "((a{40}){0}){40}"]
    {
        assert_eq!(verdict(taken), "", "{taken}");
    }
    for not_taken in [
        "(?!a)",
        r"(a)\1",
        r"\u00e9",
        "a*+",
        "a{1001}",
        "(a{40}){40}",
        r"[a-\w]",
        "(?x)",
        "[a",
        "a)",
    ] {
        assert_eq!(verdict(not_taken), "pattern", "{not_taken}");
    }
}

#[test]
fn a_rule_that_surely_does_not_compile_is_refused() {
    let is_refused = |rule| !refused(&crd(&schema_with_rule(&json!(rule)))).is_empty();
    for compiles in [
        "self.size < 1.5",
        "self.max__dash__age.matches('^a')",
        "type(self.port) == string || self.port > 0",
        "self.parts.all(index, part, part.name != '' || index > 0)",
        "self.?size.orValue(0) >= 0",
        "sets.contains([1], [self.size])",
    ] {
        assert!(!is_refused(compiles), "{compiles}");
    }
    for does_not in [
        "self.size = 1",
        "self.size",
        "self.port",
        "size > 0",
        "self.size == 1.0",
        "self.size != null",
        "has(self.open)",
        "self.parts.all(part, has(part.title))",
        "self.parts.length() > 0",
        "self.max__dash__age.matches('(?!a)')",
    ] {
        assert!(is_refused(does_not), "{does_not}");
    }
}

/// A test's thread has the same stack as one of the service's.
#[test]
fn no_expression_overflows_the_stack_even_deep_in_a_schema() {
    for length in [30, 64, 199, 240, 490, 990, 3000, 100_000] {
        let chain = |link: &str| format!("true == dyn(self){}", link.repeat(length));
        let nest = |open: &str, close: &str| {
            format!("dyn(1) == {}1{}", open.repeat(length), close.repeat(length))
        };
        let chains =
            [".a", "[0]", "+1", ".map(x,x)", ".?a", " in self.port", "&&true", "?true:true"];
        let nests =
            [nest("(", ")"), nest("[", "]"), nest("dyn(", ")"), nest("{1:", "}"), nest("-(", ")")];
        for rule in chains.map(chain).into_iter().chain(nests) {
            let innermost = schema_with_rule(&json!(rule));
            let schema =
                (0..100).fold(innermost, |item, _| json!({"type": "array", "items": item}));
            let request = json!({"local": crd(&schema), "mode": "server-side"});
            let messages = each(&post("/v1/merge", request).ok()["refusals"], "message");
            assert!(!messages.concat().contains("syntax error"), "{length} {}", &rule[..40]);
        }
    }
}

#[test]
fn an_update_keeps_the_versions_that_hold_objects() {
    let local = crd(&json!({"type": "object"}));
    let mut remote = local.clone();
    let mut older = remote["spec"]["versions"][0].clone();
    (older["name"], older["storage"]) = (json!("v1beta1"), json!(false));
    remote["spec"]["versions"].as_array_mut().unwrap().push(older);
    for (stored, expected) in [(json!(["v1"]), ""), (json!(["v1beta1", "v1"]), "storedVersions")] {
        remote["status"] = json!({"storedVersions": stored});
        assert_eq!(refused_in(json!({"local": local, "remote": remote})), expected);
    }
}

fn pods() -> Value {
    json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]})
}

fn webhook(url: &Value, resources: &Value) -> Value {
    let mut rule = pods();
    rule["resources"] = resources.clone();
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "check"},
        "webhooks": [{
            "name": "check.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": url}, "rules": [rule],
        }],
    })
}

#[test]
fn a_webhook_has_a_plain_url_and_resources_that_do_not_overlap() {
    let urls = json!([
        ["HTTPS://[::1]:8443/a b?", ""],
        ["http://a", "url"],
        ["https://user@a", "url"],
        ["https://a?b", "url"],
        ["https://${HOST}/", "url"],
        ["https://a:https", "url"],
    ]);
    check(|url| webhook(url, &json!(["pods"])), urls);
    let resources = json!([
        [["*", "pods/log"], ""],
        [["pods", "*"], ""],
        [["*", "pods"], "resources"],
        [["pods/log", "pods/*"], ""],
        [["pods/*", "pods/log"], "resources"],
        [["*/*", "pods"], "resources"],
    ]);
    check(|resources| webhook(&json!("https://a"), resources), resources);
}

#[test]
fn each_expression_of_a_policy_sees_its_own_variables() {
    let policy = |more: &Value| {
        let mut spec = json!({
            "matchConstraints": {"resourceRules": [pods()]},
            "variables": [{"name": "a", "expression": "true"}],
            "validations": [{"expression": "variables.a"}],
        });
        spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "check", spec)
    };
    let with_params = json!([{"expression": "params.a == 1"}]);
    let reason = "authorizer.path('/').check('get').reason()";
    let rows = json!([
        [{}, ""],
        [{"validations": [{"expression": "object.spec.paused"}]}, "expression"],
        [{"validations": with_params}, "expression"],
        [{"validations": with_params, "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}, ""],
        [{"variables": [{"name": "a", "expression": "variables.b"}, {"name": "b", "expression": "true"}]}, "expression"],
        [{"matchConditions": [{"name": "a", "expression": "variables.a"}]}, "expression"],
        [{"auditAnnotations": [{"key": "a", "valueExpression": reason}]}, ""],
        [{"validations": [{"expression": "true", "messageExpression": reason}]}, "messageExpression"],
    ]);
    check(policy, rows);
}

#[test]
fn a_hand_of_queues_fits_into_a_hash() {
    let level = |queuing: &Value| {
        let limited = json!({"limitResponse": {"type": "Queue", "queuing": queuing}});
        let spec = json!({"type": "Limited", "limited": limited});
        object("flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "web", spec)
    };
    check(
        level,
        json!([[{"handSize": 10}, ""], [{"handSize": 11}, "handSize"], [{"queues": 4}, "handSize"]]),
    );
}

#[test]
fn a_constraint_names_requests_of_its_claim() {
    let claim = |request: &Value| {
        let devices = json!({
            "requests": [{"name": "gpu", "firstAvailable": [{"name": "large", "deviceClassName": "a"}]}],
            "constraints": [{"matchAttribute": "example.com/model", "requests": [request]}],
        });
        object("resource.k8s.io/v1", "ResourceClaim", "web", json!({"devices": devices}))
    };
    check(
        claim,
        json!([["gpu", ""], ["gpu/large", ""], ["large", "requests"], ["gpu/", "requests"]]),
    );
}

#[test]
fn a_signing_request_holds_a_request_in_pem() {
    const BODY: &str = "MIGNMEECAQAwDjEMMAoGA1UEAwwDd2ViMCowBQYDK2VwAyEAo+c38He19DtLUH5i\n\
        w3vsGjImlQ1sgik/3bL+R9yLrcqgADAFBgMrZXADQQByZWHPuRqldbznvOU/9xT4\n\
        U1Kd6TDotZGKu+6+uRRm/Yw/BhTkkJpd20qqloLnNxGJYYn4T5j4rephghq8aCwL";
    let pem = |label: &str, body: &str| {
        format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
    };
    let signing = |pem: &Value| {
        let request = BASE64_STANDARD.encode(pem.as_str().unwrap());
        let spec = json!({"signerName": "example.com/web", "usages": ["any"], "request": request});
        object("certificates.k8s.io/v1", "CertificateSigningRequest", "web", spec)
    };
    let rows = json!([
        [pem("CERTIFICATE REQUEST", BODY), ""],
        [pem("CERTIFICATE REQUEST", &BODY[..64]), "request"],
        [pem("CERTIFICATE", BODY), "request"],
        [BODY, "request"],
    ]);
    check(signing, rows);
}

#[test]
fn a_function_needs_its_version_and_a_fault_names_its_word() {
    let local = crd(&schema_with_rule(&json!("isIP('a')")));
    let messages = |more: Value| {
        let request = crate::support::objects::with(json!({"local": local}), more);
        each(&post("/v1/merge", request).ok()["refusals"], "message")
    };
    assert_eq!(messages(json!({"kubernetesVersion": "1.31"})), [""; 0]);
    assert_eq!(
        messages(json!({"kubernetesVersion": "1.30"})),
        ["`rule` has \"isIP\", but cannot use that before Kubernetes 1.31."]
    );
    assert_eq!(
        messages(json!({"kubernetesVersion": "1.30", "redact": [{"paths": ["spec"]}]})),
        ["`rule` has a name, but cannot use that before Kubernetes 1.31."]
    );
}

#[test]
fn a_list_that_keeps_unknown_fields_keeps_them_in_its_defaults_items() {
    let list = json!({
        "type": "array", "x-kubernetes-preserve-unknown-fields": true,
        "items": {"type": "object"}, "default": [{"a": 1}],
    });
    assert_eq!(refused(&crd(&json!({"type": "object", "properties": {"list": list}}))), "");
}
