//! The names of resources, and what containers may request of them.

use crate::data::value::Value;
use crate::diagnostic::WarningCode;
use crate::kube::quantity;
use crate::validate::at::At;
use crate::validate::syntax::*;

/// `At::amount` counts in billionths.
pub const UNIT: i128 = 1_000_000_000;
const HUGE_PAGES: &str = "hugepages-";

/// What a quota can limit of the Pods' containers.
pub const COMPUTE: &[&str] =
    &["cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory"];
const STORAGE: &[&str] = &[
    "ephemeral-storage",
    "limits.ephemeral-storage",
    "requests.ephemeral-storage",
    "requests.storage",
];
const COUNTED: &[&str] = &[
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
];

pub const CONTAINER_RESOURCE: Syntax = Syntax {
    test: |name| {
        let is_standard = matches!(name, "cpu" | "memory" | "ephemeral-storage");
        let is_known = is_standard || is_huge_pages(name) || name.contains("kubernetes.io/");
        is_qualified_name(name) && (is_known || is_extended(name))
    },
    demand: "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as `example.com/gpu`",
};

pub const QUOTA_RESOURCE: Syntax = Syntax {
    test: |name| is_qualified_name(name) && (name.contains('/') || is_standard_in_quota(name)),
    demand: "must be a resource that quotas know, such as `requests.cpu` or `pods`, or have a prefix such as `count/`",
};

pub const ANY_RESOURCE: Syntax = Syntax {
    test: |name| name == "storage" || QUOTA_RESOURCE.accepts(name),
    demand: "must be a standard resource such as `storage`, or a name with a domain",
};

pub fn is_standard_in_quota(name: &str) -> bool {
    let is_listed = [COMPUTE, STORAGE, COUNTED].iter().any(|names| names.contains(&name));
    is_listed || is_huge_pages(name.strip_prefix("requests.").unwrap_or(name))
}

pub fn is_huge_pages(name: &str) -> bool {
    name.starts_with(HUGE_PAGES)
}

/// One that a device plugin or an operator adds. Its quota's name has to be valid too.
fn is_extended(name: &str) -> bool {
    name.contains('/')
        && !name.contains("kubernetes.io/")
        && !name.starts_with("requests.")
        && is_qualified_name(&format!("requests.{name}"))
}

/// Whether a container may be limited to more than it requests.
pub fn can_be_overcommitted(name: &str) -> bool {
    (!name.contains('/') || name.contains("kubernetes.io/")) && !is_huge_pages(name)
}

pub fn not_negative(quantity: At) {
    if quantity.amount().is_some_and(|amount| amount < 0) {
        quantity.invalid("cannot be negative");
    }
}

pub fn positive(quantity: At) {
    if quantity.amount().is_some_and(|amount| amount <= 0) {
        quantity.invalid("must be more than zero");
    }
}

/// A map from resources to quantities.
pub fn resource_list(list: At, names: Syntax) {
    for (name, quantity) in list.entries() {
        if !names.accepts(name) {
            quantity.invalid_key(names.demand);
        }
        not_negative(quantity);
        let is_fraction = quantity.amount().is_some_and(|amount| amount % UNIT != 0);
        if is_fraction && (COUNTED.contains(&name) || is_extended(name)) {
            quantity.invalid("must be a whole number");
        }
    }
}

/// Limits alone, as a Pod's overhead is.
pub fn overhead(list: At) {
    resource_list(list, CONTAINER_RESOURCE);
    huge_pages(&[list]);
}

/// The `requests` and `limits` of a container or a Pod.
pub fn requirements(resources: At, names: Syntax) {
    let (requests, limits) = (resources.field("requests"), resources.field("limits"));
    resource_list(limits, names);
    resource_list(requests, names);
    huge_pages(&[limits, requests]);
    for list in [limits, requests] {
        whole_bytes(list.field("memory"));
        whole_bytes(list.field("ephemeral-storage"));
    }
    for (name, request) in requests.entries() {
        let limit = limits.field(name);
        if can_be_overcommitted(name) {
            if exceeds(request, limit) {
                request.invalid("cannot be more than its limit");
            }
        } else if !limit.is_set() {
            limit.require("in `limits`, since this resource cannot be requested without a limit");
        } else if exceeds(request, limit) || exceeds(limit, request) {
            request.invalid("must equal its limit, since this resource cannot be overcommitted");
        }
    }
}

fn whole_bytes(quantity: At) {
    if quantity.amount().is_some_and(|amount| amount % UNIT != 0) {
        let predicate = "is not a whole number of bytes. The suffix `m` means a thousandth";
        quantity.warn(WarningCode::ServerWarning, predicate);
    }
}

/// False unless both are quantities.
pub fn exceeds(quantity: At, bound: At) -> bool {
    matches!((quantity.amount(), bound.amount()), (Some(amount), Some(bound)) if amount > bound)
}

fn huge_pages(lists: &[At]) {
    let has_cpu_or_memory = lists.iter().any(|list| list.has("cpu") || list.has("memory"));
    for (name, quantity) in lists.iter().flat_map(|list| list.entries()) {
        let Some(size) = name.strip_prefix(HUGE_PAGES) else { continue };
        let page = quantity::amount(&Value::from(size));
        match page.filter(|&page| page > 0 && page % UNIT == 0) {
            None => quantity.invalid_key("must end in the size of a page, such as 2Mi"),
            Some(page) if quantity.amount().is_some_and(|amount| amount % page != 0) => {
                quantity.invalid("must be a whole number of pages");
            }
            Some(_) if !has_cpu_or_memory => quantity.forbid("without cpu or memory"),
            Some(_) => {}
        }
    }
}
