//! Plans and validations against snapshots.

use serde_json::{Value, json};

use super::{against_stored, covering, in_namespace, in_seconds, live, push};
use crate::harness::database::Database;
use crate::harness::{Service, gauge};
use crate::support::objects::*;
use crate::support::{Answer, each};

/// Plans against the stored snapshot, of which only a part is read. The whole snapshot in the request
/// must give the same.
#[track_caller]
pub fn plan(envelope: Value, running: Value, desired: Value, options: Value) -> Answer {
    let (service, envelope) = (Service::start(), with(envelope, json!({"takenAt": in_seconds(0)})));
    push(&service, "eu", &envelope).ok();
    let mut request = against_stored(running, desired, options);
    let stored = service.post("/v1/plan", &request);
    request["live"] = json!({"manifests": envelope});
    assert_eq!(stored.json, service.post("/v1/plan", request).json);
    stored
}

fn messages(plan: &Value, code: &str) -> Vec<String> {
    let warnings = plan["warnings"].as_array().unwrap().iter();
    each(&warnings.filter(|warning| warning["code"] == code).cloned().collect(), "message")
}

fn reading(config_map: &str, key: &str) -> Value {
    let from = json!({"configMapKeyRef": {"name": config_map, "key": key}});
    deployment_with(json!({"env": [{"name": "A", "valueFrom": from}]}))
}

#[test]
fn each_target_has_its_own_cluster_with_its_version_crds_and_policies() {
    let service = Service::start();
    let crd = disk_crd(
        json!({"type": "object", "properties": {"size": {"type": "integer", "maximum": 5}}}),
    );
    let [policy, binding] = bound_policy("configmaps", demanding("false"), json!({}));
    push(&service, "strict", json!({"objects": [crd, policy, binding], "kubernetesVersion": "1.29", "takenAt": in_seconds(-400)})).ok();
    push(&service, "lax", json!({"objects": []})).ok();
    let resizing = deployment_of(
        json!({"containers": [{"name": "a", "image": "a"}], "hostnameOverride": "a"}),
    );
    let desired = json!({"files": {"all.yaml": [disk(json!({"size": 9})), config_map("a", json!({})), resizing]}});
    let targets = json!([{"name": "a", "cluster": "strict"}, {"name": "lax"}]);
    let request = json!({"desired": desired, "targets": targets, "live": {"stored": true}});
    let validation = service.post("/v1/validate", &request).ok();
    assert_eq!(
        each(&validation["refusals"], "reason"),
        ["Invalid", "PolicyDenied", "UnknownField"]
    );
    assert_eq!(each(&validation["refusals"], "target"), ["a"; 3]);

    let mut request = with(request, json!({"running": {"files": {}}, "kubernetesVersion": "1.34"}));
    let plan = service.post("/v1/plan", &request).ok();
    assert_eq!(each(&plan["targets"], "refused"), ["3", "0"]);
    assert!(messages(&plan, "UnusedOption")[0].contains("1.29 wins"));
    assert_eq!(gauge(&service, "plans_with_refusals_total"), 1);
    let comment = service.send(
        "POST",
        "/v1/plan",
        &[("accept", "text/markdown")],
        request.to_string().as_bytes(),
    );
    assert!(
        comment.text.contains("The snapshots were taken ")
            && comment.text.contains(" minutes ago."),
        "{}",
        comment.text
    );

    request["targets"][0]["kubernetesVersion"] = "1.34".into();
    assert_eq!(service.post("/v1/plan", &request).ok()["refused"], 2);
    request["targets"][1]["name"] = "new".into();
    assert!(service.post("/v1/plan", &request).refused(422, "NoSnapshot").contains("new"));
}

#[test]
fn a_plan_reads_only_the_objects_that_it_needs() {
    let database = Database::sqlite();
    let service = database.service();
    let edited = owned_by(
        live(deployment("web:2")),
        &[(
            "kubectl-set",
            json!({"f:spec": {"f:template": {"f:spec": {"f:containers": {"k:{\"name\":\"app\"}": {"f:image": {}}}}}}}),
        )],
    );
    push(&service, "eu", json!({"objects": [edited, live(config_map("bystander", json!({})))]}))
        .ok();
    database.sql("UPDATE cluster_objects SET body = 'damaged' WHERE body LIKE '%bystander%'");
    let request = against_stored(deployment("web:1"), deployment("web:1"), json!({}));
    let plan = service.post("/v1/plan", &request).ok();
    assert_eq!(each(&plan["targets"][0]["resources"][0]["drift"], "manager"), ["kubectl-set"]);
    assert_eq!(gauge(&service, "plans_with_drift_total"), 1);
    service.post("/v1/plan", with(request, json!({"unmanaged": true}))).refused(500, "StoreFailed");
}

#[test]
fn objects_that_only_the_cluster_has_count_as_in_a_dump() {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let autoscaler = object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "web",
        json!({"spec": {"scaleTargetRef": target, "maxReplicas": 9}}),
    );
    let limits = json!({"spec": {"limits": [{"type": "Container", "max": {"cpu": "1"}}]}});
    let neighbour = with(reading("settings", "old"), json!({"metadata": {"name": "neighbour"}}));
    let (before, after) =
        (config_map("settings", json!({"old": "1"})), config_map("settings", json!({"new": "1"})));
    let objects = json!([
        live(scaled(deployment("web:1"), 7)),
        live(autoscaler),
        live(before.clone()),
        live(neighbour),
        live(object("v1", "LimitRange", "small", limits)),
        namespace("default", json!({"pod-security.kubernetes.io/enforce": "baseline"})),
    ]);
    let greedy = deployment_with(
        json!({"resources": {"limits": {"cpu": "2"}}, "securityContext": {"privileged": true}}),
    );
    let (running, desired) = (json!([deployment("web:1"), before]), json!([greedy, after]));
    let options = json!({"failOn": ["drift"]});
    let mut stored =
        plan(json!({"objects": objects}), running.clone(), desired.clone(), options.clone()).ok();
    assert_eq!(messages(&stored, "PodsRefused").len(), 2, "{stored}");
    assert!(messages(&stored, "DanglingReference")[0].contains("neighbour"));

    stored["targets"][0].as_object_mut().unwrap().remove("snapshot");
    let dump = change(running, desired, with(options, json!({"live": {"manifests": objects}})));
    assert_eq!(stored, Service::start().post("/v1/plan", dump).ok());
}

#[test]
fn a_cluster_scoped_custom_object_is_found_with_its_crd_or_without() {
    let mut crd = disk_crd(json!({"type": "object", "properties": {"size": {"type": "integer"}}}));
    crd["spec"]["scope"] = "Cluster".into();
    let in_cluster = with(disk(json!({"size": 2})), json!({"metadata": {"uid": "u"}}));
    for objects in [json!([crd, in_cluster]), json!([in_cluster])] {
        let manifest = disk(json!({"size": 1}));
        let found = plan(json!({"objects": objects}), manifest.clone(), manifest, json!({})).ok();
        assert_eq!(each(&found["targets"][0]["resources"][0]["drift"], "after"), ["2"]);
    }
}

#[test]
fn a_policy_gets_its_params_or_says_that_they_are_not_covered() {
    let policy = with(
        demanding("params.data.open == 'yes'"),
        json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}),
    );
    let params = in_namespace(
        "platform",
        with(
            config_map("rules", json!({"open": "no"})),
            json!({"metadata": {"labels": {"a": "b"}}}),
        ),
    );
    for reference in [json!({"name": "rules"}), json!({"selector": {"matchLabels": {"a": "b"}}})] {
        let reference =
            with(reference, json!({"namespace": "platform", "parameterNotFoundAction": "Deny"}));
        let [policy, binding] =
            bound_policy("deployments", policy.clone(), json!({"paramRef": reference}));
        let judge =
            |envelope, options| plan(envelope, json!([]), deployment("web:1"), options).ok();
        let refusals =
            |plan: Value| each(&plan["targets"][0]["resources"][0]["refusals"], "message").concat();
        assert!(
            refusals(judge(json!({"objects": [policy, binding, params]}), json!({})))
                .contains("platform team")
        );
        assert!(
            refusals(judge(json!({"objects": [params]}), json!({"context": [policy, binding]})))
                .contains("platform team")
        );
        assert!(
            refusals(judge(covering(&["ConfigMap"], json!([policy, binding])), json!({})))
                .contains("finds no params")
        );
        let unknown = judge(json!({"objects": [policy, binding]}), json!({}));
        assert_eq!(unknown["refused"], 0);
        assert!(messages(&unknown, "NotChecked")[0].contains("does not cover its params"));
    }
}

#[test]
fn what_is_not_covered_is_no_drift_but_does_not_pass_the_gate() {
    let elsewhere = with(config_map("b", json!({})), json!({"metadata": {"namespace": "other"}}));
    let second = with(deployment("web:1"), json!({"metadata": {"name": "second"}}));
    let manifests =
        json!([config_map("a", json!({})), deployment("web:1"), second, secret("p"), elsewhere]);
    let covers = json!({"kinds": ["ConfigMap"], "namespaces": ["default"]});
    let envelope = json!({"objects": [live(config_map("a", json!({}))), live(deployment("web:9"))], "covers": covers});
    let gated = |options| plan(envelope.clone(), manifests.clone(), manifests.clone(), options);
    let open = gated(json!({})).ok();
    assert_eq!(open["counts"]["unchanged"], 5);
    assert_eq!(each(&open["targets"][0]["resources"], "drift"), ["[]"; 5]);
    assert_eq!(each(&open["warnings"], "code"), ["NotCovered"; 3]);
    assert!(messages(&open, "NotCovered")[0].contains("`ConfigMap` in the namespace `other`"));

    for gate in ["conflict", "drift"] {
        let rejected = gated(json!({"failOn": [gate]}));
        rejected.refused(409, "PlanRejected");
        assert_eq!(each(&rejected.json["violations"], "rule"), [gate; 3]);
        gated(json!({"failOn": [gate], "allowUncovered": ["Deployment.apps"]}))
            .refused(409, "PlanRejected");
        gated(json!({"failOn": [gate], "allowUncovered": ["Deployment.apps", "ConfigMap"]})).ok();
    }
}

#[test]
fn a_kind_whose_crd_the_cluster_lacks_needs_no_cover() {
    let desired = json!([disk_crd(json!({"type": "object"})), disk(json!({}))]);
    let gated = |envelope| plan(envelope, json!([]), desired.clone(), json!({"failOn": ["drift"]}));
    let crds = ["CustomResourceDefinition.apiextensions.k8s.io"];
    assert_eq!(gated(covering(&crds, json!([]))).ok()["warnings"], json!([]));
    gated(covering(&crds, json!([desired[0]]))).refused(409, "PlanRejected");
    gated(with(covering(&crds, json!([])), json!({"unread": ["*.a.io"]})))
        .refused(409, "PlanRejected");
    plan(covering(&crds, json!([])), json!([]), disk(json!({})), json!({"failOn": ["drift"]})).ok();
}

#[test]
fn policies_that_could_not_be_read_are_named() {
    let unread =
        ["Lease.coordination.k8s.io", "ValidatingAdmissionPolicy.admissionregistration.k8s.io"];
    let envelope = with(covering(&["ConfigMap"], json!([])), json!({"unread": unread}));
    let found = plan(envelope, json!([]), config_map("a", json!({})), json!({})).ok();
    let said = messages(&found, "NotChecked").concat();
    assert!(said.contains(unread[1]) && !said.contains("Lease"), "{said}");
}

#[test]
fn a_reference_dangles_if_the_snapshot_covers_and_lacks_it() {
    let dangling = |envelope, desired, options| {
        messages(&plan(envelope, json!([]), desired, options).ok(), "DanglingReference")
    };
    let with_maps = |objects| covering(&["ConfigMap", "Deployment.apps"], objects);
    let (web, settings) = (reading("settings", "k"), |data| config_map("settings", data));
    assert_eq!(
        dangling(with_maps(json!([])), web.clone(), json!({})),
        ["Deployment web needs ConfigMap settings, which neither desired nor the cluster has."]
    );
    assert!(
        dangling(with_maps(json!([live(settings(json!({"j": "1"})))])), web.clone(), json!({}))[0]
            .contains("the key k")
    );
    let hidden = dangling(
        with_maps(json!([])),
        web.clone(),
        json!({"redact": [{"paths": ["spec.template.spec.containers"]}]}),
    );
    assert!(!hidden[0].contains("settings"), "{hidden:?}");

    let optional = deployment_with(
        json!({"envFrom": [{"configMapRef": {"name": "settings", "optional": true}}]}),
    );
    for (envelope, desired, options) in [
        (with_maps(json!([live(settings(json!({"k": "1"})))])), web.clone(), json!({})),
        (with_maps(json!([])), json!([web, settings(json!({"k": "1"}))]), json!({})),
        (covering(&["Deployment.apps"], json!([])), web.clone(), json!({})),
        (with_maps(json!([])), optional, json!({})),
        (with_maps(json!([])), reading("kube-root-ca.crt", "ca.crt"), json!({})),
        (with_maps(json!([])), reading("${NAME}", "k"), json!({"deployer": "flux"})),
    ] {
        assert_eq!(dangling(envelope, desired, options), [""; 0]);
    }
}

#[test]
fn unmanaged_objects_are_those_that_a_person_made() {
    let made_by = |name: &str, manager: &str| {
        live(owned_by(
            config_map(name, json!({"k": "v"})),
            &[(manager, json!({"f:data": {"f:k": {}}}))],
        ))
    };
    let marked = |name: &str, metadata: Value| {
        with(made_by(name, "kubectl-create"), json!({"metadata": metadata}))
    };
    let mine = config_map("mine", json!({"k": "v"}));
    let labelled = [
        ("cert-manager", json!({"f:data": {}})),
        ("kubectl-label", json!({"f:metadata": {"f:labels": {"f:a": {}}}})),
    ];
    let envelope = json!({"objects": [
        made_by("mine", "kubectl"), made_by("debug", "kubectl-create"), live(config_map("bare", json!({}))),
        made_by("issued", "cert-manager"), made_by("released", "helm"), live(config_map("kube-root-ca.crt", json!({}))),
        live(owned_by(config_map("labelled", json!({})), &labelled)),
        marked("owned", json!({"ownerReferences": [{"kind": "A", "name": "a"}]})),
        marked("piped", json!({"annotations": {"pipecd.dev/managed-by": "piped"}})),
        marked("far", json!({"namespace": "other"})),
    ]});
    let listed = |options| plan(envelope.clone(), mine.clone(), mine.clone(), options);
    assert_eq!(listed(json!({})).ok()["targets"][0].get("unmanaged"), None);
    assert_eq!(
        each(&listed(json!({"unmanaged": true})).ok()["targets"][0]["unmanaged"], "name"),
        ["bare", "debug"]
    );
    let rejected = listed(json!({"failOn": ["unmanaged"], "ignore": [{"name": "bare"}]}));
    assert!(
        rejected
            .refused(409, "PlanRejected")
            .contains("1 time(s); in default: ConfigMap default/debug")
    );

    let service = Service::start();
    push(&service, "eu", &envelope).ok();
    let files =
        json!({"files": {"a/m.yaml": mine, "b/m.yaml": config_map("debug", json!({"k": "v"}))}});
    let shared = json!({"running": files, "desired": files, "targetsFrom": "*", "cluster": "eu", "live": {"stored": true}, "unmanaged": true});
    for target in service.post("/v1/plan", shared).ok()["targets"].as_array().unwrap() {
        assert_eq!(each(&target["unmanaged"], "name"), ["bare"]);
    }
    service
        .post("/v1/plan", change(mine.clone(), mine, json!({"unmanaged": true})))
        .refused(422, "NoBaseline");
}

#[test]
fn a_live_side_is_either_stored_or_given() {
    let service = Service::start();
    let envelope = json!({"objects": []});
    for live in [
        json!({"stored": true, "manifests": []}),
        json!({"stored": false}),
        json!({"manifests": [], "maxAgeSeconds": 5}),
        json!({"manifests": {"objects": [], "taken": "now"}}),
        json!({"files": {"a.json": envelope, "b.yaml": config_map("a", json!({}))}}),
    ] {
        service
            .post("/v1/plan", change(json!([]), json!([]), json!({"live": live})))
            .refused(422, "InvalidRequest");
    }
}

#[test]
fn a_claim_that_a_template_replaces_does_not_dangle() {
    let volumes = ["data", "logs"]
        .map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
    let pod = json!({"containers": [{"name": "a", "image": "a"}], "volumes": volumes});
    let set = with(
        deployment_of(pod),
        json!({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}}),
    );
    let found =
        plan(covering(&["PersistentVolumeClaim"], json!([])), json!([]), set, json!({})).ok();
    let said = messages(&found, "DanglingReference");
    assert!(said.len() == 1 && said[0].contains("logs"), "{said:?}");
}

#[test]
fn another_target_in_the_same_cluster_may_bring_what_one_needs() {
    let service = Service::start();
    for cluster in ["eu", "app", "infra"] {
        push(&service, cluster, covering(&["ConfigMap", "Deployment.apps"], json!([]))).ok();
    }
    let files = json!({"app/m.yaml": reading("new", "k"), "infra/m.yaml": config_map("new", json!({"k": "v"}))});
    let apart = json!({"running": {"files": {}}, "desired": {"files": files}, "targetsFrom": "*", "live": {"stored": true}, "failOn": ["dangling"]});
    service.post("/v1/plan", &apart).refused(409, "PlanRejected");
    let mut together = with(apart, json!({"cluster": "eu"}));
    service.post("/v1/plan", &together).ok();

    push(
        &service,
        "eu",
        covering(&["ConfigMap"], json!([live(config_map("new", json!({"j": "v"})))])),
    )
    .ok();
    service.post("/v1/plan", &together).ok();
    together["desired"]["files"]["infra/m.yaml"] = config_map("new", json!({"j": "changed"}));
    service.post("/v1/plan", together).refused(409, "PlanRejected");
}

#[test]
fn a_search_says_where_it_could_not_look() {
    let (kept, dropped) = (config_map("a", json!({})), config_map("b", json!({})));
    let envelope = with(
        covering(&["ConfigMap"], json!([live(kept.clone()), live(dropped.clone())])),
        json!({"unread": ["Deployment.apps"]}),
    );
    let unchecked = |running| {
        messages(&plan(envelope.clone(), running, kept.clone(), json!({})).ok(), "NotChecked")
    };
    assert_eq!(unchecked(kept.clone()), [""; 0]);
    assert!(unchecked(json!([kept, dropped]))[0].contains("`Deployment.apps`"));

    let elsewhere =
        json!({"objects": [], "covers": {"kinds": ["ConfigMap"], "namespaces": ["other"]}});
    let rejected = plan(elsewhere, kept.clone(), kept, json!({"failOn": ["unmanaged"]}));
    assert!(rejected.refused(409, "PlanRejected").contains("the namespace default"));
}
