//! `driftgate plan`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::write;
use crate::harness::{driftgate, text};
use crate::support::each;
use crate::support::objects::*;

/// The exit code, the output and the complaints. `old` runs a Deployment and a claim.
fn plan(arguments: &[&str], input: &str, environment: &[(&str, &str)]) -> (i32, String, String) {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "old/web.yaml", deployment("web:1").to_string());
    write(folder.path(), "old/claim.yaml", claim().to_string());
    write(folder.path(), "old/README.md", "# Shop");
    write(folder.path(), "options.yaml", "prune: false\nignore: [{kind: Job}]");
    let dump = json!({"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": [scaled(deployment("web:1"), 4), claim()]});
    write(folder.path(), "live.yaml", dump.to_string());
    let mut command = driftgate();
    command
        .arg("plan")
        .args(arguments)
        .current_dir(folder.path())
        .envs(environment.iter().copied());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
}

#[test]
fn it_exits_0_or_1_by_fail_on() {
    let new = deployment("web:2").to_string();
    let (code, output, _) = plan(&["old", "-"], &new, &[("DRIFTGATE_RATE_LIMIT", "")]);
    assert!(
        code == 0
            && output.contains("+ spec.template.spec.containers[name=app].image: web:2")
            && !output.contains("README"),
        "{output}"
    );
    let (code, output, complaint) =
        plan(&["old", "-", "--fail-on=replace,delete", "--output=json"], &new, &[]);
    assert_eq!(
        (code, &serde_json::from_str::<Value>(&output).unwrap()["code"]),
        (1, &json!("PlanRejected"))
    );
    assert!(complaint.contains("uploads is deleted"), "{complaint}");
    let (code, output, _) =
        plan(&["old", "old", "--live=live.yaml", "--fail-on=drift", "--output=markdown"], "", &[]);
    assert!(code == 1 && output.contains("**drifted**"), "{output}");
}

#[test]
fn an_error_exits_2_and_prints_no_plan() {
    for (arguments, input, said) in [
        (&["old", "-"][..], "", "no desired ones"),
        (&["old", "-"], "a: b: c", "standard input (desired), document 1, line 1"),
        (&["old", "missing"], "", "cannot read missing"),
        (&["-", "-"], "", "only one input"),
        (&["old", "old", "--fail-on=deletes"], "", "delete"),
        (&["old", "old", "--ignore={path: [a]}"], "", "`paths`"),
    ] {
        let (code, output, complaint) = plan(arguments, input, &[]);
        assert!(
            code == 2 && output.is_empty() && complaint.contains(said),
            "{arguments:?}: {complaint}"
        );
    }
}

#[test]
fn flags_add_to_the_options_file() {
    let flags = [
        "old",
        "-",
        "-ojson",
        "--options=options.yaml",
        "--ignore={kind: Deployment}",
        "--target=eu=.",
        "--namespace=shop",
    ];
    let plan: Value =
        serde_json::from_str(&plan(&flags, &deployment("web:2").to_string(), &[]).1).unwrap();
    assert_eq!(each(&plan["targets"][0]["resources"], "action"), ["unchanged", "orphan"]);
    assert_eq!(
        (&plan["targets"][0]["name"], &plan["warnings"][0]["code"]),
        (&json!("eu"), &json!("UnusedIgnore"))
    );
}

#[test]
fn colour_is_only_where_it_is_wanted_and_never_from_a_manifest() {
    let new = deployment("web:\u{1b}[2J").to_string();
    let output = |environment| plan(&["old", "-"], &new, environment).1;
    assert!(
        !output(&[]).contains('\u{1b}')
            && !output(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\u{1b}')
    );
    let coloured = output(&[("CLICOLOR_FORCE", "1")]);
    assert!(coloured.contains("\u{1b}[32m+ ") && !coloured.contains("\u{1b}[2J"), "{coloured}");
    assert!(
        plan(&["--help"], "", &[]).1.contains("helm template shop ./chart | driftgate plan old/ -")
    );
}

/// The flags reach the request by name, which only a run can check.
#[test]
fn every_flag_is_a_field_that_the_request_knows() {
    let flags = "old old --live=old --paths=. --workloads=Deployment/web --namespace=shop --rules=pipecd \
        --allow-empty --mode=server-side --field-manager=ci --openapi=- --ignore-converged=false \
        --prune=false --ignore={kind:\tJob} --redact={paths:\t[a]} --fail-on=drift --max-comment-bytes=500";
    let flags: Vec<&str> = flags.split(' ').collect();
    let (code, _, complaint) = plan(&[&flags[..], &["--targets=eu"]].concat(), "{}", &[]);
    assert_eq!((code, complaint.as_str()), (0, ""));
    // These two get as far as being refused for what they hold.
    for (flag, said) in
        [("--targets-from=none", "[PathNotFound]"), ("--crds=old", "[InvalidSchema]")]
    {
        let (_, _, complaint) = plan(&["old", "old", flag], "", &[]);
        assert!(complaint.contains(said), "{flag}: {complaint}");
    }
}

#[test]
fn bash_completes_the_flags_of_a_plan() {
    let folder = TempDir::new().unwrap();
    write(
        folder.path(),
        "script",
        driftgate().args(["completions", "bash"]).output().unwrap().stdout,
    );
    let typed = "set +eu; source ./script; COMP_WORDS=(driftgate plan --comm); COMP_CWORD=2; _driftgate driftgate --comm plan";
    let offered = super::shell(folder.path(), &format!("{typed}; echo \"${{COMPREPLY[@]}}\""));
    assert_eq!(offered, "--comment --comment-key --commit-message\n");
}
