//! The one way objects get into a request: text, an object, a list, or an array of these.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{Resource, qualified_kind};
use crate::budget;
use crate::data::value::{Map, Value, text};
use crate::data::yaml::{self, Repeats};
use crate::diagnostic::limits::MAX_NAME_BYTES;
use crate::diagnostic::{Error, ErrorCode, Place, Result};

/// Kubernetes objects: a string of YAML documents or JSON, an object (a `…List` is unpacked), or
/// an array of these.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(transparent)]
#[schema(value_type = Value)]
pub struct Manifests(pub Value);

#[derive(Clone, Debug)]
pub struct Object {
    /// Its namespace is the one written, if any.
    pub resource: Resource,
    /// Always a map, with a map as its `metadata`.
    pub value: Value,
    pub place: Place,
    /// Where it stands among the `items` of each List around it, outermost first.
    pub list_positions: Vec<usize>,
    /// Its name is a `generateName`, so it is like no other object.
    pub has_generated_name: bool,
    /// None unless the request reads this very object more than once. It vouches for `value`.
    pub original: Option<Original>,
}

/// What the objects have in common that were read from the same words, wherever those stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Original {
    /// A document that several files have.
    Document(usize),
    /// An object in a file that several targets have.
    InFile { content: usize, position: usize },
}

impl Manifests {
    pub fn into_objects(self, pointer: &str) -> Result<Vec<Object>> {
        self.into_objects_at(Place::pointer(pointer))
    }

    /// For a field that may be absent.
    pub fn objects_in(field: Option<Self>, pointer: &str) -> Result<Vec<Object>> {
        field.map_or(Ok(Vec::new()), |manifests| manifests.into_objects(pointer))
    }

    pub fn into_objects_at(self, place: Place) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        collect(self.0, place, &mut objects)?;
        Ok(objects)
    }

    /// None if there are no objects, as when `kubectl get --ignore-not-found` prints nothing.
    pub fn into_single(self, pointer: &str) -> Result<Option<Object>> {
        let mut objects = self.into_objects(pointer)?;
        if objects.len() > 1 {
            let message = format!("expected one object, found {}", objects.len());
            return Err(Error::new(ErrorCode::NotOneObject, message).at_pointer(pointer));
        }
        Ok(objects.pop())
    }
}

fn collect(mut value: Value, place: Place, objects: &mut Vec<Object>) -> Result<()> {
    match value {
        Value::String(text) => {
            let mut read = read_text(&text, &place, &Repeats::default())?;
            budget::make_room_in(objects, read.len());
            objects.append(&mut read);
        }
        Value::Array(list) => {
            for (index, item) in list.into_iter().enumerate() {
                let pointer = format!("{}/{index}", place.pointer.as_deref().unwrap_or_default());
                collect(item, Place { pointer: Some(pointer), ..place.clone() }, objects)?;
            }
        }
        _ => {
            yaml::json::settle(&mut value).map_err(|error| error.at(place.clone()))?;
            unpack(value, place, objects)?;
        }
    }
    Ok(())
}

/// The objects in a text, which came from `origin`.
pub fn read_text(text: &str, origin: &Place, repeats: &Repeats) -> Result<Vec<Object>> {
    let documents = yaml::documents_among(text, repeats).map_err(|error| error.within(origin))?;
    budget::make_room(documents.len() * size_of::<Object>());
    let mut objects = Vec::with_capacity(documents.len());
    for document in documents {
        let (number, line, first) = (Some(document.number), Some(document.line), objects.len());
        unpack(document.value, Place { document: number, line, ..origin.clone() }, &mut objects)
            .map_err(|error| yaml::mention_stray(error, text, document.line))?;
        if let [only] = &mut objects[first..] {
            only.original = document.repeat.map(Original::Document);
        }
    }
    Ok(objects)
}

fn unpack(mut value: Value, place: Place, objects: &mut Vec<Object>) -> Result<()> {
    let item_kind = text(&value["kind"]).strip_suffix("List").map(String::from);
    let is_list = match value.get("items") {
        Some(Value::Array(_)) => true,
        // Go writes an empty list as null.
        Some(Value::Null) => value["metadata"]["name"].is_null(),
        _ => false,
    };
    let Some(item_kind) = item_kind.filter(|_| is_list) else {
        budget::make_room_in(objects, 1);
        objects.push(Object::new(value, place)?);
        return Ok(());
    };
    let Value::Array(items) = value["items"].take() else { return Ok(()) };
    for (index, mut item) in items.into_iter().enumerate() {
        // The API server leaves the kind off the items of a typed list.
        if item.is_object() && item["kind"].is_null() && item["apiVersion"].is_null() {
            item["kind"] = item_kind.as_str().into();
            item["apiVersion"] = value["apiVersion"].clone();
        }
        let mut place = place.clone();
        if let (Some(pointer), None) = (&mut place.pointer, place.document) {
            pointer.push_str(&format!("/items/{index}"));
        }
        let first = objects.len();
        unpack(item, place, objects)?;
        for object in &mut objects[first..] {
            object.list_positions.insert(0, index);
        }
    }
    Ok(())
}

impl Object {
    pub fn is_crd(&self) -> bool {
        self.resource.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    /// With its group. None unless this is a CRD.
    pub fn defined_kind(&self) -> Option<String> {
        let spec = &self.value["spec"];
        self.is_crd().then(|| qualified_kind(text(&spec["group"]), text(&spec["names"]["kind"])))
    }

    /// Whether it was read from a cluster, as opposed to written by someone.
    pub fn is_from_cluster(&self) -> bool {
        let metadata = &self.value["metadata"];
        let is_set = |field: &&str| !metadata[field].is_null() && metadata[field] != "";
        ["uid", "resourceVersion", "managedFields"].iter().any(is_set)
    }

    pub fn new(value: Value, place: Place) -> Result<Self> {
        match identify(&value) {
            Ok((resource, has_generated_name)) => {
                let (list_positions, original) = (Vec::new(), None);
                Ok(Self { resource, value, place, list_positions, has_generated_name, original })
            }
            Err(message) => Err(Error::new(ErrorCode::InvalidObject, message).at(place)),
        }
    }
}

fn identify(value: &Value) -> Result<(Resource, bool), String> {
    let Some(object) = value.as_object() else {
        return Err(
            "expected a Kubernetes object: a mapping with apiVersion, kind and metadata".into()
        );
    };
    let no_metadata = Map::new();
    let metadata = value["metadata"].as_object().unwrap_or(&no_metadata);
    let read = |map: &Map, key: &str| match map.get(key) {
        Some(Value::String(text)) if text.len() > MAX_NAME_BYTES => {
            Err(format!("the object's {key} is over the limit of {MAX_NAME_BYTES} bytes"))
        }
        Some(Value::String(text)) => Ok(Some(text.clone()).filter(|text| !text.is_empty())),
        None | Some(Value::Null) => Ok(None),
        Some(_) => Err(format!("the object's {key} is not a string; quote it")),
    };
    let api_version = read(object, "apiVersion")?.ok_or("the object has no apiVersion")?;
    let kind = read(object, "kind")?.ok_or("the object has no kind")?;
    let (name, has_generated_name) = match read(metadata, "name")? {
        Some(name) => (name, false),
        None => (read(metadata, "generateName")?.ok_or("the object has no metadata.name")?, true),
    };
    let namespace = read(metadata, "namespace")?;
    Ok((Resource { api_version, kind, namespace, name }, has_generated_name))
}
