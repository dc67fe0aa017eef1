mod drift;
mod ignoring;
mod marks;
mod pipecd;
mod sveltos;
mod unseen;
mod workloads;

use serde_json::{Value, json};

use crate::support::each;
use crate::support::engine::post;
use crate::support::objects::*;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn plan(running: Value, desired: Value, options: Value) -> Value {
    post("/v1/plan", change(running, desired, options)).ok()
}

fn beside(live: Value, options: Value) -> Value {
    with(json!({"live": {"manifests": live}}), options)
}

fn annotated(object: Value, key: &str, value: &str) -> Value {
    with(object, json!({"metadata": {"annotations": {key: value}}}))
}

/// As `owned_by`, but the first manager applied it server-side.
fn applied_by(object: Value, owners: &[(&str, Value)]) -> Value {
    let mut object = owned_by(object, owners);
    object["metadata"]["managedFields"][0]["operation"] = "Apply".into();
    object
}

/// The first resource's action, the paths of its drift and conflicts, and the plan's warnings.
fn gist(plan: &Value) -> String {
    let mut words = Vec::new();
    if let Some(first) = plan["targets"][0]["resources"].get(0) {
        words.extend((first["hook"] == true).then(|| "hook".to_owned()));
        words.push(first["action"].as_str().unwrap().to_owned());
        words.extend(each(&first["drift"], "path").iter().map(|path| format!("drift:{path}")));
        words.extend(
            each(&first["conflicts"], "path").iter().map(|path| format!("conflict:{path}")),
        );
    }
    words.extend(each(&plan["warnings"], "code").into_iter().filter(|code| code != "NoSchema"));
    words.join(" ")
}
