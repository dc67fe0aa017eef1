//! Objects from a fuzzer's bytes. They use few words, so that the sides of a merge meet.

use arbitrary::{Result, Unstructured};
use driftgate::unstable::{Form, Shape};
use serde_json::{Value, json};

const FIELDS: &str = "spec template metadata containers env ports volumes resources limits labels \
    annotations finalizers data stringData selector strategy type name port containerPort protocol \
    value image args serviceAccountName serviceAccount clusterIP nodePort rules status cpu";

#[derive(Clone, Copy)]
pub struct Kind {
    pub api_version: &'static str,
    pub name: &'static str,
}

const KINDS: [Kind; 8] = [
    Kind { api_version: "apps/v1", name: "Deployment" },
    Kind { api_version: "apps/v1", name: "DaemonSet" },
    Kind { api_version: "batch/v1", name: "Job" },
    Kind { api_version: "v1", name: "Pod" },
    Kind { api_version: "v1", name: "Service" },
    Kind { api_version: "v1", name: "Secret" },
    Kind { api_version: "v1", name: "Namespace" },
    Kind { api_version: "a.io/v1", name: "Widget" },
];

pub fn kind(bytes: &mut Unstructured) -> Result<Kind> {
    bytes.choose(&KINDS).copied()
}

/// Mostly of the given shape, and now and then of any other.
pub fn value(bytes: &mut Unstructured, shape: Shape, depth: usize) -> Result<Value> {
    let forms = [Form::Map, Form::List, Form::Scalar];
    let is_free = matches!(shape.form(), Form::Unknown | Form::Free) || bytes.ratio(1, 12)?;
    let form = if is_free { *bytes.choose(&forms)? } else { shape.form() };
    let length = if depth < 8 { bytes.int_in_range(0..=4)? } else { 0 };
    match form {
        Form::List => (0..length).map(|_| value(bytes, shape.item(), depth + 1)).collect(),
        Form::Map => {
            let mut names: Vec<&str> = FIELDS.split_whitespace().collect();
            names.retain(|name| shape.named_field(name).is_some());
            names.push("a");
            let mut field = |_| {
                let name = *bytes.choose(&names)?;
                Ok((name, value(bytes, shape.field(name), depth + 1)?))
            };
            (0..length).map(&mut field).collect()
        }
        _ => {
            let scalars =
                json!(["a", "b", "", 0, 53, null, true, "TCP", "UDP", "NodePort", "1Gi", 0.5]);
            bytes.choose(scalars.as_array().expect("it is a list")).cloned()
        }
    }
}

pub fn object(bytes: &mut Unstructured, kind: Kind, shape: Shape) -> Result<Value> {
    let mut object = Some(value(bytes, shape, 0)?).filter(Value::is_object).unwrap_or(json!({}));
    if !object["metadata"].is_object() {
        object["metadata"] = json!({});
    }
    object["metadata"]["name"] = "a".into();
    object["apiVersion"] = kind.api_version.into();
    object["kind"] = kind.name.into();
    Ok(object)
}
