//! Where in a request something is.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

/// A place in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Place {
    /// A JSON Pointer into the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// The path of the file, within its side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Which document of the text, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<usize>,
    /// The line of the text, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The column of that line, from 1, in characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

/// A key as one step of a JSON Pointer.
pub fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

impl Place {
    pub fn pointer(pointer: impl Into<String>) -> Self {
        Self { pointer: Some(pointer.into()), ..Self::default() }
    }

    /// The file with its side, since two sides usually have files of the same name; or else the
    /// pointer.
    fn source(&self) -> Option<String> {
        let Some(file) = &self.file else { return self.pointer.clone() };
        let side = self.pointer.as_deref().and_then(|pointer| pointer.split('/').nth(1));
        Some(match side {
            Some(side) => format!("{file} ({side})"),
            None => file.clone(),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        parts.extend(self.source().filter(|source| !source.is_empty()));
        parts.extend(self.document.map(|document| format!("document {document}")));
        parts.extend(self.line.map(|line| format!("line {line}")));
        parts.extend(self.column.map(|column| format!("column {column}")));
        f.write_str(&parts.join(", "))
    }
}
