//! The examples of requests, which are the files in `examples/requests`.

use serde_json::{Value, json};

use super::order;
use crate::api::envelope;

pub const STRATEGY: &str = "/v1/strategy";
pub const PLAN: &str = "/v1/plan";
pub const VALIDATE: &str = "/v1/validate";
pub const VERSIONS: &str = "/v1/versions";
pub const MERGE: &str = "/v1/merge";
pub const HASH: &str = "/v1/hash";
pub const SNAPSHOT: &str = "/v1/clusters/{name}/snapshot";
pub const EVALUATIONS: &str = "/v1/watches/{name}/evaluations";
pub const ACKNOWLEDGEMENTS: &str = "/v1/watches/{name}/acknowledgements";

pub struct Example {
    route: &'static str,
    pub name: &'static str,
    /// Its first line is a comment that sums it up. More comment lines may follow with a note.
    text: &'static str,
}

macro_rules! example {
    ($route:expr, $name:literal) => {
        Example {
            route: $route,
            name: $name,
            text: include_str!(concat!("../../../examples/requests/", $name, ".yaml")),
        }
    };
}

pub const PUSH: Example = example!(SNAPSHOT, "snapshot");
pub const FIRST_EVALUATION: Example = example!(EVALUATIONS, "evaluation");
pub const LEASED_EVALUATION: Example = example!(EVALUATIONS, "evaluation-with-lease");
pub const ACKNOWLEDGEMENT: Example = example!(ACKNOWLEDGEMENTS, "acknowledgement");

/// A route opens on its first, so that is its simplest.
const EXAMPLES: &[Example] = &[
    example!(STRATEGY, "strategy-new-image"),
    example!(STRATEGY, "strategy-scaled"),
    example!(STRATEGY, "strategy-image-in-one-cluster"),
    example!(PLAN, "plan-changed-setting"),
    example!(PLAN, "plan-with-hand-edit"),
    example!(VALIDATE, "validate"),
    example!(VERSIONS, "versions"),
    example!(MERGE, "merge-three-way"),
    example!(MERGE, "merge-client-side"),
    example!(MERGE, "merge-server-side"),
    example!(HASH, "hash-one-field"),
    example!(HASH, "hash-ready-replicas"),
    example!(HASH, "hash-sveltos-profile"),
    PUSH,
    FIRST_EVALUATION,
    LEASED_EVALUATION,
    ACKNOWLEDGEMENT,
];

impl Example {
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    fn note(&self) -> Option<String> {
        let lines = self.text.lines().skip(1).map_while(|line| line.strip_prefix("# "));
        let note = lines.collect::<Vec<_>>().join(" ");
        (!note.is_empty()).then_some(note)
    }

    pub fn body(&self) -> Value {
        envelope::to_value(self.text.as_bytes()).expect("the examples are YAML")
    }
}

pub fn examples_of(route: &str) -> impl Iterator<Item = &'static Example> {
    EXAMPLES.iter().filter(move |example| example.route == route)
}

/// The page offers `x-yaml` as a body of its own. The document declares none, so that generated
/// clients keep to JSON.
pub fn add_examples(operation: &mut Value, route: &str) {
    let examples = &mut operation["requestBody"]["content"]["application/json"]["examples"];
    for example in examples_of(route) {
        examples[example.name] =
            json!({"summary": example.summary(), "value": example.body(), "x-yaml": example.text});
        if let Some(note) = example.note() {
            examples[example.name]["description"] = note.into();
        }
    }
    order::set(examples, examples_of(route).map(|example| example.name));
}
