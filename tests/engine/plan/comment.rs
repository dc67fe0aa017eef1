use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::support::engine::comment;
use crate::support::objects::*;

/// 60 clusters get one image. One also deletes a claim, and one has been edited by hand.
fn fleet() -> Value {
    let side = |objects: &dyn Fn(usize) -> Value| json!({"files": (0..60).map(|n| (format!("c{n:02}/all.yaml"), objects(n))).collect::<Value>()});
    let running =
        |n| if n == 3 { json!([deployment("web:1"), claim()]) } else { deployment("web:1") };
    let container = json!({"f:spec": {"f:template": {"f:spec": {"f:containers": {"k:{\"name\":\"app\"}": {"f:image": {}}}}}}});
    let live = |n| {
        if n == 7 {
            owned_by(deployment("hotfix:1"), &[("kubectl-edit", container.clone())])
        } else {
            running(n)
        }
    };
    json!({"running": side(&running), "desired": side(&|_| deployment("web:2")), "live": side(&live), "targetsFrom": "*"})
}

#[test]
fn the_verdict_comes_first_with_its_causes_then_the_dangers_then_the_changes() {
    let answer = comment(with(fleet(), json!({"failOn": ["delete"]})));
    assert_eq!(answer.status, 409);
    let mut rest = answer.text.as_str();
    for expected in [
        "### Driftgate: rejected (delete): PipelineSync",
        "<!-- driftgate:plan -->",
        "- `web:1` → `web:2` in `Deployment web` on all 60 targets\n",
        "- `hotfix:1` → `web:2` in `Deployment web` on `c07`\n",
        "- **deletes** `PersistentVolumeClaim uploads` on `c03`. Deleting this",
        "- **overwrites** an edit by `kubectl-edit` to",
        "On all 60 targets:\n- update `Deployment`: `web`\n",
        "On 59 targets (all but `c07`):",
        "<details>",
        "- spec.template.spec.containers[name=app].image: web:1\n+ spec.template.spec.containers[name=app].image: web:2\n",
    ] {
        rest = rest
            .split_once(expected)
            .unwrap_or_else(|| panic!("no {expected:?} in its place:\n{}", answer.text))
            .1;
    }
}

#[test]
fn a_hash_suffixed_config_map_is_a_rename_and_is_compared_by_line() {
    let config = |name, level| {
        config_map(
            name,
            json!({"web.toml": format!("a = 1\nb = 2\nc = 3\nlevel = {level}\n"), "same": "1"}),
        )
    };
    let text =
        comment(change(config("web-5t8gh2k9bm", 1), config("web-c72fd4mm6h", 2), json!({}))).text;
    let diff = "# rename ConfigMap web-5t8gh2k9bm to web-c72fd4mm6h\n  data[\"web.toml\"]: |\n    …\n    b = 2\n    c = 3\n-   level = 1\n+   level = 2\n```";
    assert!(text.contains(diff) && !text.contains("deletes"), "{text}");
}

#[test]
fn it_stays_within_its_size_and_says_what_it_left_out() {
    let whole = comment(fleet()).text;
    assert!(!whole.contains("eft out"));
    for limit in (400..whole.len()).step_by(97) {
        let text = comment(with(fleet(), json!({"maxCommentBytes": limit}))).text;
        assert!(
            text.len() <= limit
                && text.contains("Left out to fit")
                && text.contains("<!-- driftgate:plan -->"),
            "{limit}: {text}"
        );
        assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
    }
}

#[test]
fn names_and_values_stay_text() {
    for hostile in [
        "```\n</details><img src=x>\n# @all",
        "`` ` [a](http://x.io) @team #12 www.x.io",
        "~~~\r\n<!-- \u{1b}[2J",
        "a\n\n/close\n| a |\n|-|",
    ] {
        let named = |value: &str| {
            with(
                config_map(hostile, json!({hostile: value})),
                json!({"immutable": true, "metadata": {"namespace": hostile}}),
            )
        };
        let side = |value: &str| json!({"files": {"a.yaml": [named(value), deployment(value)], format!("{hostile}.txt"): value}});
        let snapshot = json!({"files": {"a.yaml": owned_by(named("edited"), &[(hostile, json!({"f:data": {format!("f:{hostile}"): {}}}))])}});
        let text = comment(json!({"running": side("1"), "desired": side(hostile), "live": snapshot, "targets": [{"name": hostile}]})).text;
        let (mut in_code, mut prose, mut headings) = (false, String::new(), 0);
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        {
            match event {
                Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                    in_code = !in_code
                }
                Event::Start(Tag::Heading { .. }) => headings += 1,
                Event::Text(text) if !in_code => prose.push_str(&text),
                Event::Html(html) => assert!(
                    ["<!-- driftgate:plan", "<details><summary>Diff<", "</details>\n"]
                        .iter()
                        .any(|own| html.starts_with(own)),
                    "{html}"
                ),
                Event::InlineHtml(_)
                | Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Table(_)) => {
                    panic!("{event:?} in {text}")
                }
                _ => {}
            }
        }
        assert_eq!(headings, 6, "{text}");
        assert!(
            !["@all", "@team", "#12", "://", "www.x"].iter().any(|live| prose.contains(live)),
            "{prose}"
        );
        assert!(!text.contains(['\u{1b}', '\r']) && !text.contains("\n/"), "{text}");
    }
}

#[test]
fn a_file_name_opens_no_block_of_its_own() {
    for name in
        ["1. Approved.txt", "12) b.txt", "- c.txt", "+ d.txt", "     e.txt", "# f.txt", "> g"]
    {
        let side = |text: &str| json!({"files": {"a.yaml": claim(), name: text}});
        let text = comment(json!({"running": side("1"), "desired": side("2")})).text;
        let events = Parser::new(text.split_once("#### Warnings").unwrap().1);
        let (mut shown, mut blocks) = (String::new(), 0);
        for event in events {
            match event {
                Event::Text(text) => shown.push_str(&text.replace('\u{200b}', "")),
                Event::Start(_) => blocks += 1,
                _ => {}
            }
        }
        assert!(blocks == 2 && shown.starts_with(&format!("{name} changed")), "{text}");
    }
}

#[test]
fn no_secret_value_is_in_a_comment() {
    let named = |name, password| with(secret(password), json!({"metadata": {"name": name}}));
    let (running, desired) = (
        json!([secret("walnut-1"), named("a-5t8gh2k9bm", "walnut-3")]),
        json!([secret("walnut-2"), named("a-c72fd4mm6h", "walnut-4"), named("new", "walnut-5")]),
    );
    let text = comment(change(running, desired, json!({}))).text;
    assert!(
        text.contains("+ data.password: (redacted)")
            && !text.contains("walnut")
            && !text.contains("d2FsbnV0"),
        "{text}"
    );
}
