//! The page as text. `scripts/check_page.py` has it in a browser.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::engine::page;
use crate::support::objects::*;

fn between<'a>(text: &'a str, opening: &str, closing: &str) -> &'a str {
    text.split_once(opening).unwrap().1.split_once(closing).unwrap().0
}

#[test]
fn its_policy_admits_its_own_style_and_script_by_their_hashes() {
    let html = page(change(claim(), claim(), json!({}))).text;
    let policy = between(&html, "Content-Security-Policy\" content=\"", "\"").replace("&#39;", "'");
    assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{policy}");
    for tag in ["style", "script"] {
        let hash = Sha256::digest(between(&html, &format!("<{tag}>"), &format!("</{tag}>")));
        let source = format!("{tag}-src 'sha256-{}';", STANDARD.encode(hash));
        assert!(policy.contains(&source), "{policy}");
    }
}

#[test]
fn it_has_what_a_comment_would_cut_and_what_is_unchanged() {
    let file = |word| (0..9_000).map(|n| format!("{word} {n}\n")).collect::<String>();
    let side = |word, image| {
        json!([config_map("a", json!({"file": file(word)})), deployment(image), claim()])
    };
    let live = side("old", "hotfix:1");
    let options = json!({"live": {"manifests": live}, "maxCommentBytes": 400, "failOn": ["drift"]});
    let answer = page(change(side("old", "web:1"), side("new", "web:2"), options));
    assert_eq!(answer.status, 409);
    for expected in [
        "<title>Driftgate: rejected (drift): PipelineSync",
        "-   old 8999\n",
        "+   new 8999\n",
        "applied last: web:1\n",
        "- live: hotfix:1\n",
        "+ desired: web:2\n",
        "<a href=\"#Deployment/web\">",
        "id=\"Deployment/web\"",
        "id=\"PersistentVolumeClaim/uploads\" data-targets=\"0\" data-actions=\"unchanged\"",
    ] {
        assert!(answer.text.contains(expected), "{expected}");
    }
}

#[test]
fn it_grows_with_what_differs_and_not_with_the_fleet() {
    let size_for = |count: usize| {
        let targets: Vec<_> = (0..count).map(|n| json!({"name": format!("c{n}")})).collect();
        let side = |word: &str| config_map("a", json!({"file": word.repeat(20_000)}));
        page(change(side("a\n"), side("b\n"), json!({"targets": targets}))).text.len()
    };
    assert!(size_for(100) < size_for(1) + 100 * 500);
}

#[test]
fn a_link_leads_to_the_object_on_the_targets_that_its_remark_is_about() {
    let side = |dev, prod| json!({"files": {"dev/a.yaml": dev, "prod/a.yaml": prod}});
    let running = side(json!([claim(), deployment("web:1")]), deployment("web:1"));
    let desired = side(claim(), deployment("web:2"));
    let html = page(json!({"running": running, "desired": desired, "targetsFrom": "*"})).text;
    let id = between(&html, "<code>web:2</code> in <a href=\"#", "\"");
    assert!(
        html.contains(&format!("id=\"{id}\" data-targets=\"1\" data-actions=\"update")),
        "{id}"
    );
}
