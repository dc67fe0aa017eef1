//! The rules of new objects that are easy to get wrong. `tests/cases` has a case for most others.

use serde_json::{Value, json};

use super::refused_in;
use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

fn refused(local: &Value) -> String {
    refused_in(json!({"local": local}))
}

fn refused_on(version: &str, local: &Value) -> String {
    refused_in(json!({"local": local, "kubernetesVersion": version}))
}

fn with_pod(more: Value) -> Value {
    with(deployment("web:1"), json!({"spec": {"template": {"spec": more}}}))
}

fn stateful(workload: Value) -> Value {
    with(workload, json!({"kind": "StatefulSet"}))
}

fn service(spec: Value) -> Value {
    object("v1", "Service", "web", json!({"spec": spec}))
}

#[test]
fn the_kind_matters() {
    let containers = json!({"containers": [{"name": "app", "image": "web:1 "}]});
    assert_eq!(refused(&deployment_of(containers.clone())), "");
    assert_eq!(refused(&object("v1", "Pod", "web", json!({"spec": containers}))), "image");

    let dotted = with(deployment("web:1"), json!({"metadata": {"name": "web.v2"}}));
    assert_eq!(refused(&dotted), "");
    assert_eq!(refused(&stateful(dotted)), "name");

    let named = with_pod(json!({"hostname": "Not_A_Name"}));
    assert_eq!(refused(&named), "hostname");
    assert_eq!(refused(&stateful(named)), "");
}

#[test]
fn defaults_come_before_the_rules() {
    assert_eq!(refused(&deployment_with(json!({"imagePullPolicy": ""}))), "");
    assert_eq!(refused(&with_pod(json!({"volumes": [{"name": "scratch"}]}))), "");
}

#[test]
fn a_mode_is_octal_and_a_quoted_port_is_a_name() {
    let volume = json!({"name": "a", "configMap": {"name": "a", "defaultMode": 644}});
    assert_eq!(refused(&with_pod(json!({"volumes": [volume]}))), "defaultMode");
    let quoted = service(json!({"ports": [{"port": 80, "targetPort": "8080"}]}));
    assert_eq!(refused(&quoted), "targetPort");
}

#[test]
fn a_schedule_may_never_come_but_has_no_eighth_day() {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a:1"}]});
    let job = json!({"spec": {"template": {"spec": pod}}});
    for (schedule, expected) in [("0 0 31 2 *", ""), ("0 0 * * 7", "schedule")] {
        let spec = json!({"schedule": schedule, "jobTemplate": job});
        assert_eq!(refused(&object("batch/v1", "CronJob", "a", json!({"spec": spec}))), expected);
    }
}

#[test]
fn what_the_server_only_warns_of_is_no_refusal() {
    let port = json!({"containerPort": 80});
    for container in [
        json!({"env": env("A=1 A=2")}),
        json!({"ports": [port, port]}),
        json!({"resources": {"limits": {"memory": "100m"}}}),
    ] {
        let answer = post("/v1/merge", json!({"local": deployment_with(container)})).ok();
        assert_eq!(answer["refusals"], json!([]));
        assert!(each(&answer["warnings"], "code").iter().any(|code| *code == "ServerWarning"));
    }
}

#[test]
fn a_suffix_alone_is_zero() {
    let resources = json!({"requests": {"memory": "1Gi"}, "limits": {"memory": "Mi"}});
    assert_eq!(refused(&deployment_with(json!({"resources": resources}))), "memory");
}

#[test]
fn server_side_apply_takes_an_empty_name_but_no_repeat_even_in_an_atomic_list() {
    let server_side = |local: &Value| refused_in(json!({"local": local, "mode": "server-side"}));
    for unnamed in [json!({"name": ""}), json!({"name": null}), json!({})] {
        assert_eq!(server_side(&with_pod(json!({"imagePullSecrets": [unnamed]}))), "");
    }

    let endpoints = json!([{"addresses": ["10.0.0.1", "10.0.0.1"]}]);
    let rest = json!({"addressType": "IPv4", "endpoints": endpoints});
    let slice = object("discovery.k8s.io/v1", "EndpointSlice", "web", rest);
    assert_eq!(refused(&slice), "");
    assert_ne!(server_side(&slice), "");
}

#[test]
fn a_rule_begins_with_one_version() {
    let token = json!({"serviceAccountToken": {"path": "/token"}});
    let volumes = json!([{"name": "a", "projected": {"sources": [token]}}]);
    let addresses = json!({"addressType": "IPv6", "endpoints": [{"addresses": ["2001:DB8::1"]}]});
    let revision = json!({"data": "text", "revision": 1});
    for (before, since, field, local) in [
        ("1.29", "1.30", "path", with_pod(json!({"volumes": volumes}))),
        ("1.30", "1.31", "data", object("apps/v1", "ControllerRevision", "a", revision)),
        (
            "1.32",
            "1.33",
            "addresses",
            object("discovery.k8s.io/v1", "EndpointSlice", "a", addresses),
        ),
        ("1.33", "1.34", "image", stateful(deployment(""))),
    ] {
        assert_eq!(refused_on(before, &local), "");
        assert!(refused_on(since, &local).starts_with(field), "{local}");
    }
}

#[test]
fn a_rule_may_end_too() {
    let kubelet = service(json!({"type": "LoadBalancer", "ports": [{"port": 10250}]}));
    assert_eq!(refused_on("1.32", &kubelet), "port");
    assert_eq!(refused_on("1.33", &kubelet), "");
}
