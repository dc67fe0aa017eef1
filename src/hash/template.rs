//! The Go templates in a ref's name and namespace. Only plain lookups in the cluster are followed.

use crate::data::value::{Text, Value};
use crate::diagnostic::limits::{self, MAX_NAME_BYTES};
use crate::diagnostic::{Error, ErrorCode, Result};

/// Replaces each `{{ … }}` in `text` by what it finds in the cluster object.
pub fn fill(text: &mut Text, cluster: Option<&Value>) -> Result<()> {
    if !text.contains("{{") {
        return Ok(());
    }
    limits::check(text.len(), "bytes in a template", MAX_NAME_BYTES)?;
    let unresolved = |cause: &str| {
        Error::new(ErrorCode::UnresolvedTemplate, format!("{text:?} cannot be filled in: {cause}"))
    };
    let cluster = cluster.ok_or_else(|| unresolved("send the cluster as `profileCluster`"))?;
    let (mut filled, mut rest) = (Text::default(), text.as_str());
    while let Some((mut before, opened)) = rest.split_once("{{") {
        let (mut action, mut after) =
            opened.split_once("}}").ok_or_else(|| unresolved("a {{ is not closed"))?;
        // A dash inside the braces trims the spaces outside them.
        if let Some(trimmed) = action.strip_prefix("- ") {
            (before, action) = (before.trim_end(), trimmed);
        }
        if let Some(trimmed) = action.strip_suffix(" -") {
            (action, after) = (trimmed, after.trim_start());
        }
        let fields = fields_named_by(action).ok_or_else(|| {
            unresolved("only lookups such as {{ .Cluster.metadata.name }} are understood")
        })?;
        let found = cluster.at(&fields).as_str().filter(|found| !found.is_empty());
        let missing = || unresolved(&format!("the cluster has no text at {}", fields.join(".")));
        filled += before;
        filled += found.ok_or_else(missing)?;
        limits::check(filled.len(), "bytes in a name", MAX_NAME_BYTES)?;
        rest = after;
    }
    *text = filled + rest;
    Ok(())
}

/// The fields of the cluster that `.Cluster.a.b` or `index .Cluster.a "b"` leads through.
fn fields_named_by(action: &str) -> Option<Vec<&str>> {
    let bracketed = action.trim().strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let words: Vec<&str> = bracketed.unwrap_or(action).split_whitespace().collect();
    let (dotted, quoted_keys) = match words.as_slice() {
        [".ClusterName"] => return Some(vec!["metadata", "name"]),
        [".ClusterNamespace"] => return Some(vec!["metadata", "namespace"]),
        [dotted] => (dotted, &[][..]),
        ["index", dotted, keys @ ..] => (dotted, keys),
        _ => return None,
    };
    let mut fields = dotted.trim_start_matches('$').strip_prefix('.')?.split('.');
    if fields.next() != Some("Cluster") {
        return None;
    }
    let mut fields: Vec<&str> = fields.collect();
    for key in quoted_keys {
        fields.push(key.strip_prefix(['"', '`'])?.strip_suffix(['"', '`'])?);
    }
    Some(fields)
}
