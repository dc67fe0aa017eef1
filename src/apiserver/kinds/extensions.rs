//! The kinds that add to the API: CustomResourceDefinitions and APIServices.

use super::fields::{fill, get};
use super::{Context, Defaults, Family, KnownKind};
use crate::data::value::{Map, json, text};

pub(super) const FAMILY: Family = Family {
    kinds: &[KnownKind {
        immutable: &["spec.group", "spec.scope", "spec.names.kind", "spec.names.plural"],
        data_loss: |_| Some("deletes every object of its kind"),
        ..KnownKind::named(
            "apiextensions.k8s.io",
            "CustomResourceDefinition",
            "apiextensions.v1.CustomResourceDefinition",
        )
    }],
    defaults: &[
        Defaults { type_name: "apiextensions.v1.CustomResourceDefinitionNames", fill: names },
        Defaults { type_name: "apiextensions.v1.CustomResourceDefinitionSpec", fill: conversion },
        Defaults { type_name: "apiextensions.v1.ServiceReference", fill: service_port },
        Defaults { type_name: "apiregistration.v1.ServiceReference", fill: service_port },
    ],
};

fn names(names: &mut Map, _: Context) {
    let kind = text(get(names, "kind")).to_owned();
    fill(names, "singular", kind.to_lowercase());
    fill(names, "listKind", kind + "List");
}

fn conversion(spec: &mut Map, _: Context) {
    fill(spec, "conversion", json!({"strategy": "None"}));
}

fn service_port(reference: &mut Map, _: Context) {
    fill(reference, "port", 443);
}
