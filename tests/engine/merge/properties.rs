//! What must hold of every three-way merge, on seeded random objects.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::merge;
use crate::support::engine::post;
use crate::support::objects::*;

fn some_of(fields: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let optional = |(name, value)| {
        proptest::option::of(value).prop_map(move |value| value.map(|value: Value| (name, value)))
    };
    fields
        .into_iter()
        .map(optional)
        .collect::<Vec<_>>()
        .prop_map(|fields| fields.into_iter().flatten().collect())
        .boxed()
}

fn one_of(values: Value) -> BoxedStrategy<Value> {
    select(values.as_array().unwrap().clone()).boxed()
}

fn named(item: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    let names = subsequence(vec!["a", "b", "c"], 1..=3).prop_shuffle();
    (names, vec(item, 3))
        .prop_map(|(names, items)| {
            names.iter().zip(items).map(|(name, item)| with(item, json!({"name": name}))).collect()
        })
        .boxed()
}

fn side() -> impl Strategy<Value = Value> {
    let word = || one_of(json!(["x", "y"]));
    let labels =
        btree_map(select(vec!["a", "b", "c"]), word(), 0..3).prop_map(|map| json!(map)).boxed();
    let limits = some_of(vec![
        ("cpu", one_of(json!(["500m", "2"]))),
        ("memory", one_of(json!(["1Gi", "2Gi"]))),
    ]);
    let container = some_of(vec![
        ("image", one_of(json!(["web:1", "web:latest"]))),
        ("args", vec(word(), 1..3).prop_map(Value::from).boxed()),
        ("env", named(some_of(vec![("value", word())]))),
        ("stdin", one_of(json!([true, false]))),
        ("resources", some_of(vec![("limits", limits)])),
        ("securityContext", some_of(vec![("runAsUser", one_of(json!([0, 1])))])),
    ]);
    (
        named(container),
        some_of(vec![("labels", labels)]),
        some_of(vec![("replicas", one_of(json!([0, 1, 5])))]),
    )
        .prop_map(|(containers, metadata, spec)| {
            with(
                deployment_of(json!({"containers": containers})),
                json!({"metadata": metadata, "spec": spec}),
            )
        })
}

fn sets_all(merged: &Value, local: &Value) -> bool {
    match local {
        Value::Object(fields) => fields.iter().all(|(key, value)| sets_all(&merged[key], value)),
        Value::Array(items) if items[0].is_object() => {
            items.iter().enumerate().all(|(at, item)| sets_all(&merged[at], item))
        }
        other => merged == other,
    }
}

fn apply(object: &mut Value, change: &Value) {
    let mut place = object;
    for step in change["path"].as_str().unwrap().replace('[', ".[").split('.') {
        place = match step.strip_prefix("[name=").map(|name| name.trim_end_matches(']')) {
            None => &mut place[step],
            Some(name) => {
                let mut items = place.as_array().cloned().unwrap_or_default();
                let position = items
                    .iter()
                    .position(|item| item["name"] == name)
                    .unwrap_or_else(|| (items.len(), items.push(Value::Null)).0);
                *place = items.into();
                &mut place[position]
            }
        };
    }
    assert_eq!(*place, change["before"], "{change}");
    *place = change["after"].clone();
}

/// Without removed fields and emptied collections. A change does not say where an item is added.
fn tidied(value: &Value) -> Value {
    let is_gone = |value: &Value| value.is_null() || *value == json!([]);
    match value {
        Value::Object(map) => {
            let fields = map.iter().map(|(key, value)| (key, tidied(value)));
            fields
                .filter(|(key, value)| {
                    !(is_gone(value)
                        || ["labels", "limits"].contains(&key.as_str()) && *value == json!({}))
                })
                .collect()
        }
        Value::Array(items) => {
            let mut items: Vec<Value> =
                items.iter().map(tidied).filter(|item| !is_gone(item)).collect();
            items.sort_by_key(|item| item["name"].to_string());
            items.into()
        }
        other => other.clone(),
    }
}

#[test]
fn a_merge_is_stable_complete_and_explained_by_its_changes() {
    let stored = |object: &Value| {
        post("/v1/merge", json!({"local": object, "serverDefaults": true})).ok()["merged"].take()
    };
    let config = Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome =
        TestRunner::new(config).run(&[side(), side(), side()], |[recorded, local, remote]| {
            let first = merge([recorded, local.clone(), remote.clone()], json!({}));
            let merged = &first["merged"];
            prop_assert!(sets_all(merged, &local), "{merged}");

            let again = merge([local.clone(), local, merged.clone()], json!({}));
            prop_assert_eq!((&again["merged"], &again["changes"]), (merged, &json!([])));

            let mut replayed = stored(&remote);
            first["changes"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|change| apply(&mut replayed, change));
            prop_assert_eq!(tidied(&replayed), tidied(&stored(merged)));
            Ok(())
        });
    outcome.unwrap();
}
