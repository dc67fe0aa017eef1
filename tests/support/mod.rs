//! What the test programs share.

#![allow(dead_code, reason = "each program uses only part of this")]

pub mod cases;
pub mod engine;
pub mod objects;
pub mod planted;

use std::path::{Path, PathBuf};

use serde_json::Value;
use ureq::http::HeaderMap;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    /// None unless it came over HTTP.
    pub headers: Option<HeaderMap>,
    pub text: String,
    pub json: Value,
}

impl Answer {
    pub fn new(status: u16, text: String) -> Self {
        let json = serde_json::from_str(&text).unwrap_or_default();
        Self { status, headers: None, text, json }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json
    }

    /// Asserts the status and the code, and gives the problem's detail.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> &str {
        assert_eq!(
            (self.status, self.json["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text
        );
        if self.headers.is_some() {
            assert_eq!(self.header("content-type"), "application/problem+json");
        }
        self.json["detail"].as_str().unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.as_ref().unwrap().get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// One field of each item of a list, as text.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|item| show(&item[field]))
        .collect()
}
