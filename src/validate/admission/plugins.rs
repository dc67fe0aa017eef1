//! What the server allocates, and what its own admission plugins add, before any policy sees an object.

use super::limit_range;
use super::review::{Operation, Review};
use crate::data::value::{Map, Value, items, json, text};
use crate::diagnostic::Result;
use crate::kube::group_of;
use crate::validate::evaluate::UNKNOWN;

/// A kind of which one object can be the cluster's default.
pub struct Class {
    pub group: &'static str,
    pub kind: &'static str,
    /// Where the default has `true`, as a flag or as text.
    mark: &'static [&'static str],
}

const INGRESS: Class = Class {
    group: "networking.k8s.io",
    kind: "IngressClass",
    mark: &["metadata", "annotations", "ingressclass.kubernetes.io/is-default-class"],
};
const PRIORITY: Class =
    Class { group: "scheduling.k8s.io", kind: "PriorityClass", mark: &["globalDefault"] };
const STORAGE: Class = Class {
    group: "storage.k8s.io",
    kind: "StorageClass",
    mark: &["metadata", "annotations", "storageclass.kubernetes.io/is-default-class"],
};

pub const CLASSES: [Class; 3] = [INGRESS, PRIORITY, STORAGE];

impl Class {
    fn fill_default(&self, spec: &mut Value, field: &str, review: &Review) {
        let is_default =
            |value: &Value| *value.at(self.mark) == true || value.at(self.mark) == "true";
        let classes = review.candidate.context.list(self.group, self.kind, None);
        if let Some(class) = classes.iter().find(|class| is_default(&class.value)) {
            fill(spec, field, class.resource.name.as_str());
        }
    }
}

/// Sets a field that a map lacks.
pub fn fill(map: &mut Value, name: &str, value: impl Into<Value>) {
    if map.is_object() && map.get(name).is_none() {
        map[name] = value.into();
    }
}

pub fn fill_in(object: &mut Value, review: &Review) -> Result<()> {
    let resource = review.candidate.resource;
    match (group_of(&resource.api_version), resource.kind.as_str()) {
        ("", "PersistentVolume") => protect(object, "kubernetes.io/pv-protection"),
        ("", "PersistentVolumeClaim") => claim(object, review),
        ("", "Pod") => pod(&mut object["spec"], review)?,
        ("", "Service") => service(&mut object["spec"]),
        ("batch", "Job") => job(&mut object["spec"], &resource.name),
        ("networking.k8s.io", "Ingress")
            if object["metadata"]["annotations"]["kubernetes.io/ingress.class"].is_null() =>
        {
            INGRESS.fill_default(&mut object["spec"], "ingressClassName", review);
        }
        _ => {}
    }
    Ok(())
}

fn protect(object: &mut Value, finalizer: &str) {
    let mut finalizers = items(&object["metadata"]["finalizers"]).to_vec();
    if !finalizers.iter().any(|it| it == finalizer) {
        finalizers.push(finalizer.into());
    }
    object["metadata"]["finalizers"] = finalizers.into();
}

fn claim(claim: &mut Value, review: &Review) {
    protect(claim, "kubernetes.io/pvc-protection");
    STORAGE.fill_default(&mut claim["spec"], "storageClassName", review);
    // Unlike with the other classes, nearly every cluster has a default.
    if review.candidate.context.list(STORAGE.group, STORAGE.kind, None).is_empty() {
        fill(&mut claim["spec"], "storageClassName", UNKNOWN);
    }
}

fn pod(spec: &mut Value, review: &Review) -> Result<()> {
    if review.operation == Operation::Create {
        limit_range::fill_defaults(spec, review)?;
    }
    PRIORITY.fill_default(spec, "priorityClassName", review);
    for name in ["preemptionPolicy", "priority", "serviceAccount", "serviceAccountName"] {
        fill(spec, name, UNKNOWN);
    }
    let mut tolerations = items(&spec["tolerations"]).to_vec();
    for taint in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let covers = |it: &Value| {
            [taint, ""].contains(&text(&it["key"]))
                && ["NoExecute", ""].contains(&text(&it["effect"]))
        };
        if !tolerations.iter().any(covers) {
            tolerations.push(
                json!({"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}),
            );
        }
    }
    spec["tolerations"] = tolerations.into();
    Ok(())
}

fn service(spec: &mut Value) {
    if spec["type"] == "ExternalName" {
        return;
    }
    for name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        fill(spec, name, UNKNOWN);
    }
    if spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local" {
        fill(spec, "healthCheckNodePort", UNKNOWN);
    }
    if spec["type"] == "NodePort" || spec["allocateLoadBalancerNodePorts"] == true {
        let ports = spec.get_mut("ports").and_then(Value::as_array_mut);
        ports.into_iter().flatten().for_each(|port| fill(port, "nodePort", UNKNOWN));
    }
}

fn job(spec: &mut Value, name: &str) {
    if spec["manualSelector"] == true {
        return;
    }
    fill(spec, "selector", UNKNOWN);
    let labels = &mut spec["template"]["metadata"]["labels"];
    if labels.is_null() {
        *labels = Map::new().into();
    }
    for prefix in ["", "batch.kubernetes.io/"] {
        fill(labels, &format!("{prefix}controller-uid"), UNKNOWN);
        fill(labels, &format!("{prefix}job-name"), name);
    }
}
