//! What the comment says, and what it gives its room to.

use serde_json::{Value, json};

use crate::support::engine::{comment, post};
use crate::support::objects::*;

fn text_of(running: Value, desired: Value, options: Value) -> String {
    comment(change(running, desired, options)).text
}

fn clusters(count: usize, objects: impl Fn(usize) -> Value) -> Value {
    json!({"files": (0..count).map(|n| (format!("c{n:02}/all.yaml"), objects(n))).collect::<Value>()})
}

#[track_caller]
fn assert_said_once(text: &str, words: &str) {
    assert_eq!(text.matches(words).count(), 1, "{words:?} in:\n{text}");
}

/// 150 objects with one version label: 30 dashboards of 2 MB in all, and then 40 each of three
/// kinds. In version 2, every image is new and the last workload is privileged.
fn monitoring(version: u32) -> Value {
    let panel = |n| format!("{{\"title\": \"panel {n}\", \"query\": \"rate(v{version}[5m])\"}},\n");
    let dashboard = json!({"board.json": (0..1_500).map(panel).collect::<String>()});
    let mut objects: Vec<Value> =
        (0..30).map(|n| config_map(&format!("board-{n:02}"), dashboard.clone())).collect();
    for n in 0..40 {
        let context = json!({"privileged": version == 2 && n == 39});
        let image = format!("example.com/team/app-{n:02}:{version}.0");
        let workload = deployment_with(json!({"image": image, "securityContext": context}));
        let probe = json!({"spec": {"image": format!("probe-{n:02}:{version}.5")}});
        objects.extend([
            object("v1", "ServiceAccount", &format!("account-{n:02}"), json!({})),
            object("example.com/v1", "Probe", &format!("prober-{n:02}"), probe),
            with(workload, json!({"metadata": {"name": format!("workload-{n:02}")}})),
        ]);
    }
    let label = json!({"metadata": {"labels": {"chart": format!("stack-{version}")}}});
    objects.into_iter().map(|object| with(object, label.clone())).collect()
}

#[test]
fn a_large_upgrade_names_every_object_and_image_and_its_privilege_before_any_diff() {
    let text = text_of(monitoring(1), monitoring(2), json!({}));
    assert!((57_000..=60_000).contains(&text.len()), "{}", text.len());
    let (before_diffs, diffs) = text.split_once("<details>").unwrap();
    let roster = before_diffs.split_once("#### Changes").unwrap().1;
    for object in monitoring(2).as_array().unwrap() {
        assert_said_once(roster, &format!("`{}`", object["metadata"]["name"].as_str().unwrap()));
    }
    for n in 0..40 {
        assert_said_once(before_diffs, &format!("`app-{n:02}:1.0` → `app-{n:02}:2.0`"));
        assert_said_once(before_diffs, &format!("`probe-{n:02}:1.5` → `probe-{n:02}:2.5`"));
        assert_said_once(diffs, &format!("image: example.com/team/app-{n:02}:2.0\n"));
    }
    assert_said_once(
        before_diffs,
        "privilege** to `Deployment workload-39`: it newly runs privileged",
    );
    assert_said_once(before_diffs, "40 objects (40 `Probe`): No schema is known");
    assert_said_once(diffs, "+ spec.template.spec.containers[name=app].securityContext.privileged");
    assert_said_once(diffs, "# update 150 objects");
    assert_said_once(diffs, "stack-2");
    assert!(text.ends_with("`Accept: text/html` gives everything._\n"), "{text}");
}

#[test]
fn long_diffs_share_what_is_left() {
    let side = |version| -> Value {
        let file = |name| (0..3_000).map(|n| format!("{name} {n} {version}\n")).collect::<String>();
        ["a", "b", "c"].map(|name| config_map(name, json!({"file": file(name)}))).into()
    };
    let text = text_of(side(1), side(2), json!({}));
    let shown = ["a", "b", "c"].map(|name| text.matches(&format!("-   {name} ")).count());
    assert!(
        shown.iter().all(|lines| lines.abs_diff(shown[0]) <= 12 && *lines > 1_000),
        "{shown:?}"
    );
    assert_eq!(text.matches("  … (cut)\n").count(), 3);
}

#[test]
fn no_diff_gets_room_while_an_object_is_unnamed_and_no_list_crowds_a_danger_out() {
    let text = text_of(monitoring(1), monitoring(2), json!({"maxCommentBytes": 2_500}));
    assert!(text.contains("changed objects, ") && !text.contains("<details>"), "{text}");
    assert!(text.len() <= 2_500 && text.contains("runs privileged"), "{text}");
}

#[test]
fn a_target_that_differs_shows_only_what_differs() {
    let side = |image: &'static str, is_new: bool| {
        clusters(20, move |n| {
            let level = if is_new && n == 7 { "debug" } else { "info" };
            let web = deployment_with(json!({"image": image, "env": env(&format!("LOG={level}"))}));
            json!([web, config_map("settings", json!({"image": image}))])
        })
    };
    let request = json!({"running": side("web:1", false), "desired": side("web:2", true), "targetsFrom": "*"});
    let text = comment(request).text;
    assert_said_once(&text, "`web:1` → `web:2`");
    let (common, own) = text.split_once("\nOn `c07`:\n").unwrap();
    assert!(common.contains("On all 20 targets:") && !common.contains("debug"), "{text}");
    assert!(own.starts_with("- further changes to `Deployment web`"), "{text}");
    assert!(own.contains("value: debug") && !own.contains("web:2") && !own.contains("settings"));
}

#[test]
fn every_target_of_a_large_part_of_the_fleet_is_named() {
    let desired = clusters(20, |n| deployment(if n % 2 == 0 { "web:2" } else { "web:1" }));
    let running = clusters(20, |_| deployment("web:1"));
    let text = comment(json!({"running": running, "desired": desired, "targetsFrom": "*"})).text;
    assert!(text.contains("- **PipelineSync** on 10 targets (`c00`, `c02`"), "{text}");
    assert!(text.contains("`Deployment web` on the same 10\n"), "{text}");
    assert!(text.contains("(on c00, c02, c04, c06, c08, c10, c12, c14, c16, c18)"), "{text}");
}

#[test]
fn an_image_is_found_wherever_it_changes() {
    let pod = |containers: &[(&str, &str)]| {
        let container = |(name, image): &(&str, &str)| json!({"name": name, "image": image});
        deployment_of(json!({"containers": containers.iter().map(container).collect::<Value>()}))
    };
    let digest = |digit: &str| format!("example.com/a:1@sha256:{}", digit.repeat(64));
    for (old, new, said) in [
        (pod(&[("a", "a:1"), ("b", "b:1")]), pod(&[("b", "b:2"), ("a", "a:1")]), "`b:1` → `b:2`"),
        (pod(&[("a", "a:1")]), pod(&[("renamed", "a:2")]), "`a:1` → `a:2`"),
        (pod(&[("a", "a:1")]), pod(&[("a", "a:1"), ("b", "b:1")]), "the new image `b:1`"),
        (deployment("one.io/a:1"), deployment("two.io/a:1"), "`one.io/a:1` → `two.io/a:1`"),
        (deployment(&digest("0")), deployment(&digest("1")), "→ `a:1@sha256:111111111111…`"),
    ] {
        let text = text_of(old, new, json!({}));
        assert_said_once(&text, said);
        assert_eq!(text.matches('→').count() + text.matches("new image").count(), 1, "{text}");
    }
}

#[test]
fn what_is_new_shows_as_its_author_wrote_it() {
    let spec = json!({"serviceAccountName": "web", "containers": [{"name": "app", "image": "a"}]});
    let sidecar = json!([{"name": "app", "image": "a"}, {"name": "proxy", "image": "b"}]);
    for mode in ["three-way", "client-side", "server-side"] {
        let options = json!({"mode": mode});
        let created =
            text_of(json!([]), json!([deployment_of(spec.clone()), secret("a")]), options.clone());
        let desired = deployment_of(with(spec.clone(), json!({"containers": sidecar})));
        let updated = text_of(deployment("a"), desired, options);
        assert!(updated.contains("+   name: proxy"), "{updated}");
        for text in [created, updated] {
            assert_said_once(&text, "serviceAccount");
            for default in ["terminationMessage", "imagePullPolicy", "dnsPolicy", "Opaque"] {
                assert!(!text.contains(default), "{text}");
            }
        }
    }
    let answer = post("/v1/plan", change(json!([]), deployment("a"), json!({})));
    assert!(answer.text.contains("terminationMessagePath"), "the JSON has it as stored");
}

#[test]
fn a_value_shows_its_type() {
    let replicas = |count: Value| with(deployment("a"), json!({"spec": {"replicas": count}}));
    let request = change(replicas(json!("2")), replicas(json!(2)), json!({}));
    assert!(post("/v1/plan", &request).ok()["summary"].to_string().contains(r#"from \"2\" to 2"#));
    assert_said_once(&comment(request).text, "replicas `\"2\"` → `2`");

    let flag = |value: Value| deployment_with(json!({"env": [{"name": "A", "value": value}]}));
    for (old, new) in [(json!("false"), json!(false)), (json!("0"), json!(0))] {
        let request = change(flag(old.clone()), flag(new.clone()), json!({}));
        let plan = post("/v1/plan", &request).ok();
        assert_eq!(plan["targets"][0]["resources"][0]["changes"][0]["after"], new);
        let text = comment(request).text;
        assert!(text.contains(&format!("value: {old}\n+ ")), "{text}");
        assert!(text.contains(&format!("value: {new}\n```")), "{text}");
    }
    let on_host =
        |is| with(deployment("a"), json!({"spec": {"template": {"spec": {"hostPID": is}}}}));
    assert_said_once(&text_of(on_host(true), on_host(false), json!({})), "hostPID: false");

    let custom = |config: Value| object("a/v1", "A", "a", json!({"spec": {"config": config}}));
    let text = text_of(custom(json!("a: 1\nb: 2")), custom(json!({"a": 1, "b": 2})), json!({}));
    assert_said_once(&text, "- spec.config: |\n-   a: 1\n-   b: 2\n+ spec.config:\n+   a: 1\n");
}

#[test]
fn a_change_deep_in_a_long_file_or_line_is_what_shows() {
    for separator in ["\n", ","] {
        let file = |word: &str| {
            let part = |n| if n % 2_500 == 17 { format!("{word}{n}") } else { format!("same{n}") };
            config_map("a", json!({"f": (0..6_000).map(part).collect::<Vec<_>>().join(separator)}))
        };
        let text = text_of(file("old"), file("new"), json!({}));
        assert!(text.contains("+   new5017") && text.len() < 1_500, "{text}");
    }
}

#[test]
fn an_object_that_the_snapshot_lacks_is_missing() {
    let options = json!({"live": {"manifests": secret("a")}, "failOn": ["drift"]});
    let request = change(claim(), claim(), options);
    let violation = post("/v1/plan", &request).json["violations"][0]["message"].take();
    assert_eq!(
        violation,
        "PersistentVolumeClaim default/uploads is missing from the live snapshot."
    );
    let text = comment(request).text;
    assert_said_once(&text, "**missing**: `PersistentVolumeClaim uploads`");
    assert!(!text.contains("metadata.name") && !text.contains("#### Warnings"), "{text}");
}

#[test]
fn warnings_of_one_kind_about_many_files_are_counted() {
    let side = |text: &str| {
        let mut files: Value = (0..30).map(|n| (format!("{n}.txt"), json!(text))).collect();
        files["claim.yaml"] = claim();
        json!({"files": files})
    };
    let text = comment(json!({"running": side("a"), "desired": side("b")})).text;
    assert_eq!(text.matches("is skipped").count(), 5, "{text}");
    assert_said_once(&text, "and 25 more of the kind `UnclaimedChange`");
}

#[test]
fn the_comment_links_to_the_details() {
    let linking = |url: &str| comment(change(claim(), claim(), json!({"detailsUrl": url})));
    let text = linking("https://ci.example.com/a (1)/<b>?c=`d`\\#e##[f").text;
    assert_said_once(&text, "](<https://ci.example.com/a%20(1)/%3Cb%3E?c=%60d%60%5C#e##%5Bf>)\n");
    let long = format!("https://example.com/{}", "a".repeat(5_000));
    for url in ["javascript:alert(1)", "plan.html", "", "https://me:walnut@example.com", &long] {
        let answer = linking(url);
        answer.refused(422, "InvalidRequest");
        assert!(answer.text.contains("/detailsUrl") && !answer.text.contains("walnut"));
    }
}

#[test]
fn a_field_that_every_target_sets_its_own_way_does_not_bury_the_one_target_that_differs() {
    let desired = clusters(300, |n| {
        let more = if n == 250 { "AUTH=off" } else { "" };
        deployment_with(json!({"env": env(&format!("CLUSTER=c{n} {more}"))}))
    });
    let request = json!({"running": clusters(300, |_| deployment("web:1")), "desired": desired});
    let text = comment(with(request, json!({"targetsFrom": "*", "maxCommentBytes": 4_000}))).text;
    assert_said_once(&text, "env[name=CLUSTER] differs by target, in 300 ways");
    assert_said_once(&text, "On `c250`:\n- further changes to `Deployment web`");
    assert_said_once(&text, "+   name: AUTH\n");
    assert_eq!(text.matches("<details>").count(), 2, "{text}");
}

#[test]
fn a_new_object_that_differs_by_target_is_shown_whole_once() {
    let desired = clusters(3, |n| scaled(deployment("web:1"), if n == 2 { 5 } else { 1 }));
    let running = clusters(3, |_| json!([]));
    let text = comment(json!({"running": running, "desired": desired, "targetsFrom": "*"})).text;
    assert_said_once(&text, "image: web:1");
    assert_said_once(&text, "(on c00, c01)\n+ spec:\n");
    assert_said_once(&text, "but for this, on c02)\n  spec:\n-   replicas: 1\n+   replicas: 5\n");
}

#[test]
fn a_warning_keeps_each_object_with_its_own_targets() {
    let side = || clusters(2, |_| json!([claim(), deployment("a")]));
    let live = clusters(2, |n| if n == 0 { claim() } else { deployment("a") });
    let request = json!({"running": side(), "desired": side(), "live": live, "targetsFrom": "*"});
    assert_said_once(
        &comment(request).text,
        "`Deployment web` on `c00`; `PersistentVolumeClaim uploads` on `c01`: This running object is missing",
    );
}

#[test]
fn a_rename_hides_neither_unseen_values_nor_a_deletion() {
    let named = |name: &str| with(secret(name), json!({"metadata": {"name": name}}));
    let (old, new) = (named("db-5t8gh2k9bm"), named("db-c72fd4mm6h"));
    let text = text_of(old, new, json!({"failOn": ["delete"]}));
    assert_said_once(&text, "`db-c72fd4mm6h` (its redacted values may differ)");
    assert_said_once(&text, "**deletes** the predecessor of `Secret db-c72fd4mm6h`");
    let text = text_of(named("key-20240101"), named("key-20250101"), json!({}));
    assert_said_once(&text, "**deletes** `Secret key-20240101`");
}

#[test]
fn objects_of_one_name_are_told_apart() {
    let route = |group| object(&format!("{group}/v1"), "Route", "a", json!({}));
    let text = text_of(route("old.io"), route("new.io"), json!({}));
    assert!(text.contains("delete `Route.old.io`: `a`\n- create `Route.new.io`: `a`"), "{text}");
    let job = |n| json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "run-"}, "spec": {"parallelism": n}});
    let text = text_of(json!([]), json!([job(1), job(2)]), json!({}));
    assert_said_once(&text, "`run-`, `run- (2)`");
}

#[test]
fn a_changed_verb_shows_its_resource_and_a_long_word_its_difference() {
    let role = |verbs: &[&str]| {
        let rule = json!({"apiGroups": [""], "resources": ["secrets"], "verbs": verbs});
        object("rbac.authorization.k8s.io/v1", "Role", "a", json!({"rules": [rule]}))
    };
    let text = text_of(
        role(&["get", "list", "watch"]),
        role(&["get", "list", "watch", "delete"]),
        json!({}),
    );
    assert!(
        text.contains("[secrets]") && text.contains("+     verbs: [get, list, watch, delete]"),
        "{text}"
    );
    let long = |end: &str| config_map("a", json!({"k": "é".repeat(3_000) + end}));
    assert_said_once(&text_of(long("old"), long("new"), json!({})), "+   new\n");
}
