//! Hashing by a Sveltos profile.

use super::*;
use crate::support::Answer;

fn settings() -> Value {
    with(config_map("eu-1-gold", json!({"k": "1"})), json!({"metadata": {"namespace": "fleet"}}))
}

fn cluster() -> Value {
    let metadata =
        json!({"namespace": "fleet", "labels": {"tier": "gold", "shop.example/tier": "gold"}});
    object("cluster.x-k8s.io/v1beta1", "Cluster", "eu-1", json!({"metadata": metadata}))
}

fn refs(resource: Value) -> Value {
    let resource = with(json!({"apiVersion": "v1", "kind": "ConfigMap"}), resource);
    json!([{"identifier": "Settings", "resource": resource, "watchFields": ["data"], "optional": true}])
}

fn profile(kind: &str, refs: Value) -> Value {
    let rest = json!({"metadata": {"namespace": "fleet"}, "spec": {"templateResourceRefs": refs}});
    object("config.projectsveltos.io/v1beta1", kind, "web", rest)
}

fn hash(fields: Value) -> Answer {
    post("/v1/hash", with(json!({"resources": settings()}), fields))
}

#[test]
fn a_profiles_refs_hash_as_the_same_refs_written_out_do() {
    let written_out = hash(
        json!({"templateResourceRefs": refs(json!({"name": "eu-1-gold", "namespace": "fleet"}))}),
    )
    .ok();
    assert_eq!(written_out["refs"][0]["found"], true);
    for resource in [
        json!({"name": "{{.Cluster.metadata.name}}-{{ .Cluster.metadata.labels.tier }}", "uid": "u"}),
        json!({"name": r#"{{ .ClusterName -}} - {{- index .Cluster.metadata.labels "shop.example/tier" }}"#}),
        json!({"name": r#"{{ $.Cluster.metadata.name }}-{{ (index .Cluster.metadata.labels "tier") }}"#}),
        json!({"name": "eu-1-gold", "namespace": "{{ .Cluster.metadata.namespace }}"}),
    ] {
        let profile = profile("ClusterProfile", refs(resource));
        assert_eq!(
            hash(json!({"profile": profile, "profileCluster": cluster()})).ok(),
            written_out
        );
    }
    for namespace in [None, Some("elsewhere")] {
        let confined =
            profile("Profile", refs(json!({"name": "eu-1-gold", "namespace": namespace})));
        assert_eq!(hash(json!({"profile": confined})).ok(), written_out);
    }
}

#[test]
fn a_template_that_cannot_be_filled_in_is_refused_even_in_an_optional_ref() {
    for (name, cause) in [
        ("{{ .Cluster.metadata.labels.region }}", "metadata.labels.region"),
        ("{{ .Cluster.metadata }}", "no text at metadata"),
        ("{{ .Cluster.metadata.name | upper }}", "only lookups"),
        ("{{ .Clusters.metadata.name }}", "only lookups"),
        ("{{ .Cluster.metadata.name", "not closed"),
    ] {
        let profile = profile("ClusterProfile", refs(json!({"name": name})));
        let answer = hash(json!({"profile": profile, "profileCluster": cluster()}));
        assert!(answer.refused(422, "UnresolvedTemplate").contains(cause), "{}", answer.text);
        assert_eq!(answer.json["errors"][0]["pointer"], "/profile/spec/templateResourceRefs/0");
    }
}

#[test]
fn a_profile_is_one_object_that_watches_something() {
    let named = refs(json!({"name": "a"}));
    hash(json!({"profile": cluster()})).refused(422, "InvalidRequest");
    hash(json!({"profileCluster": secret("a")})).refused(422, "InvalidRequest");
    hash(json!({"profile": []})).refused(422, "NotOneObject");
    hash(json!({"profile": profile("Profile", json!([]))})).refused(422, "NothingToHash");
    hash(json!({"profile": profile("Profile", named.clone()), "templateResourceRefs": named}))
        .refused(422, "InvalidRequest");
}
