//! The paths by which a CRD points at a field of its own schema.

use crate::data::value::Value;

/// The names in a path such as `.spec.color`.
pub fn dotted(path: &str) -> Option<Vec<String>> {
    if path.contains('[') { None } else { parse(path) }
}

/// The names in a path such as `.labels['example.com/tier']`.
pub fn parse(mut path: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    while !path.is_empty() {
        let (name, rest) = match path.strip_prefix("['") {
            Some(quoted) => until_quote(quoted)?,
            None => {
                let plain = path.strip_prefix('.').filter(|rest| !rest.is_empty())?;
                let (name, rest) =
                    plain.split_at(plain.find(['.', '[', ']']).unwrap_or(plain.len()));
                (name.to_owned(), rest)
            }
        };
        names.push(name);
        path = rest;
    }
    Some(names)
}

/// A quoted name, and what follows its closing `']`.
fn until_quote(text: &str) -> Option<(String, &str)> {
    let mut name = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '\'' => return Some((name, characters.as_str().strip_prefix(']')?)),
            '\\' => name.push(match characters.next()? {
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                other => other,
            }),
            other => name.push(other),
        }
    }
}

/// The schema of the field that these names lead to. None leads into a list.
pub fn follow<'a>(schema: &'a Value, names: &[String]) -> Option<&'a Value> {
    names.iter().try_fold(schema, |schema, name| match schema.get("properties") {
        Some(properties) => properties.get(name),
        None => schema.get("additionalProperties"),
    })
}
