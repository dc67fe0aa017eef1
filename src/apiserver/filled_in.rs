//! What Kubernetes puts on an object after it is sent: allocated values, bindings, bookkeeping.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::defaults::is_zero;
use crate::data::path::{FieldPath, Step, steps_after};
use crate::data::value::{Value, items, text};
use crate::kube::schema::Shape;

/// What becomes of a filled-in value when an update leaves it out.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// The server or a controller puts it back.
    Returns,
    /// It is removed like any other, but an empty value does not count as setting it.
    OutlivesEmpty,
    Removed,
}
use Fate::{OutlivesEmpty, Removed, Returns};

/// By type, or for all. A key or a value that ends in `*` is a prefix.
const FILLED_IN: &[(&str, &str, Fate)] = &[
    ("", r#"metadata.finalizers[="kubernetes.io/*"]"#, Removed),
    ("", r#"metadata.finalizers[="service.kubernetes.io/*"]"#, Removed),
    ("", r#"metadata.finalizers[="networking.k8s.io/*"]"#, Removed),
    ("", r#"metadata.annotations["deployment.kubernetes.io/*"]"#, Removed),
    (
        "apps.v1.DaemonSet",
        r#"metadata.annotations["deprecated.daemonset.template.generation"]"#,
        Returns,
    ),
    ("apps.v1.Deployment", r#"metadata.annotations["deployment.kubernetes.io/revision"]"#, Returns),
    ("batch.v1.Job", r#"metadata.annotations["batch.kubernetes.io/*"]"#, Removed),
    ("batch.v1.Job", r#"metadata.labels["batch.kubernetes.io/*"]"#, Removed),
    ("batch.v1.Job", "metadata.labels.controller-uid", Removed),
    ("batch.v1.Job", "metadata.labels.job-name", Removed),
    ("batch.v1.Job", "spec.selector", Removed),
    ("batch.v1.Job", r#"spec.template.metadata.labels["batch.kubernetes.io/*"]"#, Removed),
    ("batch.v1.Job", "spec.template.metadata.labels.controller-uid", Removed),
    ("batch.v1.Job", "spec.template.metadata.labels.job-name", Removed),
    ("certificates.v1.CertificateSigningRequest", "spec.extra", Returns),
    ("certificates.v1.CertificateSigningRequest", "spec.groups", Returns),
    ("certificates.v1.CertificateSigningRequest", "spec.uid", Returns),
    ("certificates.v1.CertificateSigningRequest", "spec.username", Returns),
    ("core.v1.Namespace", "spec.finalizers", Returns),
    ("core.v1.Node", "spec.podCIDR", OutlivesEmpty),
    ("core.v1.Node", "spec.podCIDRs", OutlivesEmpty),
    ("core.v1.PersistentVolume", r#"metadata.annotations["pv.kubernetes.io/*"]"#, Removed),
    ("core.v1.PersistentVolume", "spec.claimRef", Removed),
    ("core.v1.PersistentVolumeClaim", r#"metadata.annotations["pv.kubernetes.io/*"]"#, Removed),
    (
        "core.v1.PersistentVolumeClaim",
        r#"metadata.annotations["volume.beta.kubernetes.io/storage-provisioner"]"#,
        Removed,
    ),
    ("core.v1.PersistentVolumeClaim", r#"metadata.annotations["volume.kubernetes.io/*"]"#, Removed),
    ("core.v1.PersistentVolumeClaim", "spec.storageClassName", Removed),
    ("core.v1.PersistentVolumeClaim", "spec.volumeName", OutlivesEmpty),
    (
        "core.v1.Pod",
        r#"spec.containers[*].volumeMounts[mountPath="/var/run/secrets/kubernetes.io/*"]"#,
        Removed,
    ),
    (
        "core.v1.Pod",
        r#"spec.initContainers[*].volumeMounts[mountPath="/var/run/secrets/kubernetes.io/*"]"#,
        Removed,
    ),
    ("core.v1.Pod", "spec.nodeName", OutlivesEmpty),
    ("core.v1.Pod", "spec.preemptionPolicy", Returns),
    ("core.v1.Pod", "spec.priority", Returns),
    ("core.v1.Pod", "spec.serviceAccount", OutlivesEmpty),
    ("core.v1.Pod", "spec.serviceAccountName", OutlivesEmpty),
    ("core.v1.Pod", r#"spec.volumes[name="kube-api-access-*"]"#, Removed),
    ("core.v1.Secret", r#"data["ca.crt"]"#, Returns),
    ("core.v1.Secret", "data.namespace", Returns),
    ("core.v1.Secret", "data.token", Returns),
    ("core.v1.Secret", r#"metadata.annotations["kubernetes.io/service-account.uid"]"#, Returns),
    ("core.v1.Secret", r#"metadata.labels["kubernetes.io/legacy-token-*"]"#, Removed),
    ("core.v1.Service", "spec.clusterIP", Returns),
    ("core.v1.Service", "spec.clusterIPs", Returns),
    ("core.v1.Service", "spec.healthCheckNodePort", Returns),
    ("core.v1.Service", "spec.ipFamilies", Returns),
    ("core.v1.Service", "spec.ipFamilyPolicy", Returns),
    ("core.v1.Service", "spec.ports[*].nodePort", Removed),
    ("networking.v1.Ingress", "spec.ingressClassName", Removed),
    ("rbac.v1.ClusterRole", "rules", Returns),
];

static PATTERNS: LazyLock<Vec<(&str, FieldPath, Fate)>> = LazyLock::new(|| {
    let parse = |path: &str| path.parse().expect("the patterns are well formed");
    FILLED_IN.iter().map(|&(type_name, path, fate)| (type_name, parse(path), fate)).collect()
});

fn patterns(
    object: &Value,
    shape: Shape,
) -> impl Iterator<Item = (&'static FieldPath, Fate)> + use<> {
    let applies = match shape.type_name() {
        "core.v1.Secret" => object["type"] == "kubernetes.io/service-account-token",
        "core.v1.Service" => object["spec"]["type"] != "ExternalName",
        "rbac.v1.ClusterRole" => object["aggregationRule"].is_object(),
        _ => true,
    };
    let own = |name: &str| name.is_empty() || (applies && name == shape.type_name());
    let found: Vec<_> = PATTERNS.iter().filter(|(name, ..)| own(name)).collect();
    found.into_iter().map(|(_, path, fate)| (path, *fate))
}

fn step_matches(pattern: &Step, step: &Step) -> bool {
    let fits = |pattern: &str, text: &str| {
        pattern.strip_suffix('*').map_or(pattern == text, |prefix| text.starts_with(prefix))
    };
    match (pattern, step) {
        (Step::Every, _) => true,
        (Step::Field(pattern), Step::Field(name)) => fits(pattern, name),
        (Step::Member(pattern), Step::Member(value)) => fits(text(pattern), text(value)),
        (Step::Keys(pattern), Step::Keys(keys)) => pattern
            .iter()
            .zip(keys)
            .all(|((_, pattern), (_, value))| fits(text(pattern), text(value))),
        _ => false,
    }
}

/// Whether it is Kubernetes that took this field of `live` from `before` to `after`.
pub fn is_filled_in(
    path: &[Step],
    before: &Value,
    after: &Value,
    live: &Value,
    shape: Shape,
) -> bool {
    let covers = |pattern: &FieldPath| {
        pattern.0.len() <= path.len() && pattern.0.iter().zip(path).all(|(p, s)| step_matches(p, s))
    };
    // Admission appends these to a Pod's own tolerations, and taints a new Node.
    let admitted_list = match shape.type_name() {
        "core.v1.Pod" => "tolerations",
        "core.v1.Node" => "taints",
        _ => "",
    };
    if steps_after(path, &["spec", admitted_list]).is_some() {
        let written: HashSet<&Value> = items(before).iter().map(|item| &item["key"]).collect();
        let is_admitted =
            |key: &Value| text(key).starts_with("node.kubernetes.io/") && !written.contains(key);
        return items(after).iter().filter(|item| !is_admitted(&item["key"])).eq(items(before));
    }
    let is_headless = after == "None" && steps_after(path, &["spec", "clusterIP"]).is_some();
    before.is_null() && !is_headless && patterns(live, shape).any(|(pattern, _)| covers(pattern))
}

/// Gives `merged` the values that Kubernetes filled into `remote` and would not let go.
pub fn keep_filled_in(merged: &mut Value, remote: &Value, shape: Shape) {
    if shape.type_name() == "core.v1.Pod" {
        // Admission gives every Pod these two again, unless it has its own.
        for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
            let own = items(&merged["spec"]["tolerations"]);
            let is_default = |item: &&Value| {
                item["key"] == key && item["tolerationSeconds"].as_i64() == Some(300)
            };
            let admitted = items(&remote["spec"]["tolerations"]).iter().find(is_default);
            if admitted.is_some() && !own.iter().any(|item| item["key"] == key) {
                merged["spec"]["tolerations"] = own.iter().chain(admitted).cloned().collect();
            }
        }
    }
    for (path, fate) in patterns(merged, shape).filter(|(_, fate)| *fate != Removed) {
        let filled = path.fields().fold(remote, |value, name| &value[name]);
        let wanted = path.fields().fold(&*merged, |value, name| &value[name]);
        if !filled.is_null() && is_zero(wanted) && (fate == Returns || !wanted.is_null()) {
            let place = path.fields().try_fold(&mut *merged, |value, name| {
                (value.is_object() || value.is_null()).then(|| &mut value[name])
            });
            place.into_iter().for_each(|place| *place = filled.clone());
        }
    }
}
