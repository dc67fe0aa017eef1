//! Finds the pod templates of any kind, custom ones included.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};

use crate::data::path::{FieldPath, Step};
use crate::data::value::Value;
use crate::deployer::is_release;
use crate::fleet::Compared;
use crate::kube::schema::Shape;
use crate::kube::{Resource, looks_like_pod_template};
use crate::redaction::{Screened, Trail};

pub const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// Where operators' kinds name the image that they run, in their `spec`.
pub const IMAGE_FIELDS: [&str; 2] = ["image", "imageName"];

pub struct Template<'a> {
    /// The fields that lead to it, without the list items on the way. A Pod's is `spec`.
    fields: Vec<&'a str>,
    value: &'a Value,
    pod_spec: Screened<'a>,
}

pub fn find<'a>(resource: &Resource, screened: Screened<'a>, shape: Shape) -> Vec<Template<'a>> {
    let object = screened.raw();
    // All of a release's spec decides what runs, even where its values look like a template.
    if is_release(resource) {
        return Vec::new();
    }
    if shape.type_name() == "core.v1.Pod"
        || (!shape.storage().is_typed && looks_like_pod_template(object))
    {
        return vec![Template {
            fields: vec!["spec"],
            value: &object["spec"],
            pod_spec: screened.field("spec"),
        }];
    }
    let mut found = Vec::new();
    search(screened, shape, &mut Vec::new(), &mut found);
    found
}

fn search<'a>(
    here: Screened<'a>,
    shape: Shape,
    fields: &mut Vec<&'a str>,
    found: &mut Vec<Template<'a>>,
) {
    let value = here.raw();
    if shape.type_name() == "core.v1.PodTemplateSpec"
        || (!shape.storage().is_typed && looks_like_pod_template(value))
    {
        return found.push(Template {
            fields: fields.clone(),
            value,
            pod_spec: here.field("spec"),
        });
    }
    here.items().for_each(|item| search(item, shape.item(), fields, found));
    for (key, field) in here.fields() {
        let may_lead_there = match key.as_str() {
            "spec" | "template" | "jobTemplate" => true,
            "metadata" | "status" => false,
            _ => !shape.storage().is_typed,
        };
        if may_lead_there && (field.raw().is_object() || field.raw().is_array()) {
            fields.push(key);
            search(field, shape.field(key), fields, found);
            fields.pop();
        }
    }
}

impl<'a> Template<'a> {
    /// The images of its containers, apart from redacted ones.
    pub fn images(&self) -> impl Iterator<Item = &'a str> {
        let pod_spec = self.pod_spec;
        let containers = CONTAINER_LISTS.iter().flat_map(move |list| pod_spec.field(list).items());
        let images = containers.filter_map(|container| container.field("image").visible_text());
        images.filter(|image| !image.is_empty())
    }
}

/// The images that a custom kind names outside any container, apart from redacted ones.
pub fn own_images(object: Screened<'_>) -> impl Iterator<Item = &str> {
    let spec = object.field("spec");
    let images = IMAGE_FIELDS.iter().filter_map(move |field| spec.field(field).visible_text());
    images.filter(|image| !image.is_empty())
}

/// The templates of an object before and after a change.
pub struct Templates<'a> {
    /// By the fields that lead to them. A list on the way can hold several at one place.
    places: BTreeMap<Vec<&'a str>, Compared<Vec<&'a Value>>>,
}

impl<'a> Templates<'a> {
    pub fn new(resource: &Resource, running: &'a Value, desired: &'a Value, shape: Shape) -> Self {
        let mut places: BTreeMap<_, Compared<Vec<_>>> = BTreeMap::new();
        for template in find(resource, Screened::hidden(running), shape) {
            places.entry(template.fields).or_default().running.push(template.value);
        }
        for template in find(resource, Screened::hidden(desired), shape) {
            places.entry(template.fields).or_default().desired.push(template.value);
        }
        Self { places }
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Whether a change at this path is in a template, or replaces something around one that differs.
    pub fn are_changed_at(&self, path: &FieldPath) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut fields = Vec::with_capacity(path.0.len());
        fields.extend(path.fields());
        let mut enclosing = (1..=fields.len()).map(|length| &fields[..length]);
        if enclosing.any(|place| self.places.contains_key(place)) {
            return true;
        }
        // The places that start with these fields sort right after them.
        let from_here = self.places.range::<[&str], _>((Included(&fields[..]), Unbounded));
        let mut enclosed = from_here.take_while(|(place, _)| place.starts_with(&fields));
        enclosed.any(|(_, templates)| templates.running != templates.desired)
    }
}

/// The path of the container, if `path` ends at this field of one.
pub fn container_of<'a>(path: &'a FieldPath, field: &str) -> Option<&'a [Step]> {
    let (last, container) = path.0.split_last()?;
    let [.., spec, list, Step::Keys(_) | Step::Index(_)] = container else { return None };
    let is_container =
        spec.is_field("spec") && CONTAINER_LISTS.iter().any(|name| list.is_field(name));
    (is_container && last.is_field(field)).then_some(container)
}

pub fn is_container_list(trail: Trail) -> bool {
    matches!(trail, Trail::Field(Trail::Field(_, "spec"), list) if CONTAINER_LISTS.contains(&list))
}
