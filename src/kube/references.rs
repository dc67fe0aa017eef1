//! The places in which one object names another that it needs.

use super::{Identity, group_of};
use crate::budget;
use crate::data::value::{Value, items, text};

/// A map that names an object. It may also have a `namespace`, a `key` or `items` with keys, and
/// `optional`.
#[derive(Clone, Copy)]
pub struct Reference {
    /// The fields that lead to the map. `*` stands for every item of a list.
    at: &'static [&'static str],
    /// Its field that holds the name.
    pub name: &'static str,
    group: &'static str,
    kind: &'static str,
    /// The map may name another group and kind than those above.
    is_typed: bool,
}

const fn to(kind: &'static str, at: &'static [&'static str], name: &'static str) -> Reference {
    Reference { at, name, group: "", kind, is_typed: false }
}

const fn typed(group: &'static str, kind: &'static str, at: &'static [&'static str]) -> Reference {
    Reference { at, name: "name", group, kind, is_typed: true }
}

const CONFIG_MAP: &str = "ConfigMap";
const SECRET: &str = "Secret";
const SERVICE: &str = "Service";
const RBAC: &str = "rbac.authorization.k8s.io";
const GATEWAY: &str = "gateway.networking.k8s.io";

/// Where any kind may have the spec of a Pod, which is known by its containers.
const POD_SPECS: [&[&str]; 4] = [
    &["spec"],
    &["template", "spec"],
    &["spec", "template", "spec"],
    &["spec", "jobTemplate", "spec", "template", "spec"],
];

const IN_POD_SPEC: &[Reference] = &[
    to("ServiceAccount", &[], "serviceAccountName"),
    to(SECRET, &["imagePullSecrets", "*"], "name"),
    to(CONFIG_MAP, &["volumes", "*", "configMap"], "name"),
    to(SECRET, &["volumes", "*", "secret"], "secretName"),
    to(CONFIG_MAP, &["volumes", "*", "projected", "sources", "*", "configMap"], "name"),
    to(SECRET, &["volumes", "*", "projected", "sources", "*", "secret"], "name"),
    to("PersistentVolumeClaim", &["volumes", "*", "persistentVolumeClaim"], "claimName"),
    to(SECRET, &["volumes", "*", "csi", "nodePublishSecretRef"], "name"),
    to(SECRET, &["volumes", "*", "azureFile"], "secretName"),
    to(SECRET, &["volumes", "*", "iscsi", "secretRef"], "name"),
    to(CONFIG_MAP, &["containers", "*", "envFrom", "*", "configMapRef"], "name"),
    to(SECRET, &["containers", "*", "envFrom", "*", "secretRef"], "name"),
    to(CONFIG_MAP, &["containers", "*", "env", "*", "valueFrom", "configMapKeyRef"], "name"),
    to(SECRET, &["containers", "*", "env", "*", "valueFrom", "secretKeyRef"], "name"),
    to(CONFIG_MAP, &["initContainers", "*", "envFrom", "*", "configMapRef"], "name"),
    to(SECRET, &["initContainers", "*", "envFrom", "*", "secretRef"], "name"),
    to(CONFIG_MAP, &["initContainers", "*", "env", "*", "valueFrom", "configMapKeyRef"], "name"),
    to(SECRET, &["initContainers", "*", "env", "*", "valueFrom", "secretKeyRef"], "name"),
    Reference {
        group: "resource.k8s.io",
        ..to("ResourceClaim", &["resourceClaims", "*"], "resourceClaimName")
    },
    Reference {
        group: "resource.k8s.io",
        ..to("ResourceClaimTemplate", &["resourceClaims", "*"], "resourceClaimTemplateName")
    },
];

/// The older name of `serviceAccountName`, which counts where that is not set.
const OLD_SERVICE_ACCOUNT: Reference = to("ServiceAccount", &[], "serviceAccount");

const INGRESS: &[Reference] = &[
    to(SERVICE, &["spec", "defaultBackend", "service"], "name"),
    to(SERVICE, &["spec", "rules", "*", "http", "paths", "*", "backend", "service"], "name"),
    to(SECRET, &["spec", "tls", "*"], "secretName"),
];
const STATEFUL_SET: &[Reference] = &[to(SERVICE, &["spec"], "serviceName")];
const SERVICE_ACCOUNT: &[Reference] = &[to(SECRET, &["imagePullSecrets", "*"], "name")];
const BINDING: &[Reference] = &[typed(RBAC, "", &["roleRef"]), typed("", "", &["subjects", "*"])];
const AUTOSCALER: &[Reference] = &[typed("apps", "Deployment", &["spec", "scaleTargetRef"])];
const VERTICAL_AUTOSCALER: &[Reference] = &[typed("apps", "", &["spec", "targetRef"])];
const WEBHOOKS: &[Reference] =
    &[to(SERVICE, &["webhooks", "*", "clientConfig", "service"], "name")];
const API_SERVICE: &[Reference] = &[to(SERVICE, &["spec", "service"], "name")];
const CONVERSION: &[Reference] =
    &[to(SERVICE, &["spec", "conversion", "webhook", "clientConfig", "service"], "name")];
const ROUTE: &[Reference] = &[typed("", SERVICE, &["spec", "rules", "*", "backendRefs", "*"])];
const LISTENERS: &[Reference] =
    &[typed("", SECRET, &["spec", "listeners", "*", "tls", "certificateRefs", "*"])];

/// Apart from those in the specs of Pods.
fn of_kind(identity: Identity) -> &'static [Reference] {
    match (identity.group, identity.kind) {
        ("", "ServiceAccount") => SERVICE_ACCOUNT,
        ("apps", "StatefulSet") => STATEFUL_SET,
        ("networking.k8s.io", "Ingress") => INGRESS,
        (RBAC, "RoleBinding" | "ClusterRoleBinding") => BINDING,
        ("autoscaling", "HorizontalPodAutoscaler") | ("keda.sh", "ScaledObject") => AUTOSCALER,
        ("autoscaling.k8s.io", "VerticalPodAutoscaler") => VERTICAL_AUTOSCALER,
        ("admissionregistration.k8s.io", _) => WEBHOOKS,
        ("apiregistration.k8s.io", "APIService") => API_SERVICE,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => CONVERSION,
        (GATEWAY, "Gateway") => LISTENERS,
        (GATEWAY, _) => ROUTE,
        _ => &[],
    }
}

/// Calls `visit` with each reference that this object may have, and the fields that lead to its map.
/// `*` stands for every item of a list.
pub fn each_route(needer: Identity, object: &Value, mut visit: impl FnMut(&Reference, &[&str])) {
    for reference in of_kind(needer) {
        visit(reference, reference.at);
    }
    for to_spec in POD_SPECS {
        let spec = object.at(to_spec);
        if !spec["containers"].is_array() {
            continue;
        }
        let old_name = text(&spec["serviceAccountName"]).is_empty().then_some(&OLD_SERVICE_ACCOUNT);
        for reference in IN_POD_SPEC.iter().chain(old_name) {
            visit(reference, &[to_spec, reference.at].concat());
        }
    }
}

/// An object that another cannot do without.
pub struct Needed<'a> {
    pub object: Identity<'a>,
    map: &'a Value,
}

impl<'a> Needed<'a> {
    /// The keys that it must have.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        items(&self.map["items"]).iter().chain([self.map]).filter_map(|it| it["key"].as_str())
    }
}

pub fn needed_by<'a>(needer: Identity<'a>, object: &'a Value) -> Vec<Needed<'a>> {
    let mut all = Vec::new();
    each_route(needer, object, |reference, route| {
        each_at(object, route, &mut |map| {
            let object = reference.named_by(map, needer.namespace);
            if !object.name.is_empty() && map["optional"] != true {
                budget::make_room_in(&all, 1);
                all.push(Needed { object, map });
            }
        });
    });
    all
}

fn each_at<'a>(value: &'a Value, route: &[&str], visit: &mut impl FnMut(&'a Value)) {
    match route {
        _ if value.is_null() => {}
        [] => visit(value),
        ["*", rest @ ..] => items(value).iter().for_each(|item| each_at(item, rest, visit)),
        [name, rest @ ..] => each_at(&value[name], rest, visit),
    }
}

impl Reference {
    /// The object that `map` names, in an object of this namespace.
    pub fn named_by<'a>(&self, map: &'a Value, own_namespace: &'a str) -> Identity<'a> {
        let given = |field: &str| map[field].as_str().filter(|text| !text.is_empty());
        let (mut group, mut kind) = (self.group, self.kind);
        if self.is_typed {
            let in_version = given("apiVersion").map(group_of);
            group = given("apiGroup").or(given("group")).or(in_version).unwrap_or(group);
            kind = given("kind").unwrap_or(kind);
        }
        let namespace = match kind {
            "ClusterRole" => "",
            _ => given("namespace").unwrap_or(own_namespace),
        };
        Identity { group, kind, namespace, name: text(&map[self.name]) }
    }
}

/// The Secrets that a controller makes from this object, as when one takes a Secret's place.
pub fn secrets_made_from<'a>(identity: Identity<'a>, object: &'a Value) -> Vec<Identity<'a>> {
    let spec = &object["spec"];
    let annotations = &object["metadata"]["annotations"];
    let has_issuer = ["cert-manager.io/cluster-issuer", "cert-manager.io/issuer"]
        .iter()
        .any(|key| !annotations[*key].is_null());
    let names = match (identity.group, identity.kind) {
        ("bitnami.com", "SealedSecret") => vec![identity.name],
        ("external-secrets.io", "ExternalSecret") => {
            vec![spec["target"]["name"].as_str().unwrap_or(identity.name)]
        }
        ("cert-manager.io", "Certificate") => vec![text(&spec["secretName"])],
        ("secrets.hashicorp.com", _) => vec![text(&spec["destination"]["name"])],
        ("networking.k8s.io", "Ingress") if has_issuer => {
            items(&spec["tls"]).iter().map(|tls| text(&tls["secretName"])).collect()
        }
        (GATEWAY, "Gateway") if has_issuer => {
            let listeners = items(&spec["listeners"]).iter();
            let references =
                listeners.flat_map(|listener| items(&listener["tls"]["certificateRefs"]));
            references.map(|reference| text(&reference["name"])).collect()
        }
        _ => Vec::new(),
    };
    names.into_iter().map(|name| Identity { group: "", kind: SECRET, name, ..identity }).collect()
}
