//! The command line with a service. `scripts/check_snapshots.py` has what needs a real cluster.

use std::process::Output;

use serde_json::{Value, json};

use super::live;
use crate::harness::postgres::free_port;
use crate::harness::tokens::{guarded, token};
use crate::harness::{Service, driftgate, text};
use crate::support::objects::*;
use crate::support::project;

fn run(arguments: &[&str], variables: &[(&str, &str)]) -> Output {
    driftgate()
        .current_dir(project("examples/shop/rendered"))
        .args(arguments)
        .envs(variables.iter().copied())
        .output()
        .unwrap()
}

#[test]
fn the_service_gives_what_the_command_line_does_by_itself() {
    let service = Service::start();
    let plan =
        ["plan", "before", "after", "--targets-from", "*", "--fail-on", "delete", "--output"];
    let validate =
        ["validate", "after", "--targets-from", "*", "--kubernetes-version", "1.20", "--output"];
    let commands =
        [(&plan[..], &["text", "markdown", "html", "json"][..]), (&validate, &["text", "json"])];
    for (command, output) in
        commands.iter().flat_map(|(command, outputs)| outputs.iter().map(move |it| (command, it)))
    {
        let here = run(&[command, &[*output][..]].concat(), &[]);
        let there = run(&[command, &[*output, "--server", &service.url][..]].concat(), &[]);
        assert!(
            here.status.code() < Some(2) && here.status == there.status,
            "{}",
            text(&there.stderr)
        );
        let as_json = |output: &Output| serde_json::from_slice::<Value>(&output.stdout).unwrap();
        match (command[0], *output) {
            (_, "json") => assert_eq!(as_json(&here), as_json(&there)),
            ("validate", _) => {
                assert_eq!(text(&here.stdout).lines().last(), text(&there.stdout).lines().last())
            }
            _ => assert_eq!(text(&here.stdout), text(&there.stdout)),
        }
    }
}

#[test]
fn a_drift_gate_needs_only_a_token() {
    let token = token("ci", "shop", "decide,live,push");
    let (service, _file) = guarded("sqlite::memory:", &[&token], &[]);
    let folder = tempfile::tempdir().unwrap();
    let [manifest, snapshot] =
        ["web.yaml", "live.json"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let envelope = json!({"objects": [live(config_map("a", json!({"k": "edited"})))], "takenAt": super::in_seconds(-5)}).to_string();
    std::fs::write(&manifest, config_map("a", json!({"k": "v"})).to_string()).unwrap();
    std::fs::write(&snapshot, &envelope).unwrap();
    service
        .send(
            "PUT",
            "/v1/clusters/eu/snapshot",
            &[("Authorization", &token.0)],
            envelope.as_bytes(),
        )
        .ok();

    let secret = format!("{}\n", token.0.trim_start_matches("Bearer "));
    let gate = |flags: &[&str], token: &str| {
        let output = run(
            &[&["plan", &manifest, &manifest, "--fail-on", "drift"], flags].concat(),
            &[("DRIFTGATE_TOKEN", token)],
        );
        (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
    };
    let url = format!("{}/", service.url);
    let stored = ["--server", &url, "--live-stored"];
    for (flags, token, code, said) in [
        ([&stored[..], &["--cluster", "eu"]].concat(), &*secret, 1, "seconds ago"),
        (
            [&stored[..], &["--cluster", "eu"]].concat(),
            &*secret,
            1,
            "--fail-on drift: in default: ConfigMap default/a has drifted",
        ),
        (vec!["--live-cluster", "--context", "prod"], "", 2, "with --cluster"),
        (vec!["--live", &snapshot], "", 1, "taken at 20"),
        (
            [&stored[..], &["--cluster", "eu", "--max-age-seconds", "1"]].concat(),
            &secret,
            2,
            "[SnapshotTooOld]",
        ),
        (stored.to_vec(), &secret, 2, "name the cluster"),
        (stored.to_vec(), "", 2, "DRIFTGATE_TOKEN"),
        (vec!["--live-stored"], "", 2, "--server"),
    ] {
        let (exit, output) = gate(&flags, token);
        assert!(exit == code && output.contains(said), "{flags:?}: {exit}: {output}");
    }
}

#[test]
fn no_error_about_a_kubeconfig_quotes_its_credentials() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config");
    let port = free_port();
    let config = |user: Value| {
        json!({
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": format!("http://127.0.0.1:{port}")}}],
            "users": [{"name": "a", "user": user}],
        })
        .to_string()
    };
    let plugin = |script: &str| json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", script], "interactiveMode": "Never"}});
    for (content, flags, said) in [
        ("users: [{name: a, user: {token: hunter2".into(), &[][..], "malformed"),
        (config(json!({"token": "hunter2"})), &[], "cannot reach the cluster"),
        (config(json!({"token": "hunter2"})), &["--context", "b"], "no context named"),
        (config(plugin("echo hunter2; echo sign in first >&2; exit 1")), &[], "sign in first"),
        (config(plugin("echo '\"hunter2\"'")), &[], "no ExecCredential"),
    ] {
        std::fs::write(&path, content).unwrap();
        let output =
            run(&[&["snapshot"], flags].concat(), &[("KUBECONFIG", path.to_str().unwrap())]);
        let error = text(&output.stderr);
        assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "{error}");
        assert!(error.contains(said) && !error.contains("hunter2"), "{error}");
    }
}
