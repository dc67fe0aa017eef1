//! What `tests/cases` does not record: where errors are, the budgets, and encodings.

use super::{Repeats, decode, documents, documents_among};
use crate::data::value::{Value, json};
use crate::diagnostic::{Error, ErrorCode, Place};

fn values(text: &str) -> Vec<Value> {
    documents(text).unwrap().into_iter().map(|document| document.value).collect()
}

fn error(text: &str) -> Error {
    documents(text).unwrap_err().within(&Place::default())
}

#[test]
fn takes_what_kubectl_takes_and_strict_readers_do_not() {
    for (text, value) in [
        ("a: [sh, -]", json!({"a": ["sh", "-"]})),
        ("a: [\t1,\n\t2]", json!({"a": [1, 2]})),
        ("a: \"\\'\"#note", json!({"a": "'"})),
        ("a: &k b\n*k: 1", json!({"a": "b", "b": 1})),
        ("a: {a:, b: 1}", json!({"a": {"a:": null, "b": 1}})),
        ("a: [b: 1, c]", json!({"a": [{"b": 1}, "c"]})),
        ("a: !!str\n  1\nb: &x\nc: *x", json!({"a": "1", "b": null, "c": null})),
        ("a:\n|\n b\n", json!({"a": "b\n"})),
    ] {
        assert_eq!(values(text), [value], "{text}");
    }
}

#[test]
fn an_error_names_its_document_line_and_column_and_quotes_nothing() {
    for (text, place) in [
        ("---\na: 1\n---\nb: walnut: é", "document 2, line 4, column 10"),
        ("é: \"walnut\r\nb: 1", "document 1, line 1, column 4"),
        ("a: *walnut", "document 1, line 1, column 4"),
        ("{\"a\": 1}\n{\"a\": 2}\n{\"a\": walnut}", "document 3, line 3, column 7"),
        ("{\"a\": 1}\n{\"a\": walnut", "document 2, line 2, column 7"),
    ] {
        let detail = error(text).detail;
        assert!(detail.starts_with(place) && !detail.contains("walnut"), "{detail}");
    }
}

#[test]
fn depth_and_aliases_have_budgets() {
    let laughs: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let deep_by_alias: String = (1..200)
        .map(|n| format!("a{n}: &a{n} [*a{}] # {}\n", n - 1, "padding ".repeat(20)))
        .collect();
    for (text, limit) in [
        (format!("a0: &a0 x\n{laughs}"), "aliases"),
        (format!("a0: &a0 x\n{deep_by_alias}"), "nesting"),
        ("[".repeat(100_000), "nesting"),
        ("- ".repeat(100_000), "nesting"),
        ("? ".repeat(100_000), "nesting"),
        ("{\"a\":".repeat(100_000), "nesting"),
        (format!("[{}]", "1,".repeat(1_000_001)), "values"),
    ] {
        let error = error(&text);
        assert!(error.code == ErrorCode::LimitExceeded && error.detail.contains(limit), "{error}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "a: é\r\n---\r\n\r\n---\r\nb: |\r\n  x\r\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let marked = format!("\u{feff}{text}");
    for bytes in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
    ] {
        assert_eq!(values(&decode(&bytes).unwrap()), [json!({"a": "é"}), json!({"b": "x\n"})]);
    }
    assert_eq!(values("\u{feff}a: 1\n\u{feff}---\nb: 2").len(), 2);
    assert!(
        decode(b"a: 1\nb: caf\xe9")
            .unwrap_err()
            .within(&Place::default())
            .detail
            .starts_with("line 2, column 7")
    );
}

#[test]
fn a_repeated_document_has_its_own_place_and_counts_against_each_text() {
    let list = format!("\na: [{}]\n", "1,".repeat(600_000));
    let texts = [list.clone(), format!("b: 1\n---\n{list}"), format!("{list}---\n{list}")];
    let repeats = Repeats::among(texts.iter().map(String::as_str));
    let last = |text| documents_among(text, &repeats).map(|mut all| all.pop().unwrap());
    let (first, second) = (last(&texts[0]).unwrap(), last(&texts[1]).unwrap());
    assert!(first.value.as_object().unwrap().is_copy_of(second.value.as_object().unwrap()));
    assert_eq!([(first.number, first.line), (second.number, second.line)], [(1, 2), (2, 4)]);
    let too_many = last(&texts[2]).unwrap_err().within(&Place::default());
    assert_eq!(too_many.code, ErrorCode::LimitExceeded);
}
