//! Folders and archives that hold more than manifests, and output that ends up in a CI log.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{shell, write};
use crate::harness::{driftgate, text};
use crate::support::each;
use crate::support::objects::*;

struct Run {
    code: i32,
    output: String,
    complaint: String,
}

impl Run {
    #[track_caller]
    fn plan(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.complaint);
        serde_json::from_str(&self.output).unwrap()
    }
}

fn run(folder: &Path, arguments: &[&str]) -> Run {
    let done = driftgate().arg("plan").args(arguments).current_dir(folder).output().unwrap();
    Run {
        code: done.status.code().unwrap(),
        output: text(&done.stdout),
        complaint: text(&done.stderr),
    }
}

/// `old` and `new`, each with the same ConfigMap.
fn sides() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["old/a.yaml", "new/a.yaml"] {
        write(folder.path(), name, config_map("a", json!({})).to_string());
    }
    folder
}

#[test]
fn a_skipped_file_is_not_read_into_memory() {
    let folder = sides();
    // These are sparse, and larger than the memory that the program is allowed below.
    for name in ["new/dump.sql", "new/.cache/large.yaml"] {
        write(folder.path(), name, "");
        let file = std::fs::File::options().write(true).open(folder.path().join(name));
        file.unwrap().set_len(600 << 20).unwrap();
    }
    let program = env!("CARGO_BIN_EXE_driftgate");
    let plan = shell(folder.path(), &format!("ulimit -d 400000; '{program}' plan old new -o=json"));
    let plan: Value = serde_json::from_str(&plan).unwrap();
    assert_eq!(each(&plan["warnings"], "code"), ["UnclaimedChange"; 2]);
}

#[test]
fn large_skipped_files_are_still_compared() {
    let folder = sides();
    let content = |last: u8| [vec![b'x'; 17 << 20], vec![last]].concat();
    for (name, last) in [("old/same", 0), ("new/same", 0), ("old/other", 0), ("new/other", 1)] {
        write(folder.path(), name, content(last));
    }
    let plan = run(folder.path(), &["old", "new", "-o=json"]).plan();
    assert_eq!(
        each(&plan["warnings"], "message"),
        ["other changed, but it is skipped or in no target."]
    );
}

/// Comparing the file once for each link would take hours.
#[test]
fn the_file_behind_many_links_is_compared_once() {
    let folder = sides();
    for side in ["old", "new"] {
        write(folder.path(), &format!("{side}/notes.txt"), "line\r\n".repeat(170_000) + side);
        for number in 0..20_000 {
            symlink("notes.txt", folder.path().join(format!("{side}/{number}.txt"))).unwrap();
        }
    }
    shell(folder.path(), "tar -czf old.tgz -C old . && tar -czf new.tgz -C new .");
    for sides in [["old.tgz", "new.tgz"], ["old", "new"]] {
        let plan = run(folder.path(), &[sides[0], sides[1], "-o=json"]).plan();
        assert_eq!(plan["warnings"].as_array().unwrap().len(), 20_001);
    }
}

/// macOS refuses such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;

    let folder = sides();
    let names: [&[u8]; 3] = [b"caf\xe9.yaml", b"caf\xe8.yaml", "caf\u{fffd}E9.yaml".as_bytes()];
    for (number, name) in names.into_iter().enumerate() {
        let path = folder.path().join("new").join(std::ffi::OsStr::from_bytes(name));
        std::fs::write(path, config_map(&format!("c{number}"), json!({})).to_string()).unwrap();
    }
    shell(folder.path(), "tar -cf new.tar -C new .");
    for desired in ["new", "new.tar"] {
        assert_eq!(run(folder.path(), &["old", desired, "-o=json"]).plan()["counts"]["create"], 3);
    }
}

#[test]
fn a_name_with_a_backslash_does_not_replace_another() {
    let folder = sides();
    write(folder.path(), "new/b/c.yaml", config_map("b", json!({})).to_string());
    write(folder.path(), "new/b\\c.yaml", config_map("c", json!({})).to_string());
    shell(folder.path(), "tar -cf new.tar -C new .");
    for desired in ["new", "new.tar"] {
        let Run { code, complaint, .. } = run(folder.path(), &["old", desired]);
        assert!(code == 2 && complaint.contains("both \"b/c.yaml\""), "{complaint}");
    }
}

#[test]
fn a_dangling_link_is_named_and_stops_the_plan_only_if_it_may_hide_manifests() {
    let folder = sides();
    for name in ["old/README.md", "new/README.md"] {
        symlink("../missing.md", folder.path().join(name)).unwrap();
    }
    let plan = run(folder.path(), &["old", "new", "-o=json"]).plan();
    assert!(
        plan["warnings"][0]["message"].as_str().unwrap().starts_with("README.md cannot be read")
    );
    for (name, leads_to) in
        [("web.yaml", "missing"), ("base", "missing"), ("eu.example.com", "missing"), ("loop", ".")]
    {
        let link = folder.path().join("new").join(name);
        symlink(leads_to, &link).unwrap();
        let Run { code, complaint, .. } = run(folder.path(), &["old", "new"]);
        assert!(code == 2 && complaint.contains(name), "{complaint}");
        std::fs::remove_file(link).unwrap();
    }
}

#[test]
fn no_output_holds_a_command_for_a_ci_runner() {
    let folder = TempDir::new().unwrap();
    let commands = "::error::a\n \t::add-mask::b\n\u{a0}::stop-commands::c\n##[error]d ##vso[task.complete]e ##teamcity[f]";
    let lines: Vec<&str> = commands.split('\n').collect();
    for (side, middle) in [("old", "1"), ("new", "2")] {
        let script = [&lines[..2], &[middle], &lines[2..]].concat().join("\n");
        let mut object = config_map("##[group]a", json!({"script": script, "::debug::": middle}));
        object["metadata"]["labels"] = json!({"##[a]": middle});
        for target in ["::notice::a", ":"] {
            write(folder.path(), &format!("{side}/{target}/a.yaml"), object.to_string());
        }
        write(folder.path(), &format!("{side}/##[warning]notes"), middle);
    }
    write(folder.path(), "broken/##[error].yaml", "a: [");
    let plan = |output| {
        run(folder.path(), &["old", "new", "--targets-from=*", "--fail-on=change", output])
    };
    let runs = [
        plan("-o=text"),
        plan("-o=markdown"),
        plan("-o=json"),
        plan("-o=html"),
        run(folder.path(), &["old", "broken"]),
    ];
    for Run { output, complaint, .. } in &runs {
        assert!(complaint.contains("##\\["), "{complaint}");
        for line in output.lines().chain(complaint.lines()) {
            let is_command = line.trim_start().starts_with("::")
                || ["##[", "##vso[", "##teamcity["].iter().any(|opening| line.contains(opening));
            assert!(!is_command, "{line}");
        }
    }
    assert!(
        runs[0].output.contains("\\::add-mask::b") && runs[1].output.contains("\\::add-mask::b")
    );
    let json: Value = serde_json::from_str(&runs[2].output).unwrap();
    assert_eq!(json["plan"]["targets"][0]["resources"][0]["resource"]["name"], "##[group]a");
}
