//! Objects with a value planted in them that no answer may show.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use serde_json::{Value, json};

use super::objects::*;

/// Every planted value starts with this, which is nine bytes so that its base64 does too.
const PLANTED: &str = "hazelnuts";
const PLANTED_IN_BASE64: &str = "aGF6ZWxudXRz";

pub fn is_leaked_in(text: &str) -> bool {
    text.contains(PLANTED) || text.contains(PLANTED_IN_BASE64)
}

/// Three versions of one object, and the `redact` rules that they need.
#[derive(Clone, Debug)]
pub struct Planted {
    pub versions: [Value; 3],
    pub redact: Value,
}

fn values() -> impl Strategy<Value = [String; 3]> {
    [0..3, 0..3, 0..3].prop_map(|numbers| numbers.map(|number| format!("{PLANTED}-{number}")))
}

fn in_a_secret() -> impl Strategy<Value = Planted> {
    let types = [
        ("v1", "Secret"),
        ("v1", "secret"),
        ("core/v1", "Secret"),
        ("V1", "SECRET"),
        ("v1", "Secert"),
        ("v1", "Secrets"),
    ];
    let places = [
        "/data/k",
        "/stringData/k",
        "/stringdata/k",
        "/strngData/k",
        "/Data/k",
        "/spec/data/k",
        "/password",
        "/type",
        "/metadata/labels/k",
        "/metadata/annotations/k",
        "/metadata/data/k",
    ];
    (select(types.to_vec()), select(places.to_vec()), 0..8_u8, values()).prop_map(
        |((api_version, kind), place, wrapping, values)| {
            let version = |value: String| {
                let content = place
                    .rsplit('/')
                    .filter(|key| !key.is_empty())
                    .fold(json!(value), |inner, key| json!({key: inner}));
                wrap(object(api_version, kind, "login", content), wrapping)
            };
            Planted { versions: values.map(version), redact: json!([]) }
        },
    )
}

fn wrap(secret: Value, wrapping: u8) -> Value {
    let has_data =
        ["stringData", "stringdata", "strngData", "Data"].iter().any(|key| secret[key].is_object());
    let with_data = with(json!({"data": (!has_data).then(|| json!({"a": "b"}))}), secret.clone());
    let mut with_data = with_data.as_object().unwrap().clone();
    with_data.retain(|_, value| !value.is_null());
    let as_yaml: String =
        with_data.iter().map(|(key, value)| format!("{key}:\t{value}\n")).collect();
    match wrapping {
        0 => object(
            "template.openshift.io/v1",
            "Template",
            "a",
            json!({"objects": [claim(), secret]}),
        ),
        1 => object(
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            "a",
            json!({"spec": {"values": {"extra": secret}}}),
        ),
        2 => config_map("a", json!({"manifests": json!(with_data).to_string()})),
        3 => config_map("a", json!({"manifests": as_yaml})),
        4 => config_map("a", json!({"values": json!({"extra": [as_yaml]}).to_string()})),
        _ => secret,
    }
}

fn under_a_rule() -> impl Strategy<Value = Planted> {
    type Maker = fn(value: &str, moves: bool) -> Value;
    const CONTAINER: &str = "spec.template.spec.containers[*]";
    let argument: Maker = |value, moves| {
        let flags = if moves { json!(["-v", "--token", value]) } else { json!(["--token", value]) };
        deployment_with(json!({"args": flags}))
    };
    let variable: Maker = |value, moves| {
        let copy = if moves { format!("COPY={value}") } else { String::new() };
        deployment_with(json!({"env": env(&format!("{copy} TOKEN={value}"))}))
    };
    let inherited_label: Maker = |value, _| {
        object(
            "batch/v1",
            "Job",
            "a",
            json!({"spec": {"template": {"metadata": {"labels": {"k": value}}}}}),
        )
    };
    let address: Maker =
        |value, _| object("v1", "Service", "a", json!({"spec": {"clusterIP": value}}));
    let generated: Maker = |value, moves| {
        config_map(
            if moves { "settings-bbbbbbbbbb" } else { "settings-kkkkkkkkkk" },
            json!({"k": value}),
        )
    };
    let rules = vec![
        (argument, json!({"paths": [format!("{CONTAINER}.args[1]")]})),
        (argument, json!({"paths": ["/spec/template/spec/containers/0/args/1"]})),
        (variable, json!({"paths": [format!("{CONTAINER}.env[name=TOKEN].value")]})),
        (inherited_label, json!({"paths": ["spec.template.metadata.labels.k"]})),
        (address, json!({"paths": ["spec.clusterIP"]})),
        (generated, json!({"name": "settings-kkkkkkkkkk", "paths": ["data.k"]})),
    ];
    (select(rules), values(), any::<[bool; 3]>()).prop_map(|((make, rule), values, moves)| {
        Planted {
            versions: [0, 1, 2].map(|side| make(&values[side], moves[side])),
            redact: json!([rule]),
        }
    })
}

pub fn for_each(cases: u32, check: impl Fn(Planted) -> TestCaseResult) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config).run(&prop_oneof![in_a_secret(), under_a_rule()], check).unwrap();
}
