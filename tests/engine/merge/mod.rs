mod kubectl;
mod properties;
mod rules;
mod schemas;
mod three_way;

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::with;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const MODES: [&str; 3] = ["three-way", "client-side", "server-side"];

fn request([recorded, local, remote]: [Value; 3], options: Value) -> Value {
    with(json!({"recorded": recorded, "local": local, "remote": remote}), options)
}

/// The sides are recorded, local and remote.
fn merge(sides: [Value; 3], options: Value) -> Value {
    post("/v1/merge", request(sides, options)).ok()
}

fn pod(answer: &Value) -> &Value {
    &answer["merged"]["spec"]["template"]["spec"]
}

/// Each entry's `first` field and its path, without the way to the first container.
fn told(list: &Value, first: &str) -> Vec<String> {
    let paths = each(list, "path")
        .into_iter()
        .map(|path| path.replace("spec.template.spec.", "").replace("containers[name=app].", ""));
    each(list, first).iter().zip(paths).map(|(first, path)| format!("{first} {path}")).collect()
}
