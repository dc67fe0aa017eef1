//! Whether the server can read a single value as its field's type.

use std::borrow::Cow;

use crate::data::value::{Value, items};
use crate::diagnostic::WarningCode;
use crate::kube::quantity;
use crate::kube::schema::{Decoding, Form, Shape};
use crate::validate::at::At;
use crate::validate::syntax::{Precision, is_base64, is_time};

const INT32: &str = "a whole number from -2147483648 to 2147483647";

/// The value is not null.
pub fn check(at: At, shape: Shape, is_server_side: bool) {
    if is_server_side && wrapped(at.value(), shape).is_some() {
        let predicate = "does not fit in 32 bits, so a server-side apply stores another number";
        at.warn(WarningCode::ServerWarning, predicate);
    } else if let Some(wanted) = unmet(at.value(), shape, is_server_side) {
        at.wrong_type(wanted);
    }
}

/// What the value would have to be, if it is not that.
fn unmet(value: &Value, shape: Shape, is_server_side: bool) -> Option<&'static str> {
    let text = value.as_str();
    let is_number = matches!(value, Value::Number(_));
    let is_int32 = value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    let is_time = |precision| text.is_some_and(|text| is_time(text, precision));
    let (is_met, wanted) = match (shape.decoding(), shape.form()) {
        (Decoding::Bool, _) => (matches!(value, Value::Bool(_)), "true or false, without quotes"),
        (Decoding::Int32 | Decoding::Int64, _) if text.is_some() => {
            (false, "a whole number, without quotes or a unit")
        }
        (Decoding::Int32, _) => (is_int32, INT32),
        (Decoding::Int64, _) => (value.as_i64().is_some(), "a whole number that fits in 64 bits"),
        (Decoding::Number, _) => (is_number, "a number, without quotes"),
        (Decoding::IntOrString, _) if is_number => (is_int32, INT32),
        (Decoding::IntOrString, _) => (text.is_some(), "a whole number or a string"),
        (Decoding::Time, _) => (is_time(Precision::Any), "a time such as 2025-01-02T03:04:05Z"),
        (Decoding::MicroTime, _) => (
            is_time(Precision::Microseconds),
            "a time with six decimals, such as 2025-01-02T03:04:05.000000Z",
        ),
        (_, Form::String) if value.is_array() || value.is_object() => (false, "a string"),
        (_, Form::String) => (text.is_some(), "a string. Put it in quotes"),
        (_, Form::Quantity) => (
            is_number || text.is_some_and(quantity::is_readable),
            "a quantity such as 2, 250m, 512Mi or 1G",
        ),
        (_, Form::Bytes) => (
            text.is_some_and(is_base64) || (!is_server_side && is_list_of_bytes(value)),
            "base64, with its padding",
        ),
        _ => return None,
    };
    (!is_met).then_some(wanted)
}

/// Go's JSON decoder takes this for bytes too.
fn is_list_of_bytes(value: &Value) -> bool {
    let is_byte = |item: &Value| item.is_null() || matches!(item.as_i64(), Some(0..=255));
    value.is_array() && items(value).iter().all(is_byte)
}

fn beyond_32_bits(value: &Value) -> Option<i64> {
    value.as_i64().filter(|&number| i32::try_from(number).is_err())
}

/// Server-side apply does not check an integer's range, and keeps its low 32 bits.
fn wrapped(value: &Value, shape: Shape) -> Option<i64> {
    let number = beyond_32_bits(value).filter(|_| shape.decoding() == Decoding::Int32)?;
    Some((number as i32).into())
}

/// Gives an object the integers that a server-side apply makes of its own.
pub fn wrap_integers(object: &mut Cow<Value>, shape: Shape) {
    fn has_large_integer(value: &Value) -> bool {
        match value {
            Value::Object(map) => map.values().any(has_large_integer),
            Value::Array(list) => list.iter().any(has_large_integer),
            _ => beyond_32_bits(value).is_some(),
        }
    }
    fn wrap(value: &mut Value, shape: Shape) {
        match value {
            Value::Object(map) => map.retain(|name, field| {
                wrap(field, shape.field(name));
                true
            }),
            Value::Array(list) => list.iter_mut().for_each(|item| wrap(item, shape.item())),
            _ => {
                if let Some(number) = wrapped(value, shape) {
                    *value = number.into();
                }
            }
        }
    }
    if has_large_integer(object) {
        wrap(object.to_mut(), shape);
    }
}
