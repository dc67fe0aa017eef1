//! One side of a request: named files, not yet read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use crate::api::envelope::escape;
use crate::data::value::{Value, size};
use crate::data::yaml;
use crate::diagnostic::limits::{self, MAX_FILES};
use crate::diagnostic::{Error, ErrorCode, Place, Result};
use crate::kube::{Manifests, Object, read_text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// As a request's field has it.
    Inline(Value),
    /// As an upload or a disk has it. Links share their bytes.
    Bytes(Arc<[u8]>),
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::Inline)
    }
}

impl Content {
    /// About its length in bytes.
    pub fn weight(&self) -> usize {
        match self {
            Self::Inline(Value::String(text)) => text.len(),
            Self::Inline(value) => 16 * size(value),
            Self::Bytes(bytes) => bytes.len(),
        }
    }

    pub fn text(&self, origin: &Place) -> Result<Cow<'_, str>> {
        match self {
            Self::Inline(Value::String(text)) => Ok(text.into()),
            Self::Inline(value) => Ok(value.as_json().to_string().into()),
            Self::Bytes(bytes) => yaml::decode(bytes).map_err(|error| error.within(origin)),
        }
    }

    pub fn objects(&self, origin: &Place) -> Result<Vec<Object>> {
        if let Self::Inline(value @ (Value::Array(_) | Value::Object(_))) = self {
            return Manifests(value.clone()).into_objects_at(origin.clone());
        }
        let text = self.text(origin)?;
        read_text(&text, origin).map_err(|mut error| {
            // A template seldom fails on its own line. Inside quotes, braces are only text.
            let is_template = |line: &str| {
                line.split_once("{{").is_some_and(|(before, after)| {
                    after.contains("}}") && !before.contains(['"', '\'', '#'])
                })
            };
            let failed_line = error
                .errors
                .first()
                .and_then(|fault| text.lines().nth(fault.place.line?.checked_sub(1)?));
            if error.code == ErrorCode::SyntaxError
                && (failed_line.is_some_and(|line| line.contains("{{"))
                    || text.lines().any(is_template))
            {
                error.code = ErrorCode::NotRendered;
                error.detail += ". The file holds {{ }} templates: render it first";
            }
            error
        })
    }

    /// Whether they differ by more than encoding and line endings.
    pub fn differs_from(&self, other: &Self) -> bool {
        let lines = |content: &Self| {
            Some(
                content
                    .text(&Place::default())
                    .ok()?
                    .trim_start_matches('\u{feff}')
                    .replace("\r\n", "\n"),
            )
        };
        self != other && lines(self).is_none_or(|own| Some(own) != lines(other))
    }
}

/// One side: `files`, or with a single target `manifests`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FilesInput {
    /// File contents by path.
    #[schema(value_type = Option<BTreeMap<String, Manifests>>)]
    pub files: Option<BTreeMap<String, Content>>,
    #[schema(value_type = Option<Manifests>)]
    pub manifests: Option<Content>,
    /// What to call `manifests` in errors, if it came from a file.
    #[serde(skip)]
    pub label: Option<String>,
}

pub struct Files {
    /// `running`, `desired` or `live`.
    pub side: &'static str,
    /// Sorted by name. If `is_loose`, one entry, whose name is its label or empty.
    pub entries: Vec<(String, Content)>,
    /// It came as `manifests`, to which paths do not apply.
    pub is_loose: bool,
}

/// A path without `.`, empty or avoidable `..` segments.
pub fn clean_name(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// What version control and macOS leave in folders and archives. It is not even worth a warning.
pub fn is_clutter(name: &str) -> bool {
    name.split('/').any(|segment| {
        matches!(segment, ".git" | ".DS_Store" | "__MACOSX") || segment.starts_with("._")
    })
}

pub(super) fn base_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or_default()
}

pub(super) fn is_in_hidden_folder(name: &str) -> bool {
    name.split('/').rev().skip(1).any(|folder| folder.starts_with('.'))
}

pub(super) fn is_app_config(name: &str) -> bool {
    name.ends_with(".pipecd.yaml") || name.ends_with(".pipecd.yml")
}

pub(super) fn is_render_input(name: &str) -> bool {
    matches!(
        base_name(name),
        "kustomization.yaml" | "kustomization.yml" | "Kustomization" | "Chart.yaml"
    )
}

pub(super) fn is_manifest_name(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        || is_render_input(name)
}

impl Files {
    pub fn none(side: &'static str) -> Self {
        Self { side, entries: Vec::new(), is_loose: false }
    }

    pub fn new(side: &'static str, input: Option<FilesInput>) -> Result<Self> {
        let refuse = |message: String| {
            Err(Error::new(ErrorCode::InvalidRequest, message).at_pointer(format!("/{side}")))
        };
        let Some(input) = input else { return refuse(format!("missing field `{side}`")) };
        let files = match (input.files, input.manifests) {
            (Some(files), None) => files,
            (None, Some(manifests)) => {
                return Ok(Self {
                    side,
                    entries: vec![(input.label.unwrap_or_default(), manifests)],
                    is_loose: true,
                });
            }
            _ => return refuse("expected either `files` or `manifests`".into()),
        };
        limits::check(files.len(), "files on one side", MAX_FILES)?;
        let entries = files.into_iter().map(|(name, content)| (clean_name(&name), content));
        let mut entries: Vec<_> = entries.filter(|(name, _)| !is_clutter(name)).collect();
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries.dedup();
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => refuse(format!("two different files are both {:?}", pair[0].0)),
            None => Ok(Self { side, entries, is_loose: false }),
        }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()
    }

    /// The manifest files at a clean path. A file named outright counts whatever it is called.
    pub fn at(&self, path: &str) -> Vec<usize> {
        if self.is_loose {
            return vec![0];
        }
        if let Some(position) = self.position(path) {
            return Vec::from_iter((!is_app_config(path)).then_some(position));
        }
        let folder = if path.is_empty() { String::new() } else { format!("{path}/") };
        let start = self.entries.partition_point(|(name, _)| *name < folder);
        let inside = (start..)
            .zip(&self.entries[start..])
            .map_while(|(at, (name, _))| Some((at, name.strip_prefix(&folder)?)));
        let is_read = |name: &str| {
            is_manifest_name(name) && !is_app_config(name) && !is_in_hidden_folder(name)
        };
        inside.filter(|(_, name)| is_read(name)).map(|(position, _)| position).collect()
    }

    pub fn origin(&self, position: usize) -> Place {
        let name = &self.entries[position].0;
        let pointer = match self.is_loose {
            true => format!("/{}/manifests", self.side),
            false => format!("/{}/files/{}", self.side, escape(name)),
        };
        Place { file: (!name.is_empty()).then(|| name.clone()), ..Place::pointer(pointer) }
    }
}
