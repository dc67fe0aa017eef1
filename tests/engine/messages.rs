//! A refusal names its cause and its place, and quotes no value.

use driftgate::unstable;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::engine::post;
use crate::support::objects::*;
use crate::support::{Answer, project};

const YAML: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  k: walnut\n";
const JSON: &str = r#"{
  "apiVersion": "v1",
  "kind": "Secret",
  "metadata": {"name": "a", "annotations": {"url": "http://walnut/*"}}
}
"#;
const FENCE: &str = "a Markdown fence";
const NO_BREAK: &str = "a no-break space (U+00A0)";
const COMMENT: &str = "a `//` or `/* */` comment";

/// With a no-break space for each `·`.
fn pasted(text: &str) -> String {
    text.replace('·', "\u{a0}")
}

fn plan_file(text: &str) -> Answer {
    let sides = json!({"running": {"files": {}}, "desired": {"files": {"a.yaml": pasted(text)}}});
    post("/v1/plan", sides)
}

fn plan_with(options: Value) -> Answer {
    post("/v1/plan", change(claim(), claim(), options))
}

#[track_caller]
fn assert_told(answer: &Answer, status: u16, code: &str, said: &str) {
    assert!(answer.refused(status, code).contains(said), "{said}: {}", answer.text);
    assert!(!answer.text.contains("walnut"), "{}", answer.text);
}

#[test]
fn a_stray_on_the_line_that_fails_is_the_cause() {
    for (text, line, column, cause) in [
        (format!("```yaml\n{YAML}```\n"), 1, 1, FENCE),
        (format!("Here it is:\r\n\r\n  ```\r\n{YAML}"), 3, 3, FENCE),
        (format!("{YAML}---\n{YAML}```"), 14, 1, FENCE),
        (format!("{JSON}```"), 6, 1, FENCE),
        (YAML.replace("kind: ", "kind:·"), 2, 6, NO_BREAK),
        (YAML.replace("metadata:", "metadata:·"), 3, 10, NO_BREAK),
        (format!("{YAML}list:\n- a\n-·b\n"), 9, 2, NO_BREAK),
        (YAML.replace("kind: ", "kind:\u{3000}"), 2, 6, "a look-alike space (U+3000)"),
        (format!("·{JSON}"), 1, 1, NO_BREAK),
        (JSON.replace("\"v1\",", "\"v1\", // walnut"), 2, 23, COMMENT),
        (JSON.replace("\"v1\",", "\"v1\", /*walnut*/"), 2, 23, COMMENT),
        (format!("{JSON}// walnut"), 6, 1, COMMENT),
        (YAML.replace("walnut", "'walnut' // note"), 6, 15, COMMENT),
    ] {
        let said = format!("line {line}, column {column}: this line has {cause}");
        assert_told(&plan_file(&text), 422, "SyntaxError", &said);
    }
}

#[test]
fn a_stray_elsewhere_in_the_document_is_mentioned() {
    for (text, code, line, column, cause) in [
        (format!("~~~yaml\n{YAML}~~~\n"), "SyntaxError", 1, 1, FENCE),
        (format!("//walnut\n{JSON}"), "SyntaxError", 1, 1, COMMENT),
        (JSON.replace("{\n", "{ // walnut\n"), "SyntaxError", 1, 3, COMMENT),
        (YAML.replace(' ', "·"), "SyntaxError", 1, 12, NO_BREAK),
        (YAML.replace("  ", "··"), "InvalidObject", 4, 1, NO_BREAK),
        (YAML.replace("kind:", "kind·:"), "InvalidObject", 2, 5, NO_BREAK),
        (JSON.replace("  ", "··"), "InvalidObject", 2, 1, NO_BREAK),
        (format!("\u{200b}{YAML}"), "InvalidObject", 1, 1, "an invisible character (U+200B)"),
    ] {
        let said = format!(". Line {line}, column {column} has {cause}");
        for answer in [plan_file(&text), post("/v1/merge", json!({"local": pasted(&text)}))] {
            assert_told(&answer, 422, code, &said);
            assert!(answer.json["errors"][0]["message"].as_str().unwrap().contains(&said));
        }
    }
}

#[test]
fn what_may_stand_in_a_string_is_neither_refused_nor_blamed() {
    for fields in [
        "  readme: |\n    ```\n    // a\n\n    ··a:·b\n",
        "  script: &a >- # note\n    /* a */\n",
        "  price: Prix·:·10 # a:·b\n",
        "  quoted: \"a \\\" ·\n    ``` // b\"\n",
        "  path: /*\n  url: //example.com/a\n",
    ] {
        plan_file(&format!("{YAML}{fields}")).ok();
        let answer = plan_file(&format!("{YAML}{fields}oops\n"));
        assert!(answer.refused(422, "SyntaxError").ends_with("`key: value`"), "{}", answer.text);
    }
    let in_another_document = plan_file(&format!("{YAML}··k: v\n---\nkind: A\n"));
    assert!(in_another_document.refused(422, "InvalidObject").ends_with("has no apiVersion"));
    let template = plan_file(&format!("{{{{- /* note */ -}}}}\n{YAML}"));
    assert!(!template.refused(422, "NotRendered").contains(COMMENT), "{}", template.text);
}

#[test]
fn a_stray_in_the_request_itself_is_named() {
    for (body, status, code, cause) in [
        ("```yaml\nresources: []\n```", 400, "SyntaxError", FENCE),
        ("{\"resources\": [], // walnut\n\"a\": 1}", 400, "SyntaxError", COMMENT),
        ("{\"requireFields\": true // walnut\n}", 422, "InvalidRequest", COMMENT),
        ("{/* a */ \"resources\": []}", 422, "UnknownField", COMMENT),
        ("resources:·[]", 400, "UnreadableBody", NO_BREAK),
        ("resources·: []", 422, "UnknownField", NO_BREAK),
        ("watchFields:\n  -·walnut", 422, "InvalidRequest", NO_BREAK),
        ("{\"requireFields\":·true}", 422, "InvalidRequest", NO_BREAK),
    ] {
        assert_told(&post("/v1/hash", pasted(body)), status, code, cause);
    }
}

#[test]
fn an_archive_is_named_by_its_format() {
    let tar = [&b"a.yaml"[..], &[0; 251], b"ustar", &[0; 250]].concat();
    for (bytes, code, format) in [
        (&b"\xfd7zXZ\0\0\x04"[..], "BadEncoding", "an xz"),
        (b"\x28\xb5\x2f\xfd\x04\x58", "BadEncoding", "a zstd"),
        (b"BZh91AY&SY\xc1", "BadEncoding", "a bzip2"),
        (b"PK\x03\x04\x14\0", "SyntaxError", "a zip"),
        (&tar, "SyntaxError", "a tar"),
    ] {
        let answer = unstable::post("/v1/plan", bytes).into();
        assert_told(&answer, 400, code, &format!("this is {format} archive, not YAML or JSON"));
    }
}

#[test]
fn a_value_of_the_wrong_type_is_told_with_what_to_do() {
    for (field, value, expected) in [
        ("maxCommentBytes", json!("5000"), "a whole number, not a string; write it without quotes"),
        ("maxCommentBytes", json!("walnut"), "a whole number, not a string"),
        ("maxCommentBytes", json!(-1), "a whole number that is not negative"),
        ("maxCommentBytes", json!(1.5), "a whole number, not a fraction"),
        ("maxCommentBytes", json!(1e30), "a whole number, and this one is too large"),
        ("prune", json!("false"), "true or false, not a string; write it without quotes"),
        ("prune", json!(null), "true or false, not null; give it a value"),
        ("namespace", json!(2024), "a string, not a number; put it in quotes"),
        ("failOn", json!("delete"), "a list, not a string; put even a single item in [ ]"),
        ("live", json!("walnut"), "a mapping, not a string"),
        ("mode", json!({"three-way": 1}), "the name of one choice, not a mapping"),
    ] {
        let answer = plan_with(json!({field: value}));
        assert_eq!(answer.refused(422, "InvalidRequest"), format!("/{field}: expected {expected}"));
    }
    let refs = json!({"spec": {"templateResourceRefs": [{"optional": "walnut"}]}});
    let profile = object("config.projectsveltos.io/v1beta1", "ClusterProfile", "a", refs);
    let answer = post("/v1/hash", json!({"resources": claim(), "profile": profile}));
    assert_told(&answer, 422, "InvalidRequest", "/0: expected true or false, not a string");
}

#[test]
fn no_field_is_refused_in_the_words_of_rust() {
    let document = std::fs::read(project("openapi/driftgate.json")).unwrap();
    let document: Value = serde_json::from_slice(&document).unwrap();
    let rust = regex_lite::Regex::new(
        r"\b([iuf](size|\d+)|struct|sequence|unit|enum|variant|map|borrowed|walnut)\b",
    )
    .unwrap();
    let values = [json!("walnut"), json!(-1), json!(true), json!([[1]]), json!([1]), json!({})];
    for (route, schema) in
        [("/v1/plan", "PlanRequest"), ("/v1/merge", "MergeRequest"), ("/v1/hash", "HashRequest")]
    {
        let fields = document["components"]["schemas"][schema]["properties"].as_object().unwrap();
        for field in fields.keys() {
            for value in &values {
                let answer = post(route, json!({field: value}));
                assert!(answer.status == 422 && !rust.is_match(&answer.text), "{}", answer.text);
            }
        }
    }
}

#[test]
fn targets_from_says_that_it_needs_folders() {
    let loose = plan_with(json!({"targetsFrom": "*"}));
    let said = "/desired/manifests: `targetsFrom` makes a target of each folder, but `manifests`";
    assert_told(&loose, 422, "InvalidRequest", said);
    for (file, pattern, said) in [
        ("a.yaml", "*", "No desired file is in a subfolder"),
        ("eu/a.yaml", "eu/*.yaml", "matches folders, not files"),
    ] {
        let side = json!({"files": {file: YAML}});
        let request = json!({"running": side, "desired": side, "targetsFrom": pattern});
        assert_told(&post("/v1/plan", request), 422, "PathNotFound", said);
    }
}

proptest! {
    #[test]
    fn a_stray_is_only_reported_where_there_is_one(
        text in r#"([-:#|>"'\\\[\]{},aé ·\n\r]|: |//|/\*|```|\n---\n){0,24}"#
    ) {
        let answer = plan_file(&text);
        prop_assert!(text.contains('·') || !answer.text.contains(NO_BREAK));
        prop_assert!(text.contains("```") || !answer.text.contains(FENCE));
        prop_assert!(text.contains('/') || !answer.text.contains(COMMENT));
    }
}
