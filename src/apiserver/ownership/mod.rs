//! Who owns which field: an object's `managedFields`.

mod field_set;
mod walks;

pub use field_set::{Element, FieldSet};
pub use walks::{Comparison, item_element, prune};

use crate::data::path::Step;
use crate::data::value::{Map, Value, json};
use crate::diagnostic::limits::{self, MAX_MANAGERS};
use crate::diagnostic::{Error, ErrorCode, Result};
use crate::kube::schema::Shape;

/// One entry of `managedFields`.
#[derive(Clone, Debug)]
pub struct Owner {
    /// The entry without its `fieldsV1`.
    header: Map,
    pub fields: FieldSet,
}

impl Owner {
    pub fn new(manager: &str, operation: &str, api_version: &str, fields: FieldSet) -> Self {
        let header = [
            ("manager", manager),
            ("operation", operation),
            ("apiVersion", api_version),
            ("fieldsType", "FieldsV1"),
        ];
        Self {
            header: header.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            fields,
        }
    }

    fn text(&self, key: &str) -> &str {
        self.header.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn manager(&self) -> &str {
        self.text("manager")
    }

    /// When it last wrote. The texts sort as the times do.
    pub fn time(&self) -> &str {
        self.text("time")
    }

    pub fn api_version(&self) -> &str {
        self.text("apiVersion")
    }

    pub fn set_api_version(&mut self, api_version: &str) {
        self.header.insert("apiVersion".into(), api_version.into());
    }

    pub fn applied(&self) -> bool {
        self.text("operation") == "Apply"
    }

    pub fn is_of_subresource(&self) -> bool {
        !self.text("subresource").is_empty()
    }

    /// Whether this is the entry that a server-side apply by `manager` replaces.
    pub fn is_applier(&self, manager: &str) -> bool {
        self.applied() && self.manager() == manager && !self.is_of_subresource()
    }
}

pub fn read(managed_fields: Option<Value>) -> Result<Vec<Owner>> {
    let invalid = |cause: String| {
        Error::new(ErrorCode::InvalidManagedFields, format!("metadata.managedFields{cause}"))
    };
    let entries = match managed_fields {
        None | Some(Value::Null) => return Ok(Vec::new()),
        Some(Value::Array(entries)) => entries,
        Some(_) => return Err(invalid(" is not a list".into())),
    };
    limits::check(entries.len(), "entries in managedFields", MAX_MANAGERS)?;
    let read_entry = |(index, entry): (usize, Value)| {
        let Value::Object(mut header) = entry else {
            return Err(invalid(format!("[{index}] is not a mapping")));
        };
        let fields = FieldSet::from_fields_v1(header.remove("fieldsV1").unwrap_or(json!({})));
        Ok(Owner {
            header,
            fields: fields.map_err(|cause| invalid(format!("[{index}].fieldsV1 {cause}")))?,
        })
    };
    entries.into_iter().enumerate().map(read_entry).collect()
}

pub fn write(owners: Vec<Owner>) -> Option<Value> {
    let entry = |Owner { mut header, fields }| {
        header.insert("fieldsV1".into(), fields.into_fields_v1());
        Value::Object(header)
    };
    (!owners.is_empty()).then(|| owners.into_iter().map(entry).collect())
}

/// Who owns a Secret's `data.key` as `stringData.key`. Whoever applies that server-side sets the value,
/// and takes nothing from the owner of `data.key`.
pub fn owner_as_string<'a>(owners: &'a [Owner], path: &[Step], shape: Shape) -> Option<&'a Owner> {
    match path {
        [data, key] if data.is_field("data") => {
            owner_of(owners, &[Step::Field("stringData".into()), key.clone()], shape)
        }
        _ => None,
    }
}

/// Who owns the field at `path`, something in it, or an atomic map around it. Of several, the one
/// that wrote last.
pub fn owner_of<'a>(owners: &'a [Owner], path: &[Step], shape: Shape) -> Option<&'a Owner> {
    let mut elements = Vec::new();
    let mut shape = shape;
    for step in path {
        let Some(element) = field_set::element_of_step(step).filter(|_| !shape.is_atomic()) else {
            break;
        };
        elements.push(element);
        shape = shape.after(step);
    }
    let owns = |owner: &&Owner| owner.fields.along(&elements).count() == elements.len();
    owners.iter().filter(owns).max_by_key(|owner| owner.time())
}
