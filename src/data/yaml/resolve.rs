//! What a scalar's text means, by YAML 1.1 as Kubernetes applies it.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::json::float;
use crate::data::value::{Text, Value};

type Resolved = Result<Value, &'static str>;

pub fn plain(text: Cow<'_, str>) -> Resolved {
    let number = match &*text {
        "" | "~" | "null" | "Null" | "NULL" => return Ok(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            return Ok(true.into());
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            return Ok(false.into());
        }
        other if other.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            number(other)?
        }
        _ => None,
    };
    Ok(number.unwrap_or_else(|| text.into()))
}

fn number(text: &str) -> Result<Option<Value>, &'static str> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Err("JSON has no infinity or NaN; quote the value");
    }
    let digits = if text.contains('_') { Cow::Owned(text.replace('_', "")) } else { text.into() };
    Ok(integer(&digits).or_else(|| {
        // Rust would also take "inf" and "nan".
        let is_decimal = digits.bytes().all(|b| b.is_ascii_digit() || b"+-.eE".contains(&b));
        digits.parse::<f64>().ok().filter(|n| is_decimal && n.is_finite()).map(float)
    }))
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    match i64::try_from(sign * i128::from(magnitude)) {
        Ok(number) => Some(number.into()),
        Err(_) => (sign > 0).then(|| float(magnitude as f64)),
    }
}

pub fn tagged(tag: &str, text: Cow<'_, str>) -> Resolved {
    let long = || tag.strip_prefix("!<tag:yaml.org,2002:")?.strip_suffix('>');
    let fits: fn(&Value) -> bool = match tag.strip_prefix("!!").or_else(long) {
        Some("int") => |value| value.as_i64().is_some(),
        Some("float") => |value| matches!(value, Value::Number(_)),
        Some("bool") => |value| matches!(value, Value::Bool(_)),
        Some("null") => Value::is_null,
        Some("binary") => {
            let bytes = BASE64_STANDARD.decode(text.replace('\n', ""));
            let bytes = bytes.or(Err("a !!binary value is not base64"))?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        _ => return Ok(text.into()),
    };
    Some(plain(text)?).filter(fits).ok_or("the value is not of its tag's type")
}

pub fn key(value: Value) -> Result<Text, &'static str> {
    match value {
        Value::String(text) => Ok(text),
        Value::Bool(flag) => Ok(flag.to_string().into()),
        Value::Number(number) => Ok(match number.as_f64().filter(|_| number.is_f64()) {
            // Kubernetes shortens a key to single precision.
            Some(fraction) => (fraction as f32).to_string().into(),
            None => number.to_string().into(),
        }),
        Value::Null => Err("a key cannot be null"),
        Value::Array(_) | Value::Object(_) => Err("a key cannot be a list or a mapping"),
    }
}
