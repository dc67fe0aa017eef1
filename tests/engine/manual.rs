//! The manual's tables of codes, and the rules of its code map, say what the code does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use driftgate::unstable::{Code, ErrorCode, ReasonCode, RefusalCode, Strategy, WarningCode};
use strum::IntoEnumIterator;

use crate::support::project;

fn page(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

/// `columns` gives the cells between a code and its meaning.
fn table<C: Code>(
    heading: &str,
    codes: impl Iterator<Item = C>,
    columns: impl Fn(C) -> String,
) -> String {
    let rule = "|---".repeat(heading.matches('|').count() - 1);
    let mut table = format!("{heading}\n{rule}|\n");
    for code in codes {
        assert!(code.meaning().ends_with('.'), "{} needs a doc comment", code.name());
        table += &format!("| `{}` |{} {} |\n", code.name(), columns(code), code.meaning());
    }
    table
}

#[test]
fn the_tables_of_codes_are_those_of_the_enums() {
    let mut errors: Vec<ErrorCode> = ErrorCode::iter().collect();
    errors.sort_by_key(|code| (code.http_status(), code.name()));
    let tables = [
        table("| error | status | meaning |", errors.into_iter(), |code| {
            format!(" {} |", code.http_status())
        }),
        table("| warning | meaning |", WarningCode::iter(), |_| String::new()),
        table("| refusal | meaning |", RefusalCode::iter(), |_| String::new()),
        table("| reason | strategy | meaning |", ReasonCode::iter(), |code| {
            format!(" {} |", Strategy::called_for_by(code).name())
        }),
    ];
    let page = page("docs/codes.md") + "\n";
    let stale: Vec<_> =
        tables.into_iter().filter(|table| !page.contains(&format!("\n{table}\n"))).collect();
    assert!(stale.is_empty(), "docs/codes.md should have:\n\n{}", stale.join("\n"));
}

/// The modules in the first column of the tables in this part of the code map, in their order.
fn modules_in(part: &str) -> Vec<&str> {
    let first_cells = part.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    first_cells
        .filter_map(|cell| cell.strip_suffix('/').or(cell.strip_suffix(".rs")))
        .filter(|name| *name != "src")
        .collect()
}

fn sources_of(module: &str) -> Vec<PathBuf> {
    let folder = project("src").join(module);
    if !folder.is_dir() {
        return vec![folder.with_extension("rs")];
    }
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    entries.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The file without its comments and its tests.
fn code_in(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_module_uses_only_those_above_it_in_the_code_map() {
    let map = page("docs/code-map.md");
    let layers = modules_in(map.split_once("\n## How to add").unwrap().0);
    let library = page("src/lib.rs");
    let declared = library.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    assert_eq!(BTreeSet::from_iter(layers.iter().copied()), declared.collect());
    for (position, module) in layers.iter().enumerate() {
        for file in sources_of(module) {
            for path in code_in(&file).split("crate::").skip(1) {
                assert!(
                    !path.starts_with('{'),
                    "{}: give each module a `use` of its own",
                    file.display()
                );
                let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                assert!(
                    layers[..=position].contains(&used),
                    "{} uses crate::{used}",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn the_engines_have_no_async_clock_or_io() {
    let map = page("docs/code-map.md");
    let engines = modules_in(map.split_once("\n## The rim").unwrap().0);
    assert!(engines.len() > 10);
    for file in engines.into_iter().flat_map(sources_of) {
        let code = code_in(&file);
        for word in ["async ", "tokio", "axum", "sqlx", "std::fs", "std::env", "std::net", "::now("]
        {
            assert!(!code.contains(word), "{} has {word}", file.display());
        }
    }
}

#[test]
fn no_engine_has_a_static_that_a_stopped_request_could_break() {
    let map = page("docs/code-map.md");
    for file in
        modules_in(map.split_once("\n## The rim").unwrap().0).into_iter().flat_map(sources_of)
    {
        assert!(!code_in(&file).contains("LazyLock"), "{}: use budget::Table", file.display());
    }
}

/// The compiler stops a value from reaching an answer by accident. These are the ways round it, so
/// a new use of one has to be listed here, where a reviewer sees it.
#[test]
fn the_ways_round_redaction_are_used_only_where_they_are_meant_to_be() {
    let ways: [(&str, &[&str]); 7] = [
        ("Redaction::new(", &["filters/first_format.rs", "filters/hide.rs", "redaction/"]),
        ("each_place(", &["diff/mod.rs", "fleet/dump.rs", "fleet/live.rs", "fleet/subject.rs"]),
        ("Screen::hiding(", &["history/snapshot.rs"]),
        (".screen_excerpt(", &["filters/hide.rs", "history/snapshot.rs"]),
        ("Unredacted(", &["merge/whole.rs", "redaction/"]),
        (".exact_steps(", &["diff/mod.rs", "history/snapshot.rs", "plan/drift.rs"]),
        // To parse, hash, store or compare, and to write a value that is already `Shown`.
        (
            ".as_json()",
            &[
                "apiserver/kinds/autoscaling.rs",
                "apiserver/kinds/config.rs",
                "apiserver/ownership/",
                "cluster/capture.rs",
                "data/",
                "fleet/content.rs",
                "hash/",
                "history/",
                "kube/",
                "merge/annotation.rs",
                "merge/client_side/lists.rs",
                "redaction/",
                "report/lines.rs",
                "snapshot/record.rs",
                "strategy/reason.rs",
                "validate/kinds/devices/claim.rs",
            ],
        ),
    ];
    for file in sources_of(".") {
        let code = code_in(&file);
        let name = file.strip_prefix(project("src")).unwrap().to_string_lossy();
        for (way, allowed) in ways {
            let is_allowed = allowed.iter().any(|prefix| name.starts_with(prefix));
            assert!(is_allowed || !code.contains(way), "{name} uses {way}");
        }
    }
}

/// The program links to the C library of the image that builds it.
#[test]
fn the_image_is_built_and_run_on_debian_13() {
    let dockerfile = page("Dockerfile");
    let stages = Vec::from_iter(dockerfile.lines().filter(|line| line.starts_with("FROM")));
    assert!(
        matches!(stages[..], [build, run] if build.contains("trixie") && run.contains("debian13"))
    );
}
