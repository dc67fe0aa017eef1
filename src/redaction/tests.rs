use super::*;
use crate::data::path::FieldPath;
use crate::data::value::json;
use crate::kube::schema::{KubernetesVersion, Schemas};

/// Compiles only if the type does not have the trait: otherwise the call is ambiguous.
macro_rules! assert_lacks {
    ($type:ty: $trait:path) => {{
        trait Ambiguous<Marker> {
            fn call() {}
        }
        impl<T> Ambiguous<()> for T {}
        impl<T: $trait> Ambiguous<u8> for T {}
        <$type as Ambiguous<_>>::call();
    }};
}

fn with_pod_redaction(path: &str, check: impl FnOnce(&Redaction, Shape)) {
    let schemas = Schemas::new(KubernetesVersion::LATEST.built_in());
    let shape = schemas.kind("v1", "Pod").shape;
    let paths = PathTree::from_iter([&path.parse::<FieldPath>().unwrap()]);
    check(&Redaction::new(Hidden { paths, ..Hidden::default() }, shape), shape);
}

fn pod() -> Value {
    let env = json!([{"name": "A", "value": "open"}, {"name": "TOKEN", "value": "walnut"}]);
    json!({"kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "app", "env": env.as_json()}]}})
}

#[test]
fn a_value_can_only_be_shown_through_a_screen_and_a_copy_is_as_hidden_as_its_original() {
    assert_lacks!(Value: serde::Serialize);
    assert_lacks!(Value: std::fmt::Display);
    assert_lacks!(Shown: From<Value>);
    with_pod_redaction("spec.containers[*].env[name=TOKEN].value", |redaction, _| {
        let original = pod();
        for object in [&original, &original.clone()] {
            let screen = redaction.screen(object);
            let env = screen.root().field("spec").field("containers").item(0).field("env");
            assert_eq!(
                *env.show().value(),
                json!([{"name": "A", "value": "open"}, {"name": "TOKEN", "value": REDACTED}])
            );
            assert_eq!(env.item(1).field("value").visible_text(), None);
        }
    });
}

#[test]
fn an_item_whose_key_is_hidden_goes_by_its_position() {
    with_pod_redaction("spec.containers[*].env[name=TOKEN]", |redaction, shape| {
        let object = pod();
        let screen = redaction.screen(&object);
        let env = screen.root().field("spec").field("containers").item(0).field("env");
        let keyer = shape.field("spec").field("containers").item().field("env").keyer().unwrap();
        let names = ListNames::new(keyer, env, &[]);
        let path = |position| {
            let list = Trail::Field(&Trail::Root, "env");
            PathBudget::default().path(Trail::Item(&list, &names, position)).to_string()
        };
        assert_eq!([path(0), path(1)], ["env[name=A]", "env[1]"]);
    });
}

#[test]
fn a_part_that_is_screened_as_if_it_were_an_object_is_hidden_whole() {
    with_pod_redaction("spec.containers[*].env[name=TOKEN].value", |redaction, _| {
        let object = pod();
        let shown = redaction.screen(&object["spec"]).root().show();
        assert!(!shown.value().as_json().to_string().contains("walnut"));
    });
}
