//! Objects that still need what a plan removes.

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::{comment, post};
use crate::support::objects::*;

const RBAC: &str = "rbac.authorization.k8s.io/v1";

fn dangling(running: Value, desired: Value, options: Value) -> Value {
    let plan = post("/v1/plan", change(running, desired, options)).ok();
    let warnings = plan["warnings"].as_array().unwrap().iter();
    warnings.filter(|warning| warning["code"] == "DanglingReference").cloned().collect()
}

/// The paths at which an unchanged `needer` misses `needed`, once that is dropped.
fn on_dropping(needed: &Value, needer: &Value, options: Value) -> Vec<String> {
    each(&dangling(json!([needed, needer]), json!([needer]), options), "path")
}

fn core(kind: &str) -> Value {
    object("v1", kind, "it", json!({}))
}

fn pod_with(more: Value) -> Value {
    with(json!({"containers": [{"name": "app", "image": "web:1"}]}), more)
}

fn reading(source: Value) -> Value {
    deployment_with(json!({"envFrom": [source]}))
}

fn reading_settings() -> Value {
    reading(json!({"configMapRef": {"name": "it"}}))
}

#[test]
fn it_is_a_warning_a_gate_and_an_item_that_needs_attention() {
    let request = change(
        json!([core("ConfigMap"), reading_settings()]),
        reading_settings(),
        json!({"failOn": ["dangling"]}),
    );
    let message = "The plan deletes ConfigMap it, which Deployment web still needs.";
    let rejected = post("/v1/plan", &request);
    rejected.refused(409, "PlanRejected");
    assert_eq!(each(&rejected.json["violations"], "message"), [message]);
    let warning = &rejected.json["plan"]["warnings"][0];
    assert_eq!(warning["resource"]["kind"], "Deployment");
    assert_eq!(
        warning["path"],
        "spec.template.spec.containers[name=app].envFrom[0].configMapRef.name"
    );
    let text = comment(request).text;
    assert!(text.contains("#### Needs attention\n- **breaks** `Deployment web`"), "{text}");
    assert_eq!(text.matches(message).count(), 1);
}

#[test]
fn a_pods_needs_are_found_in_every_kind_of_workload() {
    let volume = |source: Value| json!({"volumes": [with(json!({"name": "v"}), source)]});
    let variable =
        json!([{"name": "A", "valueFrom": {"secretKeyRef": {"name": "it", "key": "k"}}}]);
    for (kind, more) in [
        ("ConfigMap", volume(json!({"configMap": {"name": "it"}}))),
        ("Secret", volume(json!({"secret": {"secretName": "it"}}))),
        ("Secret", volume(json!({"projected": {"sources": [{"secret": {"name": "it"}}]}}))),
        ("PersistentVolumeClaim", volume(json!({"persistentVolumeClaim": {"claimName": "it"}}))),
        ("Secret", json!({"initContainers": [{"name": "init", "env": variable}]})),
        ("Secret", json!({"imagePullSecrets": [{"name": "it"}]})),
        ("ServiceAccount", json!({"serviceAccountName": "it"})),
        ("ServiceAccount", json!({"serviceAccount": "it"})),
    ] {
        let template = json!({"spec": {"template": {"spec": pod_with(more.clone())}}});
        for needer in [
            object("v1", "Pod", "a", json!({"spec": pod_with(more.clone())})),
            object("apps/v1", "DaemonSet", "a", template.clone()),
            object("argoproj.io/v1alpha1", "Rollout", "a", template.clone()),
            object("batch/v1", "CronJob", "a", json!({"spec": {"jobTemplate": template}})),
        ] {
            assert_eq!(on_dropping(&core(kind), &needer, json!({})).len(), 1, "{needer}");
            assert_eq!(on_dropping(&core("Service"), &needer, json!({})), [""; 0]);
        }
    }
}

#[test]
fn other_kinds_need_services_secrets_roles_and_workloads() {
    let backend = json!({"http": {"paths": [{"backend": {"service": {"name": "it"}}}]}});
    let ingress = object(
        "networking.k8s.io/v1",
        "Ingress",
        "a",
        json!({"spec": {"rules": [backend], "tls": [{"secretName": "it"}]}}),
    );
    let subjects = json!([{"kind": "User", "name": "it"}, {"kind": "ServiceAccount", "name": "it", "namespace": "default"}]);
    let binding = object(
        RBAC,
        "ClusterRoleBinding",
        "a",
        json!({"roleRef": {"kind": "ClusterRole", "name": "it"}, "subjects": subjects}),
    );
    let local_binding = with(binding.clone(), json!({"kind": "RoleBinding"}));
    let scaled =
        json!({"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}});
    let autoscaler =
        object("autoscaling/v2", "HorizontalPodAutoscaler", "a", json!({"spec": scaled}));
    let set = object("apps/v1", "StatefulSet", "a", json!({"spec": {"serviceName": "it"}}));
    let role = |kind| object(RBAC, kind, "it", json!({}));
    for (needed, needer, path) in [
        (core("Service"), &ingress, "spec.rules[0].http.paths[0].backend.service.name"),
        (core("Secret"), &ingress, "spec.tls[0].secretName"),
        (core("Service"), &set, "spec.serviceName"),
        (core("ServiceAccount"), &binding, "subjects[1].name"),
        (role("ClusterRole"), &local_binding, "roleRef.name"),
        (deployment("web:1"), &autoscaler, "spec.scaleTargetRef.name"),
    ] {
        assert_eq!(on_dropping(&needed, needer, json!({})), [path]);
    }
    assert_eq!(on_dropping(&role("Role"), &local_binding, json!({})), [""; 0]);
}

#[test]
fn a_key_is_missed_only_by_those_that_name_it() {
    let variable = |key| json!({"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": key}}}]});
    let mounted = json!({"volumes": [{"name": "v", "secret": {"secretName": "db", "items": [{"key": "password", "path": "p"}]}}]});
    let smaller = object("v1", "Secret", "db", json!({"data": {"user": "c2hvcA=="}}));
    let messages = |needer: Value| {
        each(
            &dangling(json!([secret("a"), needer]), json!([smaller, needer]), json!({})),
            "message",
        )
    };
    let message =
        "The plan removes the key password from Secret db, which Deployment web still needs.";
    assert_eq!(messages(deployment_with(variable("password"))), [message]);
    assert_eq!(messages(deployment_of(pod_with(mounted))), [message]);
    assert_eq!(messages(deployment_with(variable("user"))), [""; 0]);
    assert_eq!(messages(reading(json!({"secretRef": {"name": "db"}}))), [""; 0]);
}

#[test]
fn nothing_dangles_that_is_optional_kept_elsewhere_or_made_anew() {
    let (settings, needer) = (core("ConfigMap"), reading_settings());
    let optional = reading(json!({"configMapRef": {"name": "it", "optional": true}}));
    assert_eq!(on_dropping(&settings, &optional, json!({})), [""; 0]);
    assert_eq!(on_dropping(&settings, &needer, json!({"prune": false})), [""; 0]);
    let elsewhere = with(settings.clone(), json!({"metadata": {"namespace": "other"}}));
    assert_eq!(on_dropping(&elsewhere, &needer, json!({})), [""; 0]);
    assert_eq!(dangling(json!([settings, needer]), deployment("web:1"), json!({})), json!([]));
    assert_eq!(dangling(json!([settings, needer]), claim(), json!({})), json!([]));

    let needer = reading(json!({"secretRef": {"name": "it"}}));
    let sealed = object("bitnami.com/v1alpha1", "SealedSecret", "it", json!({}));
    assert_eq!(
        dangling(json!([core("Secret"), needer]), json!([sealed, needer]), json!({})),
        json!([])
    );
}

#[test]
fn what_stays_in_the_cluster_without_a_manifest_has_needs_too() {
    let (settings, needer) = (core("ConfigMap"), reading_settings());
    let kept = with(
        needer.clone(),
        json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}),
    );
    let warnings = dangling(json!([settings, kept]), claim(), json!({"deployer": "helm"}));
    assert_eq!(each(&warnings, "target"), ["default"]);

    let owned =
        json!({"kind": "ReplicaSet", "metadata": {"ownerReferences": [{"controller": true}]}});
    let live = json!({"live": {"manifests": [settings, needer, with(needer.clone(), owned)]}});
    let warnings = dangling(settings, claim(), live);
    assert_eq!(
        (each(&warnings, "code").len(), &warnings[0]["resource"]["kind"]),
        (1, &json!("Deployment"))
    );
}

#[test]
fn a_path_names_no_item_by_a_redacted_key() {
    let redact = json!({"redact": [{"paths": ["spec.template.spec.containers[*].name"]}]});
    let paths = on_dropping(&core("ConfigMap"), &reading_settings(), redact);
    assert_eq!(paths, ["spec.template.spec.containers[0].envFrom[0].configMapRef.name"]);
}

#[test]
fn an_object_needs_what_applying_leaves_in_it() {
    let (settings, plain) = (core("ConfigMap"), deployment("web:1"));
    let source = json!({"envFrom": [{"configMapRef": {"name": "it"}}]});
    let edited = deployment_with(source);
    let live = json!({"live": {"manifests": [settings, edited]}});
    assert_eq!(on_dropping(&settings, &plain, live).len(), 1);

    let ignore = json!({"ignore": [{"paths": ["spec.template.spec.containers[*].envFrom"]}]});
    for (options, expected) in [(ignore, 1), (json!({}), 0)] {
        let warnings = dangling(json!([settings, edited]), plain.clone(), options);
        assert_eq!(each(&warnings, "code").len(), expected);
    }
}

#[test]
fn a_key_is_lost_however_its_holder_is_applied() {
    let variable = json!({"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "a"}}});
    let needer = deployment_with(json!({"env": [variable]}));
    let hook = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}});
    for (more, options) in [
        (json!({}), json!({"live": {"manifests": [needer]}})),
        (hook, json!({"deployer": "helm"})),
        (json!({"immutable": true}), json!({"mode": "client-side"})),
    ] {
        let holder =
            |data| with(object("v1", "Secret", "db", json!({"stringData": data})), more.clone());
        let (old, new) = (holder(json!({"a": "1", "b": "1"})), holder(json!({"b": "2"})));
        let warnings = dangling(json!([old, needer]), json!([new, needer]), options);
        assert_eq!(each(&warnings, "code").len(), 1, "{more}");
    }
}

#[test]
fn a_job_that_has_ended_needs_nothing() {
    let settings = core("ConfigMap");
    let pod = pod_with(
        json!({"restartPolicy": "Never", "volumes": [{"name": "a", "configMap": {"name": "it"}}]}),
    );
    let job = object("batch/v1", "Job", "migrate", json!({"spec": {"template": {"spec": pod}}}));
    for (status, expected) in [
        (json!({"active": 1}), 1),
        (json!({"completionTime": "2030-01-01T00:00:00Z"}), 0),
        (json!({"conditions": [{"type": "Failed", "status": "True"}]}), 0),
    ] {
        let live = json!({"live": {"manifests": [settings, with(job.clone(), json!({"status": status}))]}});
        assert_eq!(on_dropping(&settings, &job, live).len(), expected, "{status}");
    }
}

#[test]
fn an_issuer_makes_an_ingresss_secret_anew() {
    let spec = json!({"spec": {"tls": [{"secretName": "it"}]}});
    let ingress = object("networking.k8s.io/v1", "Ingress", "web", spec);
    let issued = json!({"metadata": {"annotations": {"cert-manager.io/cluster-issuer": "a"}}});
    assert_eq!(on_dropping(&core("Secret"), &ingress, json!({})).len(), 1);
    assert_eq!(on_dropping(&core("Secret"), &with(ingress, issued), json!({})).len(), 0);
}
