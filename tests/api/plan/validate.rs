//! `driftgate validate`, and the same over HTTP.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{shell, write};
use crate::harness::{Service, driftgate, text};
use crate::support::each;
use crate::support::objects::*;
use crate::support::planted::is_leaked_in;

const FAULTY: &str =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  password: hazelnuts-1\n";

fn manifests() -> TempDir {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "good/web.yaml", deployment("web:1").to_string());
    write(folder.path(), "good/README.md", "# Shop");
    write(folder.path(), "fleet/eu/db.yaml", FAULTY);
    write(folder.path(), "fleet/us/db.yaml", secret("a").to_string());
    write(folder.path(), "claim.txt", claim().to_string());
    folder
}

struct Outcome {
    code: i32,
    output: String,
    complaint: String,
}

/// Runs the program in the folder `good`.
fn run(arguments: &str, input: &str) -> Outcome {
    let folder = manifests();
    let mut command = driftgate();
    command.args(arguments.split(' ')).current_dir(folder.path().join("good"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let ended = child.wait_with_output().unwrap();
    let (output, complaint) = (text(&ended.stdout), text(&ended.stderr));
    assert!(!is_leaked_in(&output) && !is_leaked_in(&complaint), "{output}{complaint}");
    Outcome { code: ended.status.code().unwrap(), output, complaint }
}

#[test]
fn it_exits_0_for_what_is_valid() {
    let Outcome { code, output, .. } = run("validate . ../claim.txt -", &secret("a").to_string());
    assert_eq!((code, &*output), (0, "3 objects: 0 refused, 3 accepted, 0 unchecked.\n"));
}

#[test]
fn it_exits_1_with_a_path_and_line_that_lead_to_the_fault() {
    for (arguments, start) in [
        ("validate ../fleet/eu", "../fleet/eu/db.yaml:5: error: Secret db at data.password: "),
        ("validate ../fleet/eu/db.yaml", "../fleet/eu/db.yaml:5: error: "),
        ("validate . ./../fleet/eu/", "../fleet/eu/db.yaml:5: error: "),
        ("validate ../fleet --targets-from=*", "../fleet/eu/db.yaml:5: error: Secret db on eu at"),
        ("validate -", "standard input:5: error: "),
    ] {
        let Outcome { code, output, complaint } = run(arguments, FAULTY);
        assert!(code == 1 && output.starts_with(start), "{arguments}: {output}{complaint}");
    }
}

#[test]
fn an_error_exits_2_and_prints_no_verdict() {
    for (arguments, said) in [
        ("validate", "<PATH>"),
        ("validate missing", "cannot read missing"),
        ("validate -", "line 1"),
        ("validate - -", "only one input"),
        ("validate ../fleet", "use --targets-from"),
        ("validate . --kubernetes-version=new", "such as \"1.31\""),
    ] {
        let Outcome { code, output, complaint } = run(arguments, "a: b: c");
        assert!(code == 2 && output.is_empty() && complaint.contains(said), "{complaint}");
    }
}

#[test]
fn every_flag_is_a_field_that_the_request_knows() {
    let flags = "validate . --paths=. --targets=eu -n=shop --kubernetes-version=1.99 --deployer=helm \
        --mode=server-side --openapi=- --redact={paths:\t[a]} -ojson";
    let answer: Value = serde_json::from_str(&run(flags, "{}").output).unwrap();
    assert_eq!(each(&answer["warnings"], "code"), ["UnknownKubernetes", "UnusedRedact"]);
    assert!(run("validate . --crds=.", "").complaint.contains("[InvalidSchema]"));
}

#[test]
fn a_plan_in_the_terminal_leads_with_its_refusals() {
    let Outcome { code, output, .. } = run("plan . ../fleet/eu --kubernetes-version=1.30", "");
    let lines: Vec<&str> = output.lines().collect();
    assert!(code == 0 && lines[0].starts_with("Driftgate: 1 object would be refused"), "{output}");
    assert!(lines[4].starts_with("  * Secret db at data.password (db.yaml:5): "), "{output}");
    assert_eq!(run("plan . ../fleet/eu --fail-on=refusal,dangling", "").code, 1);
}

#[test]
fn an_upload_gives_what_the_command_line_does_and_is_counted() {
    let (service, folder) = (Service::start(), manifests());
    let curl = |form: &str| {
        let script = format!(
            "tar -czf fleet.tgz -C fleet . && curl -sS --noproxy '*' {form} {}/v1/validate",
            service.url
        );
        serde_json::from_str::<Value>(&shell(folder.path(), &script)).unwrap()
    };
    let answer = curl("-F desired=@fleet.tgz -F 'options=targetsFrom: \"*\"'");
    assert_eq!(each(&answer["refusals"], "file"), ["eu/db.yaml"]);
    let mut command = driftgate();
    command
        .args(["validate", ".", "--targets-from=*", "-ojson"])
        .current_dir(folder.path().join("fleet"));
    assert_eq!(answer, serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap());
    assert_eq!(curl("-F desired=@fleet.tgz -F running=@fleet.tgz")["code"], "UnknownField");

    let gated = service.post("/v1/merge", json!({"local": FAULTY, "failOnRefusal": true}));
    gated.refused(409, "Refused");
    service.post("/v1/plan", change(json!([]), FAULTY.into(), json!({}))).ok();
    assert!(service.get("/metrics").text.contains("driftgate_refused_objects_total 3"));
    assert!(![answer.to_string(), gated.text, service.log()].iter().any(|it| is_leaked_in(it)));
}

#[test]
fn an_empty_context_is_pointed_out() {
    let Outcome { code, complaint, .. } = run("validate . --context -", "");
    assert_eq!(code, 0, "{complaint}");
    assert!(complaint.contains("--context has no object"), "{complaint}");
}
