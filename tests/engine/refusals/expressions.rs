//! Evaluating CEL: what is undecided, and that no expression takes without bound.

use serde_json::{Value, json};

use super::outcome;
use crate::support::engine::post;
use crate::support::objects::*;

fn under_policy(spec: Value) -> String {
    let local = config_map("app", json!({"a": "1", "long": "x".repeat(200_000)}));
    outcome(
        &post("/v1/merge", json!({"local": local, "context": bound_policy("*", spec, json!({}))}))
            .ok(),
    )
}

fn verdict(expression: &str) -> String {
    under_policy(demanding(expression))
}

#[test]
fn what_only_the_cluster_knows_is_neither_passed_nor_refused() {
    for expression in [
        "authorizer.group('').resource('pods').check('get').allowed()",
        "request.userInfo.username == 'ci'",
        "request.userInfo.username != 'ci'",
        "!('admins' in request.userInfo.groups)",
        "request.?userInfo.username.orValue('') != 'ci'",
        "request.userInfo.username == 'ci' || object.missing == 1",
        "object.missing == 1 || request.userInfo.username == 'ci'",
        "has(object.metadata.uid)",
        "object.metadata != object.metadata",
        "namespaceObject.metadata.labels.tier == 'gold'",
        "noSuchFunction(1) || object.missing == 1",
        "[1].reverse() == [1]",
        "1 +",
    ] {
        assert_eq!(verdict(expression), "NotChecked", "{expression}");
    }
}

#[test]
fn an_unknown_does_not_count_where_the_rest_decides() {
    assert_eq!(verdict("request.userInfo.username == 'ci' || object.data.a == '1'"), "");
    assert_eq!(
        verdict("request.userInfo.username == 'ci' && object.data.a == '2'"),
        "PolicyDenied"
    );
    assert_eq!(verdict("namespaceObject.metadata.name == 'default'"), "");
}

#[test]
fn a_variable_fails_only_what_reads_it() {
    let reading = |expression| {
        let variables = json!([
            {"name": "user", "expression": "request.userInfo.username"},
            {"name": "broken", "expression": "object.missing"},
            {"name": "isCi", "expression": "variables.user == 'ci'"},
        ]);
        under_policy(with(demanding(expression), json!({"variables": variables})))
    };
    assert_eq!(reading("true"), "");
    assert_eq!(reading("variables.isCi"), "NotChecked");
    assert_eq!(reading("variables.broken == 1"), "PolicyDenied");
}

#[test]
fn only_the_branch_that_is_taken_is_evaluated() {
    assert_eq!(verdict("object.data.?a.orValue(object.missing) == '1'"), "");
    assert_eq!(verdict("!has(oldObject.data) && !oldObject.?data.hasValue()"), "");
}

#[test]
fn work_beyond_the_limit_is_undecided() {
    let ten = "[0,1,2,3,4,5,6,7,8,9]";
    let loops = (0..9).fold("true".to_owned(), |inner, _| format!("{ten}.all(x, {inner})"));
    let doubling = |start: &str, twice: &str| {
        format!("[{start}]{}.size() > 0", format!(".map(x, {twice})").repeat(40))
    };
    for expression in [
        format!("{loops} || true"),
        doubling("'x'", "x + x"),
        doubling("[1]", "x + x"),
        doubling("1", "[x, x]"),
        doubling("1", "{1: x, 2: x}"),
        doubling("'xx'", "x.replace('x', x)"),
        doubling("'x'", "'%s%s'.format([x, x])"),
        doubling("'x'", "[x, x].join()"),
        "object.data.long.split('').join(object.data.long) != ''".into(),
        "object.data.long.replace('', object.data.long) != ''".into(),
        "object.data.long.findAll('x|x.*y').size() > 0".into(),
        "object.data.long.matches('(.{1,100}y){1,10}z')".into(),
        r"'é'.matches('\\pL{1000}\\pL{1000}')".into(),
    ] {
        assert_eq!(verdict(&expression), "NotChecked", "{expression}");
    }
}

#[test]
fn no_depth_overflows_the_stack() {
    let shapes: [fn(usize) -> String; 7] = [
        |depth| format!("{}true{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("{}true", "!!".repeat(depth)),
        |depth| format!("1{} > 0", "+1".repeat(depth)),
        |depth| format!("'a'{} == 'a'", ".trim()".repeat(depth)),
        |depth| format!("!object{}.hasValue()", ".?a".repeat(depth)),
        |depth| format!("optional.of(1){}.hasValue()", ".optMap(x,x)".repeat(depth)),
        |depth| format!("[1]{} == [1]", ".transformList(i,x,x)".repeat(depth)),
    ];
    for shape in shapes {
        assert_eq!(verdict(&shape(15)), "", "{}", shape(15));
        for depth in [30, 60, 120, 190, 240, 330, 490, 990, 20_000] {
            assert!(["", "NotChecked"].contains(&&*verdict(&shape(depth))), "{}", shape(depth));
        }
    }
}

#[test]
fn a_pattern_matches_as_in_go() {
    for expression in [
        r"!'٥'.matches(r'\d') && '٥'.matches(r'\pN') && 'é'.matches(r'^\W$')",
        r"'a.*{['.matches(r'^a\Q.*\E{[[]$') && '<'.matches(r'\<')",
        r"'É'.matches('(?i)é') && !'a\n'.matches('a$') && 'a&'.matches('^[a&&b]+$')",
        r"'a1 b22'.findAll(r'\b[a-z]\d+') == ['a1', 'b22']",
    ] {
        assert_eq!(verdict(expression), "", "{expression}");
    }
    assert_eq!(verdict("'a'.matches(object.data.a + '(')"), "PolicyDenied");
}
