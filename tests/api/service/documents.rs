//! The OpenAPI document, the README and the operations page say what the service does.

use serde_json::{Value, json};

use crate::harness::{Service, driftgate, text};
use crate::support::project;

fn page(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

#[test]
fn the_committed_openapi_document_is_the_served_one() {
    let served = Service::start().get("/openapi.json").text;
    assert!(
        served == page("openapi/driftgate.json"),
        "with the service running: curl -so openapi/driftgate.json 127.0.0.1:8080/openapi.json"
    );
}

#[test]
fn swagger_ui_is_embedded() {
    let service = Service::start();
    assert_eq!(service.get("/").header("location"), "/docs/");
    assert_eq!(service.get("/docs").header("location"), "/docs/");
    assert!(service.get("/docs/").text.contains("<title>Driftgate API</title>"));
    assert_eq!(service.get("/docs/swagger-ui-bundle.js").status, 200);
    assert!(service.get("/docs/swagger-initializer.js").text.contains(r#"validatorUrl: "none""#));
    service.get("/docs/missing.js").refused(404, "NotFound");
}

#[test]
fn the_readmes_answer_is_the_real_one() {
    let readme = page("README.md");
    let request =
        readme.split_once("--data-binary @").unwrap().1.split_whitespace().next().unwrap();
    let shown: Value = serde_json::from_str(
        readme.split_once("```json\n").unwrap().1.split("```").next().unwrap(),
    )
    .unwrap();
    let answer = Service::start().post("/v1/strategy", page(request)).ok();
    assert_eq!(shown, json!({"strategy": answer["strategy"], "summary": answer["summary"]}));
}

#[test]
fn the_operations_page_lists_every_setting_and_metric() {
    let (page, service) = (page("docs/operations.md"), Service::start());
    let help = text(&driftgate().args(["serve", "--help"]).output().unwrap().stdout);
    let words = help.split(|c: char| !(c.is_alphanumeric() || "-_".contains(c)));
    let settings = words.filter(|word| {
        (word.starts_with("--") && *word != "--help") || word.starts_with("DRIFTGATE_")
    });
    service
        .post("/v1/strategy", crate::support::objects::change(json!([]), json!([]), json!({})))
        .ok();
    service.post("/v1/watches/w/evaluations", super::hash_request()).ok();
    let metrics = service.get("/metrics").text;
    let names: Vec<&str> = settings
        .chain(metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()))
        .collect();
    assert!(names.len() > 30);
    assert_eq!(names.into_iter().filter(|name| !page.contains(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_request_that_extends_another_has_all_its_fields() {
    let document = Service::start().get("/openapi.json").ok();
    let fields = |name: &str| &document["components"]["schemas"][name]["properties"];
    for (base, extended) in
        [("StrategyRequest", "PlanRequest"), ("HashRequest", "EvaluationRequest")]
    {
        // Only the strategy's `running` may be left out, for versions.
        for (name, field) in
            fields(base).as_object().unwrap().iter().filter(|(name, _)| *name != "running")
        {
            assert_eq!(&fields(extended)[name], field, "{extended}.{name}");
        }
    }
}

#[test]
fn every_field_of_a_plan_request_is_a_flag() {
    let document = Service::start().get("/openapi.json").ok();
    let help = text(&driftgate().args(["plan", "--help"]).output().unwrap().stdout);
    let without_dashes = help.replace("--", "%").replace('-', "");
    for name in
        document["components"]["schemas"]["PlanRequest"]["properties"].as_object().unwrap().keys()
    {
        let is_argument = help.contains(&format!("<{}>", name.to_uppercase()));
        let flag = if name == "rendered" { "render".into() } else { name.to_lowercase() };
        assert!(is_argument || without_dashes.contains(&format!("%{flag}")), "{name}");
    }
}

#[test]
fn every_route_under_v1_refuses_an_unknown_query_parameter() {
    let service = Service::start();
    let document = service.get("/openapi.json").ok();
    let routes = document["paths"].as_object().unwrap().iter();
    let mut refused = 0;
    for (route, methods) in routes.filter(|(route, _)| route.starts_with("/v1/")) {
        for method in methods.as_object().unwrap().keys() {
            let address = format!("{}?unheardOf=true", route.replace("{name}", "w"));
            let body: &[u8] = if method == "post" { b"{}" } else { b"" };
            let answer = service.send(&method.to_uppercase(), &address, &[], body);
            let detail = answer.json["detail"].as_str().unwrap_or_default();
            let is_named = detail.contains("unheardOf") || detail.contains("no query parameters");
            assert!(answer.status == 422 && is_named, "{method} {route}: {}", answer.text);
            refused += 1;
        }
    }
    assert!(refused >= 12);
}

#[test]
fn the_readmes_catch_is_a_real_one() {
    let readme = page("README.md");
    let example =
        readme.split_once("```console\n$ driftgate ").unwrap().1.split("```").next().unwrap();
    let (arguments, shown) = example.split_once('\n').unwrap();
    let output = driftgate().current_dir(project("")).args(arguments.split(' ')).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let printed = String::from_utf8(output.stdout).unwrap();
    for line in shown.lines().filter(|line| *line != "…") {
        assert!(printed.lines().any(|it| it == line), "{line} is not in {printed}");
    }
}
