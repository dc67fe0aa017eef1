//! Real tar and curl, on folders as people have them.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{shell, write};
use crate::harness::{Service, driftgate};
use crate::support::objects::*;
use crate::support::{each, project};

fn curl(service: &Service, folder: &Path, route: &str, form: &str) -> Value {
    serde_json::from_str(&shell(
        folder,
        &format!("curl -sS --noproxy '*' {form} {}{route}", service.url),
    ))
    .unwrap()
}

fn upload(service: &Service, folder: &Path) -> Value {
    shell(folder, "tar -czf running.tgz -C before . && tar -cf desired.tar -C after .");
    curl(
        service,
        folder,
        "/v1/plan",
        "-F running=@running.tgz -F desired=@desired.tar -F 'options=targetsFrom: \"*\"'",
    )
}

fn locally(folder: &Path) -> Value {
    let output = driftgate()
        .args(["plan", "before", "after", "--targets-from=*", "--output=json"])
        .current_dir(folder)
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A copy of what helm and kustomize rendered from `examples/shop`.
fn shop() -> TempDir {
    let folder = TempDir::new().unwrap();
    shell(folder.path(), &format!("cp -R '{}'/. .", project("examples/shop/rendered").display()));
    folder
}

#[test]
fn curl_and_the_command_line_give_the_same_plan_of_real_renders() {
    let (service, folder) = (Service::start(), shop());
    let plan = upload(&service, folder.path());
    assert_eq!(plan, locally(folder.path()));
    assert_eq!(each(&plan["targets"], "name"), ["eu-1", "eu-2", "us-1"]);
    assert_eq!(each(&plan["warnings"], "code"), ["DataLoss"]);
    let versions = curl(
        &service,
        folder.path(),
        "/v1/versions",
        "-F desired=@desired.tar -F 'options={\"targetsFrom\": \"*\"}'",
    );
    assert_eq!(versions["versions"], plan["versions"]);
    let single = curl(
        &service,
        folder.path(),
        "/v1/strategy",
        "-F running=@before/eu-1/web.yaml -F desired=@after/eu-1/web.yaml",
    );
    assert_eq!(single["strategy"], "PipelineSync");
}

#[test]
fn a_folder_as_people_have_it_gives_the_clean_plan() {
    let (service, folder) = (Service::start(), shop());
    let (root, clean) = (folder.path(), locally(folder.path()));
    let resave = |name: &str, change: &dyn Fn(String) -> Vec<u8>| {
        write(root, name, change(std::fs::read_to_string(root.join(name)).unwrap()))
    };
    resave("after/eu-1/web.yaml", &|text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    });
    resave("after/eu-2/web.yaml", &|text| {
        format!("\u{feff}---\n# Source: a\n---\n{text}---\n\n---").into()
    });
    resave("before/us-1/web.yaml", &|text| text.replace('\n', "\r\n").into());
    for (name, content) in [
        ("after/eu-1/._web.yaml", &b"\0\x05\x16\x07"[..]),
        ("after/.git/config.json", b"\xff"),
        ("after/README.md", b"# a"),
        ("before/README.md", b"# a"),
        ("after/us-1/empty.yaml", b""),
    ] {
        write(root, name, content);
    }
    shell(
        root,
        "mkdir after/.parts && mv after/us-1/web.yaml after/.parts/ && cp -R after/.parts before/ && ln -s ../.parts/web.yaml after/us-1/web.yaml",
    );
    assert_eq!(locally(root), clean);
    assert_eq!(upload(&service, root), clean);
}

#[test]
fn links_are_followed_inside_the_archive_and_nowhere_else() {
    let service = Service::start();
    for (links, outcome) in [
        ("ln -s ../.base after/a/base", "web:2"),
        ("ln -s .base after/.alias && ln -s ../.alias/web.yaml after/a/web.yaml", "web:2"),
        ("ln after/.base/web.yaml after/a/web.yaml", "web:2"),
        (
            "ln -s ../../before/a/web.yaml after/a/web.yaml",
            "the link a/web.yaml leaves the archive",
        ),
        (
            "ln -s \"$PWD/before/a/web.yaml\" after/a/web.yaml",
            "the link a/web.yaml leaves the archive",
        ),
        ("ln -s gone after/a/base", "the link a/base leads to nothing"),
        ("ln -s .. after/a/up", "leads in a circle"),
        ("ln -s b after/a/a && ln -s a after/a/b", "leads in a circle"),
    ] {
        let folder = TempDir::new().unwrap();
        write(folder.path(), "before/a/web.yaml", deployment("web:1").to_string());
        write(folder.path(), "after/.base/web.yaml", deployment("web:2").to_string());
        shell(folder.path(), &format!("mkdir after/a && {links}"));
        let answer = upload(&service, folder.path());
        let said = answer["detail"].as_str().or(answer["summary"].as_str()).unwrap();
        assert!(said.contains(outcome), "{links}: {said}");
    }
}

#[test]
fn a_bad_upload_is_an_error_and_never_a_plan_of_deletions() {
    let (service, folder) = (Service::with(&["--max-body-bytes=200000"]), shop());
    let root = folder.path();
    write(root, "bad/web.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n b: 1\n");
    write(root, "two/a.yaml", config_map("a", json!({})).to_string());
    write(root, "two/b.yaml", claim().to_string());
    std::fs::write(root.join("two.txz"), b"\xfd7zXZ\0\0\x04").unwrap();
    shell(
        root,
        "tar -cf two.tar -C two a.yaml b.yaml; tar -cf bad.tar -C bad .; head -c 1024 two.tar > cut.tar",
    );
    shell(
        root,
        "gzip -c two.tar > two.tgz; head -c 150 two.tgz > cut.tgz; head -c 9000000 /dev/zero | gzip > bomb.tgz",
    );
    for (form, code, said) in [
        ("-F desired=@bad.tar", "SyntaxError", "web.yaml (desired), document 1, line 5"),
        ("-F desired=@cut.tar", "BadArchive", "cut short"),
        ("-F desired=@cut.tgz", "BadGzip", "cut.tgz"),
        ("-F desired=@two.txz", "BadEncoding", "two.txz (desired): this is an xz archive"),
        ("-F desired=@two.txz -F 'options=targetsFrom: a'", "InvalidRequest", "an xz archive"),
        ("-F desired=@two/a.yaml -F 'options=targetsFrom: a'", "InvalidRequest", "a single file"),
        ("-F desired=@two.tar -F 'options=```'", "SyntaxError", "a Markdown fence"),
        ("-F desired=@bomb.tgz", "BodyTooLarge", "200000"),
        ("-F desired=two.tar", "InvalidObject", "/desired"),
        ("-F desierd=@two.tar", "UnknownField", "`desired`"),
        ("-F desired=@two.tar -F desired=@two.tar", "InvalidRequest", "twice"),
        ("-F desired=@two.tar -F 'options=failon: [delete]'", "UnknownField", "`failOn`"),
        ("", "InvalidRequest", "missing field `desired`"),
    ] {
        let answer = curl(&service, root, "/v1/plan", &format!("-F running=@two.tar {form}"));
        assert!(
            answer["code"] == code && answer["detail"].as_str().unwrap().contains(said),
            "{form}: {answer}"
        );
    }
}

#[test]
fn a_part_that_nobody_filled_in_is_absent() {
    let (service, folder) = (Service::start(), shop());
    let send = |route, form: &str| {
        curl(&service, folder.path(), route, &format!("-F desired=@after/eu-1/web.yaml {form}"))
    };
    // Swagger UI sends the first, and a browser's own form the second.
    for empty in ["=", "'=;filename=\"\"'"] {
        for route in ["/v1/strategy", "/v1/plan"] {
            let running = "-F running=@before/eu-1/web.yaml";
            let padded = send(route, &format!("{running} -F live{empty} -F options{empty}"));
            assert_eq!((&padded["changed"], &padded), (&json!(true), &send(route, running)));
            let refusal = send(route, &format!("-F running{empty}"));
            assert_eq!(refusal["errors"][0]["pointer"], "/running", "{refusal}");
        }
        let versions = send("/v1/versions", &format!("-F running{empty} -F live{empty}"));
        assert_eq!((versions["versions"].is_array(), &versions), (true, &send("/v1/versions", "")));
    }
    write(folder.path(), "empty.yaml", "");
    assert_eq!(send("/v1/plan", "-F running=@empty.yaml")["changed"], true);
}
