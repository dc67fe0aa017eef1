//! Shapes from a CustomResourceDefinition, or from an OpenAPI v2 or v3 document.

use super::catalogue::{Catalogue, KindEntry};
use super::definition::{api_version, without_prose};
use super::node::{Decoding, Form, List, Node};
use super::{CrdVersion, Definition, Origin};
use crate::data::value::{Map, Value, items, text};
use crate::diagnostic::limits::{self, MAX_DEPTH, MAX_LIST_KEYS};
use crate::diagnostic::{Error, ErrorCode, Result};

fn invalid(message: &str) -> Error {
    Error::new(ErrorCode::InvalidSchema, message)
}

pub(super) fn read_crd(catalogue: &mut Catalogue, crd: &Value) -> Result<()> {
    let spec = &crd["spec"];
    let (group, kind) = (text(&spec["group"]), text(&spec["names"]["kind"]));
    if crd["kind"] != "CustomResourceDefinition" || group.is_empty() || kind.is_empty() {
        return Err(invalid(
            "expected a CustomResourceDefinition with spec.group and spec.names.kind",
        ));
    }
    let served = CrdVersion::served_by(spec);
    for version in items(&spec["versions"]) {
        let schema = &version["schema"]["openAPIV3Schema"];
        let node = Reader::new(catalogue, None).root(schema, "")?;
        let entry = KindEntry {
            api_version: api_version(spec, version),
            node,
            origin: if schema.is_object() { Origin::Custom } else { Origin::Unknown },
            namespaced: Some(spec["scope"] != "Cluster"),
            has_status: version["subresources"]["status"].is_object(),
            has_equal_versions: spec["conversion"]["strategy"] != "Webhook",
            plural: text(&spec["names"]["plural"]).into(),
            definition: Some(Box::new(Definition {
                schema: without_prose(schema),
                crd: Some(CrdVersion::read(version, served.clone())),
            })),
        };
        catalogue.add_kind(kind, entry);
    }
    Ok(())
}

pub(super) fn read_document(catalogue: &mut Catalogue, document: &Value) -> Result<()> {
    let definitions = (document["definitions"].as_object())
        .or(document["components"]["schemas"].as_object())
        .ok_or_else(|| invalid("expected `definitions` (v2) or `components.schemas` (v3)"))?;
    let mut reader = Reader::new(catalogue, Some(definitions));
    for (name, schema) in definitions {
        let named = &schema["x-kubernetes-group-version-kind"];
        let kinds = if named.is_object() { std::slice::from_ref(named) } else { items(named) };
        if kinds.is_empty() {
            continue;
        }
        let node = reader.root(schema, name)?;
        for named in kinds {
            let api_version = format!("{}/{}", text(&named["group"]), text(&named["version"]));
            let (api_version, kind) = (api_version.trim_start_matches('/'), text(&named["kind"]));
            let built_in = reader.catalogue.built_in().kind(api_version, kind);
            let entry = KindEntry {
                api_version: api_version.into(),
                node,
                origin: built_in.map_or(Origin::Custom, |kind| kind.origin),
                namespaced: None,
                has_status: built_in.is_none_or(|kind| kind.has_status),
                has_equal_versions: false,
                plural: built_in.map_or("", |kind| kind.plural).into(),
                definition: built_in
                    .is_none()
                    .then(|| Box::new(Definition { schema: without_prose(schema), crd: None })),
            };
            reader.catalogue.add_kind(kind, entry);
        }
    }
    Ok(())
}

/// A type whose fields are still to be read. A queue keeps long chains of `$ref` off the stack.
struct Pending<'a> {
    type_id: usize,
    schema: &'a Value,
    is_resource: bool,
}

struct Reader<'a, 't> {
    catalogue: &'t mut Catalogue,
    /// Absent in a CRD, which has no references, and prunes what it does not describe.
    definitions: Option<&'a Map>,
    pending: Vec<Pending<'a>>,
}

impl<'a, 't> Reader<'a, 't> {
    fn new(catalogue: &'t mut Catalogue, definitions: Option<&'a Map>) -> Self {
        Self { catalogue, definitions, pending: Vec::new() }
    }

    fn root(&mut self, schema: &'a Value, name: &str) -> Result<usize> {
        let mut root = self.node(schema, name, 0)?;
        root.fields = Some(self.type_of(schema, name, true));
        root.storage.prunes_unknown &= schema["properties"].is_object();
        while let Some(pending) = self.pending.pop() {
            self.read_fields(&pending)?;
        }
        Ok(self.catalogue.add(root))
    }

    fn type_of(&mut self, schema: &'a Value, name: &str, is_resource: bool) -> usize {
        if let Some(&known) = self.catalogue.type_ids.get(name) {
            return known;
        }
        // `io.k8s.api.core.v1.Pod` is `core.v1.Pod` in the built-in table.
        let short = name.rmatch_indices('.').nth(2).filter(|_| name.starts_with("io.k8s."));
        let type_id = self.catalogue.add_type(short.map_or("", |(dot, _)| &name[dot + 1..]));
        if !name.is_empty() {
            self.catalogue.type_ids.insert(name.into(), type_id);
        }
        let is_resource = is_resource || schema["x-kubernetes-group-version-kind"].is_array();
        self.pending.push(Pending { type_id, schema, is_resource });
        type_id
    }

    fn read_fields(
        &mut self,
        &Pending { type_id, schema, is_resource }: &Pending<'a>,
    ) -> Result<()> {
        let preset = if is_resource { &["apiVersion", "kind", "metadata"][..] } else { &[] };
        for &name in preset {
            let form = if name == "metadata" { Form::Metadata } else { Form::String };
            self.catalogue.add_field(type_id, name, Node::of_form(form));
        }
        for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
            if preset.contains(&name.as_str()) {
                continue;
            }
            let mut node = self.node(schema, "", 0)?;
            self.inherit_storage(type_id, name, &mut node);
            self.catalogue.add_field(type_id, name, node);
        }
        Ok(())
    }

    /// No document tells what the server does to a built-in field, so the built-in table does.
    fn inherit_storage(&mut self, type_id: usize, field: &str, node: &mut Node) {
        let built_in = self.catalogue.built_in();
        let Some(id) = built_in.field_id(&self.catalogue.types[type_id].name, field) else {
            return;
        };
        let known = built_in.shape(id);
        node.storage = known.storage().clone();
        let has_typed_items = known.item().storage().is_typed;
        if let Some(inner) = node.inner {
            self.catalogue.nodes[inner].storage.is_typed = has_typed_items;
        }
    }

    fn node(&mut self, schema: &'a Value, name: &str, depth: usize) -> Result<Node> {
        limits::check(depth, "levels of nesting in a schema", MAX_DEPTH)?;
        let mut node = match schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
            Some(reference) => self.referenced(reference, depth)?,
            None => self.described(schema, name, depth)?,
        };
        read_extensions(&mut node, schema)?;
        node.storage.drops_null = self.definitions.is_none() && schema["nullable"] != true;
        Ok(node)
    }

    fn referenced(&mut self, reference: &str, depth: usize) -> Result<Node> {
        let name = reference.rsplit('/').next().unwrap_or_default();
        match self.definitions.and_then(|definitions| definitions.get(name)) {
            _ if name.ends_with(".resource.Quantity") => Ok(Node::of_form(Form::Quantity)),
            Some(schema) => self.node(schema, name, depth + 1),
            None if name.ends_with(".ObjectMeta") => Ok(Node::of_form(Form::Metadata)),
            None => {
                let reference = limits::start_of(reference);
                Err(invalid(&format!("the reference {reference:?} leads nowhere")))
            }
        }
    }

    fn described(&mut self, schema: &'a Value, name: &str, depth: usize) -> Result<Node> {
        let mut node = Node::default();
        let is_resource = schema["x-kubernetes-embedded-resource"] == true;
        if schema["properties"].is_object() || is_resource {
            node.fields = Some(self.type_of(schema, name, is_resource));
        }
        let inner = [&schema["items"], &schema["additionalProperties"]];
        if let Some(inner) = inner.into_iter().find(|inner| inner.is_object()) {
            let inner = self.node(inner, "", depth + 1)?;
            node.inner = Some(self.catalogue.add(inner));
        }
        node.form = match text(&schema["type"]) {
            "array" => Form::List,
            "object" => Form::Map,
            "string" => Form::String,
            "" if node.fields.is_some() => Form::Map,
            "" => Form::Free,
            _ => Form::Scalar,
        };
        node.decoding = decoding_of(schema, name);
        node.storage.prunes_unknown = self.definitions.is_none()
            && node.form == Form::Map
            && schema["x-kubernetes-preserve-unknown-fields"] != true
            && schema["additionalProperties"].is_null();
        Ok(node)
    }
}

/// `name` is that of the schema's definition, if it has one.
fn decoding_of(schema: &Value, name: &str) -> Decoding {
    match (text(&schema["type"]), text(&schema["format"])) {
        (_, "int-or-string") => Decoding::IntOrString,
        ("boolean", _) => Decoding::Bool,
        ("integer", "int32") => Decoding::Int32,
        ("integer", _) => Decoding::Int64,
        ("number", _) => Decoding::Number,
        _ if name.ends_with(".meta.v1.Time") => Decoding::Time,
        _ if name.ends_with(".meta.v1.MicroTime") => Decoding::MicroTime,
        _ => Decoding::ByForm,
    }
}

fn read_extensions(node: &mut Node, schema: &Value) -> Result<()> {
    if let Some(map_type) = schema["x-kubernetes-map-type"].as_str() {
        node.merging.atomic = Some(map_type == "atomic");
    }
    for strategy in text(&schema["x-kubernetes-patch-strategy"]).split([',', '|']) {
        match strategy.trim() {
            "merge" => {
                node.merging.patch_list =
                    List::by(text(&schema["x-kubernetes-patch-merge-key"]).split(','));
                node.merging.apply_list = node.merging.patch_list.clone();
            }
            "retainKeys" => node.merging.retains_keys = true,
            "replace" => node.merging.patch_replaces = true,
            _ => {}
        }
    }
    match text(&schema["x-kubernetes-list-type"]) {
        "map" => {
            node.merging.apply_list =
                List::by(items(&schema["x-kubernetes-list-map-keys"]).iter().map(text))
        }
        "set" => node.merging.apply_list = List::Set,
        "atomic" => node.merging.apply_list = List::Atomic,
        _ => {}
    }
    for list in [&node.merging.apply_list, &node.merging.patch_list] {
        if let List::Keyed(names) = list {
            limits::check(names.len(), "key fields of one list", MAX_LIST_KEYS)?;
        }
    }
    if !schema["default"].is_null() {
        node.storage.default = Some(schema["default"].clone());
    }
    Ok(())
}
