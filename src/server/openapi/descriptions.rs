//! Puts descriptions where a reader of Swagger UI looks for them: on the field.

use serde_json::Value;

pub fn bring_to_fields(schemas: &mut Value) {
    let declared = schemas.clone();
    for schema in schemas.as_object_mut().into_iter().flat_map(|named| named.values_mut()) {
        describe_fields(schema, &declared);
    }
}

fn describe_fields(schema: &mut Value, declared: &Value) {
    for part in schema.get_mut("allOf").and_then(Value::as_array_mut).into_iter().flatten() {
        describe_fields(part, declared);
    }
    let Some(Value::Object(fields)) = schema.get_mut("properties") else { return };
    for field in fields.values_mut() {
        lift_from_alternative(field);
        // A field's description hides that of the schema to which it refers.
        if let Some(values) = values_of_enumeration(field, declared)
            && let Some(Value::String(description)) = field.get_mut("description")
        {
            *description += &format!("\n\n{values}");
        }
    }
}

/// utoipa writes an optional reference as `oneOf`, with the description folded away inside it.
fn lift_from_alternative(field: &mut Value) {
    let reference = field.pointer_mut("/oneOf/0").and_then(Value::as_object_mut);
    if let Some(description) = reference.and_then(|reference| reference.remove("description")) {
        field["description"] = description;
    }
}

/// The list that `with_meanings` made, if the field holds one value of an enumeration or several.
fn values_of_enumeration<'a>(field: &Value, declared: &'a Value) -> Option<&'a str> {
    let places = ["/$ref", "/oneOf/0/$ref", "/items/$ref"];
    let reference = places.into_iter().find_map(|place| field.pointer(place)?.as_str())?;
    let schema = &declared[reference.rsplit('/').next()?];
    let (_summary, values) = schema["description"].as_str()?.split_once("\n\n")?;
    schema["enum"].is_array().then_some(values)
}
