//! Rewords serde's message for a value of the wrong type, which names Rust's types and quotes the
//! value. That may be a Secret's, so only its kind is told.

use super::odd_space::OddSpace;
use super::yaml::Stray;

#[derive(Clone, Copy)]
enum Wanted<'a> {
    WholeNumber,
    Boolean,
    Text,
    List,
    Mapping,
    /// A variant of an enum, with serde's list of them if it gives one.
    Choice(Option<&'a str>),
}

#[derive(Clone, Copy)]
enum Found<'a> {
    /// As the message has it, which may be with Rust's escapes.
    Text(&'a str),
    Number(f64),
    Boolean,
    Null,
    List,
    Mapping,
}

impl<'a> Wanted<'a> {
    fn read(expected: &'a str) -> Self {
        match expected {
            "usize" | "u64" | "u32" | "u16" | "u8" | "i64" | "i32" => Self::WholeNumber,
            "a boolean" => Self::Boolean,
            "a sequence" => Self::List,
            // serde takes a list for a struct, if it has as many items as that has fields.
            "a map" | "fewer elements in array" => Self::Mapping,
            _ if expected.starts_with("struct ") => Self::Mapping,
            "string or map" | "map with a single key" | "unit" => Self::Choice(None),
            _ if expected.contains('`') => Self::Choice(Some(expected)),
            _ => Self::Text,
        }
    }

    fn name(self) -> &'a str {
        match self {
            Self::WholeNumber => "a whole number",
            Self::Boolean => "true or false",
            Self::Text => "a string",
            Self::List => "a list",
            Self::Mapping => "a mapping",
            Self::Choice(choices) => choices.unwrap_or("the name of one choice"),
        }
    }
}

impl<'a> Found<'a> {
    fn read(found: &'a str) -> Option<Self> {
        if let Some(name) = found.strip_prefix("unknown variant `") {
            return Some(Self::Text(name));
        }
        if found.starts_with("invalid length ") {
            return Some(Self::List);
        }
        let what = found.strip_prefix("invalid type: ").or(found.strip_prefix("invalid value: "))?;
        let (kind, value) = what.split_once(['"', '`']).unwrap_or((what, ""));
        let value = value.strip_suffix(['"', '`']).unwrap_or(value);
        Some(match kind.trim_end() {
            "integer" | "floating point" => Self::Number(value.parse().unwrap_or_default()),
            "boolean" => Self::Boolean,
            "null" => Self::Null,
            "sequence" => Self::List,
            "map" => Self::Mapping,
            _ => Self::Text(value),
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Text(_) => "a string",
            Self::Number(_) => "a number",
            Self::Boolean => "a boolean",
            Self::Null => "null",
            Self::List => "a list",
            Self::Mapping => "a mapping",
        }
    }
}

/// Any other message is returned as it is.
pub fn in_plain_words(message: &str) -> String {
    let (found, expected) = message.rsplit_once(", expected ").unwrap_or_default();
    let Some(found) = Found::read(found) else { return message.into() };
    // A choice was written as a key, and serde tells of the value under it.
    let found = if expected == "unit" { Found::Mapping } else { found };
    let wanted = Wanted::read(expected);
    format!("expected {}{}", wanted.name(), contrast(wanted, found))
}

/// What is there instead, and what to do about it.
fn contrast(wanted: Wanted, found: Found) -> String {
    if let Found::Text(text) = found
        && let Some(stray) = stray_in(text, wanted)
    {
        return format!(", but the value has {stray}");
    }
    let remedy = match (wanted, found) {
        (Wanted::Choice(Some(_)), _) => return String::new(),
        (Wanted::WholeNumber, Found::Number(number)) => return fault_of(number).into(),
        (Wanted::WholeNumber, Found::Text(text)) if text.parse::<i64>().is_ok() => {
            "; write it without quotes"
        }
        (Wanted::Boolean, Found::Text("true" | "True" | "TRUE" | "false" | "False" | "FALSE")) => {
            "; write it without quotes"
        }
        (Wanted::Text, Found::Number(_)) => "; put it in quotes",
        (Wanted::Text, Found::Boolean) => "; put it in quotes, also if it is yes, no, on or off",
        (_, Found::Null) => "; give it a value",
        (Wanted::List, Found::Text(_) | Found::Number(_)) => "; put even a single item in [ ]",
        _ => "",
    };
    format!(", not {}{remedy}", found.name())
}

fn fault_of(number: f64) -> &'static str {
    if number < 0.0 {
        " that is not negative"
    } else if number.fract() != 0.0 {
        ", not a fraction"
    } else {
        ", and this one is too large"
    }
}

/// JSON with a stray in it is often still YAML, in which the stray is part of a string.
fn stray_in(text: &str, wanted: Wanted) -> Option<Stray> {
    let escaped = text.split("\\u{").skip(1).find_map(|escape| {
        let code = u32::from_str_radix(escape.split_once('}')?.0, 16).ok()?;
        OddSpace::new(char::from_u32(code)?)
    });
    match escaped.map(Stray::Space).or_else(|| Stray::in_word(text)) {
        // A path or a whole manifest may well have slashes of its own.
        Some(Stray::Comment) if matches!(wanted, Wanted::List | Wanted::Mapping) => None,
        stray => stray,
    }
}
