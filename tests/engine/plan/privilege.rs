use serde_json::{Value, json};

use crate::support::engine::post;
use crate::support::objects::*;

/// The message and path of each `PrivilegeGained`. The gate trips exactly if there are any.
#[track_caller]
fn gains_in(request: Value) -> Vec<String> {
    let answer = post("/v1/plan", with(request, json!({"failOn": ["privilege"]})));
    let plan = if answer.status == 409 { &answer.json["plan"] } else { &answer.json };
    let warnings = plan["warnings"].as_array().unwrap_or_else(|| panic!("{}", answer.text));
    let gains: Vec<String> = warnings
        .iter()
        .filter(|warning| warning["code"] == "PrivilegeGained")
        .map(|it| format!("{} {}", it["message"].as_str().unwrap(), it["path"].as_str().unwrap()))
        .collect();
    assert_eq!(answer.status == 409, !gains.is_empty(), "{}", answer.text);
    gains
}

#[track_caller]
fn gains(running: Value, desired: Value) -> Vec<String> {
    gains_in(change(running, desired, json!({})))
}

fn secured(context: Value) -> Value {
    deployment_with(json!({"securityContext": context}))
}

fn with_pod(fields: Value) -> Value {
    with(deployment("web:1"), json!({"spec": {"template": {"spec": fields}}}))
}

fn mounting(volume: &str, path: &str) -> Value {
    with_pod(json!({"volumes": [{"name": volume, "hostPath": {"path": path}}]}))
}

fn role(rules: Value) -> Value {
    object("rbac.authorization.k8s.io/v1", "ClusterRole", "ops", json!({"rules": rules}))
}

fn rule(resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [""], "resources": resources, "verbs": verbs})
}

fn urls(url: &str) -> Value {
    json!({"nonResourceURLs": [url], "verbs": ["get"]})
}

fn binding(role: &str, users: &[&str]) -> Value {
    let subjects: Value = users.iter().map(|name| json!({"kind": "User", "name": name})).collect();
    let rest = json!({"roleRef": {"kind": "ClusterRole", "name": role}, "subjects": subjects});
    object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "ops", rest)
}

#[test]
fn each_power_of_a_pod_is_gained_once_and_never_by_losing_or_keeping_it() {
    let init = json!([{"name": "init", "image": "a", "securityContext": {"privileged": true}}]);
    for (powerful, said) in [
        (
            secured(json!({"privileged": true})),
            "runs privileged. spec.template.spec.containers[name=app].securityContext.privileged",
        ),
        (with_pod(json!({"initContainers": init})), "initContainers[name=init]"),
        (secured(json!({"windowsOptions": {"hostProcess": true}})), "hostProcess"),
        (secured(json!({"capabilities": {"add": ["NET_ADMIN"]}})), "the capability NET_ADMIN."),
        (with_pod(json!({"hostNetwork": true})), "spec.template.spec.hostNetwork"),
        (with_pod(json!({"hostPID": true})), "hostPID"),
        (with_pod(json!({"hostIPC": true})), "hostIPC"),
        (mounting("logs", "/var/log"), "/var/log. spec.template.spec.volumes[name=logs].hostPath"),
    ] {
        for running in [deployment("web:1"), json!([])] {
            let found = gains(running, powerful.clone());
            assert!(matches!(&found[..], [one] if one.contains(said)), "{found:?}");
        }
        assert_eq!(gains(powerful.clone(), deployment("web:1")), [""; 0]);
        assert_eq!(gains(powerful.clone(), scaled(powerful, 3)), [""; 0]);
    }
}

#[test]
fn what_is_narrowed_or_respelt_is_no_gain() {
    let adding = |names: &[&str]| secured(json!({"capabilities": {"add": names}}));
    let hardened = secured(json!({"capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}}));
    let forbidding = json!({"validate": {"pattern": {"hostPath": {"path": "!/var/run"}}}});
    let account_binding = |more: Value| {
        let account = with(json!({"kind": "ServiceAccount", "name": "a"}), more);
        with(binding("cluster-admin", &[]), json!({"kind": "RoleBinding", "subjects": [account]}))
    };
    let (any_verb, any_resource) = (rule(&["pods", "secrets"], &["*"]), rule(&["*"], &["get"]));
    for (running, desired) in [
        (secured(json!({"privileged": true})), adding(&["NET_ADMIN"])),
        (adding(&["ALL"]), adding(&["NET_ADMIN"])),
        (adding(&["NET_ADMIN", "BPF"]), adding(&["bpf", "CAP_NET_ADMIN"])),
        (deployment("web:1"), hardened.clone()),
        (json!([]), hardened.clone()),
        (secured(json!({"capabilities": {"drop": ["NET_RAW"]}})), hardened.clone()),
        (role(json!([urls("/debug/*")])), role(json!([urls("/debug/pprof/*")]))),
        (account_binding(json!({})), account_binding(json!({"namespace": "default"}))),
        (json!([]), object("kyverno.io/v1", "ClusterPolicy", "a", json!({"spec": forbidding}))),
        (deployment("web:1"), secured(json!({"privileged": false}))),
        (mounting("old", "/var"), mounting("new", "/var/log/")),
        (role(json!([any_verb, any_resource])), role(json!([any_resource, any_verb]))),
        (role(json!([any_verb])), role(json!([rule(&["pods"], &["*"])]))),
        (role(json!([rule(&["*"], &["*"])])), role(json!([any_verb, any_resource]))),
        (role(json!([any_verb])), role(json!([any_verb, rule(&["nodes"], &["get"])]))),
        (binding("cluster-admin", &["a", "b"]), binding("cluster-admin", &["b"])),
        (binding("view", &["a"]), binding("view", &["a", "b"])),
        (config_map("a", json!({})), config_map("a", json!({"hostNetwork": "true"}))),
    ] {
        assert_eq!(gains(running, desired.clone()), [""; 0], "{desired}");
    }
    assert_eq!(gains(secured(json!({"capabilities": {"drop": ["ALL"]}})), hardened).len(), 1);
    assert_eq!(gains(mounting("a", "/var/log"), mounting("a", "/var/logs")).len(), 1);
}

#[test]
fn a_wildcard_or_an_administrator_is_gained() {
    let named = with(rule(&["pods"], &["*"]), json!({"resourceNames": ["web"]}));
    for (running, desired, said) in [
        (
            rule(&["pods"], &["get"]),
            rule(&["pods"], &["*"]),
            "a wildcard in verbs, on pods. rules[0]",
        ),
        (rule(&["pods"], &["*"]), rule(&["pods", "secrets"], &["*"]), "in verbs,"),
        (rule(&["*"], &["get"]), rule(&["*"], &["get", "delete"]), "in resources,"),
        (rule(&["pods"], &["get"]), rule(&["*/scale"], &["get"]), "in resources,"),
        (named, rule(&["pods"], &["*"]), "in verbs,"),
        (rule(&["*"], &["*"]), urls("*"), "in nonResourceURLs, on *."),
        (urls("/debug/pprof/*"), urls("/debug/*"), "on /debug/*."),
    ] {
        let found = gains(role(json!([running])), role(json!([desired])));
        assert!(matches!(&found[..], [one] if one.contains(said)), "{desired}: {found:?}");
    }
    for running in [binding("view", &["a", "b"]), binding("cluster-admin", &["a"]), json!([])] {
        let found = gains(running, binding("cluster-admin", &["b"]));
        assert_eq!(found, ["It newly binds cluster-admin to the User b. subjects"]);
    }
}

#[test]
fn a_custom_kind_a_hook_and_a_second_container_count() {
    let privileged = json!({"securityContext": {"privileged": true}});
    let values = json!({"spec": {"values": {"agent": privileged}}});
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "agent", values);
    assert!(gains(json!([]), release)[0].ends_with("spec.values.agent.securityContext.privileged"));

    let hook = |container: Value| {
        let mark = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}});
        with(deployment_with(container), mark)
    };
    let request = change(hook(json!({})), hook(privileged.clone()), json!({"deployer": "helm"}));
    assert_eq!(gains_in(request).len(), 1);

    let container = |name| with(json!({"name": name, "image": "a"}), privileged.clone());
    let pod = |containers: Value| deployment_of(json!({"containers": containers}));
    let found = gains(pod(json!([container("a")])), pod(json!([container("b"), container("a")])));
    assert!(matches!(&found[..], [one] if one.contains("[name=b]")), "{found:?}");
}

#[test]
fn a_privilege_is_new_if_the_cluster_or_the_manifests_lacked_it() {
    let (plain, privileged) = (deployment("web:1"), secured(json!({"privileged": true})));
    let count = |running: &Value, desired: &Value, live: &Value| {
        gains_in(change(running.clone(), desired.clone(), json!({"live": {"manifests": live}})))
            .len()
    };
    assert_eq!(count(&plain, &privileged, &privileged), 1);
    assert_eq!(count(&privileged, &privileged, &plain), 1);
    // A hand edit that applying leaves is drift, and a snapshot may just be partial.
    assert_eq!(count(&plain, &deployment("web:2"), &privileged), 0);
    assert_eq!(count(&privileged, &scaled(privileged.clone(), 2), &claim()), 0);
    assert_eq!(count(&json!([]), &privileged, &privileged), 0);
}

#[test]
fn what_is_redacted_is_gained_without_being_told() {
    let redact = json!({"redact": [{"paths": ["spec.template.spec.volumes"]}]});
    let found = gains_in(change(deployment("web:1"), mounting("walnut", "/walnut"), redact));
    assert_eq!(
        found,
        ["It newly mounts the host's path (redacted). spec.template.spec.volumes[0].hostPath.path"]
    );
}

#[test]
fn a_host_path_is_gained_by_each_container_and_by_becoming_writable() {
    let pod = |mounts: &[(&str, bool)]| {
        let container = |(name, is_read_only): &(&str, bool)| {
            let mount = json!({"name": "run", "mountPath": "/run", "readOnly": is_read_only});
            json!({"name": name, "image": "a", "volumeMounts": [mount]})
        };
        let containers: Value = mounts.iter().map(container).collect();
        with(
            mounting("run", "/run"),
            json!({"spec": {"template": {"spec": {"containers": containers}}}}),
        )
    };
    for (running, desired, said) in [
        (pod(&[("a", true)]), pod(&[("a", true), ("b", true)]), "path /run read-only in b."),
        (pod(&[("a", true)]), pod(&[("a", false)]), "path /run writable in a."),
        (mounting("run", "/run"), pod(&[("app", true)]), "read-only in app."),
    ] {
        let found = gains(running.clone(), desired.clone());
        assert!(matches!(&found[..], [one] if one.contains(said)), "{found:?}");
        assert_eq!(gains(desired, running), [""; 0]);
    }
}

#[test]
fn capabilities_are_told_together_and_one_that_was_dropped_is_gained() {
    let all_but = secured(json!({"capabilities": {"add": ["ALL"], "drop": ["BPF", "SYS_ADMIN"]}}));
    let found =
        gains(all_but, secured(json!({"capabilities": {"add": ["BPF", "KILL", "SYS_ADMIN"]}})));
    assert!(matches!(&found[..], [one] if one.contains("capability BPF, SYS_ADMIN.")), "{found:?}");
}
