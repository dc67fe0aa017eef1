//! CRDs and policies from a fuzzer's bytes, with expressions that mostly parse.

use arbitrary::{Result, Unstructured};
use driftgate::unstable;
use serde_json::{Value, json};

/// A value that no message may hold, since the request hides it.
const HIDDEN: &str = "hazelnuts";

const ATOMS: &str = r"self oldSelf self.a self.b self.key object.spec object.spec.key oldObject params
    request variables.v authorizer x y 0 1 -1 9223372036854775807 1u 0.5 1e308 null true b'a' '' 'é日'
    '%s%d' '%.9f' '(a|b)*\\pL{9}' '1.5Gi' '9e99' '10.0.0.0/8' '::1' '//a:1/%41?b=c#d' 'v1.02' '2562047h'
    '9999-12-31T23:59:59+01:00' '-23:59' [] {} int";

/// Each `_` stands for an expression.
const FORMS: &str = "_+_ _-_ _*_ _/_ _%_ -_ !_ _==_ _!=_ _<_ _&&_ _||_ _?_:_ _\tin\t_ _[_] _[?_] _.a _.?a \
    has(_.a) [_,_] [?_] {_:_} {?_:_} _.all(x,_) _.exists(x,y,_) _.existsOne(x,_) _.map(x,_) _.filter(x,_) \
    _.transformList(x,y,_,_) _.transformMap(x,y,_) _.transformMapEntry(x,y,_) _.optMap(x,_) \
    _.optFlatMap(x,_) _.or(_) _.orValue(_) _.value() optional.ofNonZeroValue(_) _.unwrapOpt() _.first() \
    size(_) type(_) int(_) uint(_) double(_) string(_) bytes(_) duration(_) timestamp(_) _.getHours(_) \
    _.getDayOfYear() _.getDayOfYear(_) _.charAt(_) _.substring(_,_) _.indexOf(_,_) _.lastIndexOf(_,_) _.replace(_,_,_) \
    _.split(_,_) _.join(_) _.format(_) strings.quote(_) _.matches(_) _.findAll(_,_) _.isSorted() _.sum() \
    _.min() sets.equivalent(_,_) quantity(_) _.add(_) _.asInteger() url(_).getQuery() ip(_).family() \
    cidr(_).masked() _.containsIP(_) semver(_,true) format.named(_) format.uri().validate(_)";

const FORMATS: &str =
    "byte cidr creditcard date date-time duration email hostname ipv4 isbn mac rgbcolor uri uuid4";

/// Any CRD, rule and policy gives an answer, and none of its messages has the hidden value.
pub fn check(bytes: &[u8]) {
    let Ok(request) = request(&mut Unstructured::new(bytes)) else { return };
    let answer = unstable::post("/v1/plan", request.to_string().as_bytes());
    assert!([200, 422].contains(&answer.status), "{request} gave {}", answer.text);
    assert!(!answer.text.contains(HIDDEN), "{request} gave {}", answer.text);
}

fn request(bytes: &mut Unstructured) -> Result<Value> {
    let mut spec = schema(bytes, "object", 0)?;
    spec["properties"]["key"] = json!({"type": "string"});
    let version = json!({"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
    let definition = json!({"group": "a.io", "names": {"kind": "Disk"}, "versions": [version]});
    let everything =
        json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"]});
    let policy = json!({
        "matchConstraints": {"resourceRules": [everything]},
        "variables": [{"name": "v", "expression": expression(bytes, 0)?}],
        "validations": [{"expression": expression(bytes, 0)?, "messageExpression": expression(bytes, 0)?}],
    });
    let binding = json!({"policyName": "a", "validationActions": ["Deny"]});
    let is_hiding = bytes.arbitrary()?;
    let mut side = || {
        let mut content = value(bytes, &spec, 0)?;
        if is_hiding && content.is_object() {
            content["key"] = HIDDEN.into();
        }
        Ok(json!({"manifests": object("a.io/v1", "Disk", content)}))
    };
    Ok(json!({
        "running": side()?,
        "desired": side()?,
        "mode": bytes.choose(&["client-side", "server-side"])?,
        "redact": [{"paths": ["spec.key"]}],
        "context": [
            object("apiextensions.k8s.io/v1", "CustomResourceDefinition", definition),
            object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", policy),
            object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", binding),
        ],
    }))
}

fn object(api_version: &str, kind: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, "spec": spec})
}

fn word<'a>(bytes: &mut Unstructured, words: &'a str) -> Result<&'a str> {
    let words: Vec<&str> = words.split([' ', '\n']).filter(|word| !word.is_empty()).collect();
    bytes.choose(&words).copied()
}

/// A few of the fuzzer's own bytes.
fn text(bytes: &mut Unstructured) -> Result<String> {
    let length = bytes.int_in_range(0..=24)?.min(bytes.len());
    Ok(String::from_utf8_lossy(bytes.bytes(length)?).into())
}

fn expression(bytes: &mut Unstructured, depth: usize) -> Result<String> {
    match bytes.int_in_range(0..=if depth < 6 { 15 } else { 5 })? {
        0..=3 => return Ok(word(bytes, ATOMS)?.into()),
        4 => return Ok(format!("{:?}", text(bytes)?)),
        5 => return text(bytes),
        _ => {}
    }
    let form = word(bytes, FORMS)?;
    let mut parts = form.split('_');
    let mut written = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        written += &format!("({}){part}", expression(bytes, depth + 1)?);
    }
    Ok(written)
}

fn schema(bytes: &mut Unstructured, sort: &str, depth: usize) -> Result<Value> {
    let inner = |bytes: &mut Unstructured| {
        let sorts = if depth < 3 { "string integer number array object" } else { "string integer" };
        let sort = word(bytes, sorts)?;
        schema(bytes, sort, depth + 1)
    };
    let mut schema = json!({"type": sort});
    match sort {
        "array" => schema["items"] = inner(bytes)?,
        "object" => schema["properties"] = json!({"a": inner(bytes)?, "b": inner(bytes)?}),
        _ => {}
    }
    for _ in 0..bytes.int_in_range(0..=3)? {
        let (keywords, content) = match bytes.int_in_range(0..=9)? {
            0 => (
                "nullable exclusiveMinimum x-kubernetes-embedded-resource x-kubernetes-int-or-string",
                json!(true),
            ),
            1 => {
                ("minimum maximum multipleOf maxLength minItems default", value(bytes, &schema, 3)?)
            }
            2 => (
                "enum required x-kubernetes-list-map-keys",
                json!(["a", value(bytes, &schema, 3)?]),
            ),
            3 => ("format", word(bytes, FORMATS)?.into()),
            4 => ("pattern", text(bytes)?.into()),
            5 => ("x-kubernetes-list-type", word(bytes, "set map")?.into()),
            6 if depth < 4 => ("allOf anyOf oneOf", json!([inner(bytes)?, inner(bytes)?])),
            7 if depth < 4 => ("not additionalProperties", inner(bytes)?),
            _ => ("x-kubernetes-validations", json!([rule(bytes)?])),
        };
        schema[word(bytes, keywords)?] = content;
    }
    Ok(schema)
}

fn rule(bytes: &mut Unstructured) -> Result<Value> {
    Ok(json!({
        "rule": expression(bytes, 0)?,
        "messageExpression": expression(bytes, 3)?,
        "optionalOldSelf": bytes.arbitrary::<bool>()?,
        "fieldPath": word(bytes, ".a ['b'].a .")?,
    }))
}

/// Mostly of the schema's type.
fn value(bytes: &mut Unstructured, schema: &Value, depth: usize) -> Result<Value> {
    let sort =
        schema["type"].as_str().filter(|_| depth < 5 && !bytes.ratio(1, 16).unwrap_or(false));
    Ok(match sort.unwrap_or_default() {
        "array" => {
            let length = bytes.int_in_range(0..=3)?;
            (0..length).map(|_| value(bytes, &schema["items"], depth + 1)).collect::<Result<_>>()?
        }
        "object" => {
            let mut field = |name| value(bytes, &schema["properties"][name], depth + 1);
            json!({"a": field("a")?, "b": field("b")?})
        }
        "integer" => (*bytes.choose(&[0, 1, -1, i64::MIN, i64::MAX])?).into(),
        "number" => (*bytes.choose(&[0.0, 0.5, -2.5, 1e300])?).into(),
        "string" => text(bytes)?.into(),
        _ => Value::Null,
    })
}
