//! OpenAPI's keywords: types, bounds, patterns, formats, and choices between schemas.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::node::Node;
use crate::data::value::{Value, items, size, text};
use crate::diagnostic::{RefusalCode, WarningCode};
use crate::validate::at::{At, either};
use crate::validate::evaluate::Doubt;
use crate::validate::findings::{as_code, quoted};
use crate::validate::syntax::format;

/// How many values of an `enum` a message lists.
const LISTED_CHOICES: usize = 12;

struct Fault<'a> {
    at: At<'a>,
    what: Unmet,
}

enum Unmet {
    /// With what the value has to be, such as "a string".
    Type(&'static str),
    Missing,
    UnwantedKey,
    /// It starts with a verb.
    Demand(String),
    /// The same, where the server then tries no CEL rule. Nor does it after the first three.
    StoppingRules(String),
    Undecided(Doubt),
}

/// Reports the faults, and breaks off where the server does not go on to the CEL rules.
pub fn check(root: Node) -> ControlFlow<()> {
    let faults = faults_in(root);
    let goes_on = faults.iter().all(|it| matches!(it.what, Unmet::Demand(_) | Unmet::Undecided(_)));
    faults.into_iter().for_each(Fault::report);
    if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// For a default in a CRD. What cannot be decided is taken to fit.
pub fn check_default(default: At, schema: &Value) {
    let faults = faults_in(Node::new(default, schema, None)).into_iter();
    faults.filter(|fault| !fault.is_undecided()).for_each(Fault::report);
}

impl Fault<'_> {
    fn is_undecided(&self) -> bool {
        matches!(self.what, Unmet::Undecided(_))
    }

    fn report(self) {
        match self.what {
            Unmet::Type(wanted) => self.at.wrong_type(wanted),
            Unmet::Missing => self.at.refuse_field(RefusalCode::Required, "is required"),
            Unmet::UnwantedKey => self.at.invalid_key("is in a map whose schema allows none"),
            Unmet::StoppingRules(demand) | Unmet::Demand(demand) => self.at.invalid(demand),
            Unmet::Undecided(doubt) => {
                let predicate =
                    format!("is not checked against its schema, since that {}", doubt.predicate());
                self.at.warn(WarningCode::NotChecked, predicate);
            }
        }
    }
}

fn faults_in(node: Node<'_>) -> Vec<Fault<'_>> {
    let mut search = Search { faults: Vec::new() };
    search.node(node);
    search.faults
}

struct Search<'a> {
    faults: Vec<Fault<'a>>,
}

impl<'a> Search<'a> {
    fn add(&mut self, at: At<'a>, what: Unmet) {
        crate::budget::make_room_in(&self.faults, 1);
        self.faults.push(Fault { at, what });
    }

    fn node(&mut self, node: Node<'a>) {
        let Node { at, schema, .. } = node;
        // One warning says it for all that follows.
        let has_given_up =
            at.evaluator().is_spent() && self.faults.last().is_some_and(Fault::is_undecided);
        if node.is_ratcheted || has_given_up {
            return;
        }
        let listed = size(&schema["enum"]) + items(&schema["required"]).len();
        if let Err(doubt) = at.evaluator().spend(listed + at.len() / 32) {
            return self.add(at, Unmet::Undecided(doubt));
        }
        if let Some(wanted) = unmet_type(at.value(), schema) {
            return self.add(at, Unmet::Type(wanted));
        }
        self.choices(at, items(&schema["enum"]));
        match at.value() {
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Number(_) => self.number(at, schema),
            Value::String(content) => self.text(at, content, schema),
            Value::Array(list) => self.size(at, list.len(), schema, ITEMS),
            Value::Object(_) => self.map(at, schema),
        }
        self.junctors(at, schema);
        node.for_each_part(|part| self.node(part));
    }

    /// A null is none of them, even where it is allowed and listed.
    fn choices(&mut self, at: At<'a>, choices: &[Value]) {
        let value = at.value();
        let is_chosen = |choice: &Value| match (choice.as_i64(), number(value)) {
            // The server converts the value to the choice's type, and so cuts off a fraction.
            (Some(whole), Some(real)) if value.as_i64().is_none() => whole == real as i64,
            _ => choice == value,
        };
        if choices.is_empty() || at.is_set() && choices.iter().any(is_chosen) {
            return;
        }
        let spelt = choices.iter().take(LISTED_CHOICES).map(spelt);
        let others =
            (choices.len() > LISTED_CHOICES).then(|| "another of its schema's choices".into());
        self.add(at, Unmet::StoppingRules(format!("must be {}", either(spelt.chain(others)))));
    }

    fn number(&mut self, at: At<'a>, schema: &Value) {
        for bound in [MINIMUM, MAXIMUM] {
            let (limit, is_exclusive) = (&schema[bound.keyword], schema[bound.exclusive] == true);
            let order = compare(at.value(), limit);
            if order == Some(bound.beyond) || is_exclusive && order == Some(Ordering::Equal) {
                let words = if is_exclusive { bound.exclusive_words } else { bound.words };
                self.add(at, Unmet::Demand(format!("must be {words} {}", spelt(limit))));
            }
        }
        let factor = &schema["multipleOf"];
        if number(factor).is_some_and(|factor| !is_multiple(at.value(), factor)) {
            self.add(at, Unmet::Demand(format!("must be a multiple of {}", spelt(factor))));
        }
    }

    fn text(&mut self, at: At<'a>, content: &str, schema: &Value) {
        self.size(at, content.chars().count(), schema, CHARACTERS);
        let pattern = text(&schema["pattern"]);
        match (!pattern.is_empty()).then(|| at.evaluator().matches(pattern, content)) {
            None | Some(Ok(true)) => {}
            Some(Ok(false)) => {
                self.add(at, Unmet::Demand(format!("must match {}", as_code(pattern))))
            }
            Some(Err(doubt)) => self.add(at, Unmet::Undecided(doubt)),
        }
        let format = schema["format"].as_str().and_then(format::named);
        if let Some(format) = format.filter(|format| !format.accepts(content)) {
            self.add(at, Unmet::StoppingRules(format.demand.into()));
        }
    }

    fn map(&mut self, at: At<'a>, schema: &'a Value) {
        self.size(at, at.len(), schema, FIELDS);
        for name in items(&schema["required"]).iter().map(text) {
            if at.value().get(name).is_none() {
                self.add(at.field(name), Unmet::Missing);
            }
        }
        if schema["additionalProperties"] == false {
            let unnamed = at.entries().filter(|(name, _)| schema["properties"].get(name).is_none());
            unnamed.for_each(|(_, entry)| self.add(entry, Unmet::UnwantedKey));
        }
    }

    fn size(&mut self, at: At<'a>, size: usize, schema: &Value, measure: Measure) {
        let size = i64::try_from(size).unwrap_or(i64::MAX);
        let demand = |words, limit| {
            format!(
                "must have {words} {limit} {}{}",
                measure.unit,
                if limit == 1 { "" } else { "s" }
            )
        };
        if let Some(least) = schema[measure.least].as_i64().filter(|least| size < *least) {
            self.add(at, Unmet::Demand(demand("at least", least)));
        }
        if let Some(most) = schema[measure.most].as_i64().filter(|most| size > *most) {
            self.add(at, Unmet::StoppingRules(demand("at most", most)));
        }
    }

    /// Nothing inside these is ratcheted by itself.
    fn junctors(&mut self, at: At<'a>, schema: &'a Value) {
        for part in items(&schema["allOf"]) {
            self.node(Node::new(at, part, None));
        }
        for junctor in ["anyOf", "oneOf"] {
            let choices = items(&schema[junctor]);
            let demand = match count_fitting(at, choices) {
                Ok(0) if !choices.is_empty() => "must fit one",
                Ok(2..) if junctor == "oneOf" => "must fit only one",
                Ok(_) => continue,
                Err(doubt) => return self.add(at, Unmet::Undecided(doubt)),
            };
            let demand =
                format!("{demand} of the choices in its schema's `{junctor}`{}", hint(choices));
            self.add(at, Unmet::Demand(demand));
        }
        match count_fitting(at, schema.get("not").map_or(&[], std::slice::from_ref)) {
            Ok(0) => {}
            Ok(_) => {
                self.add(at, Unmet::Demand("cannot be what its schema's `not` describes".into()))
            }
            Err(doubt) => self.add(at, Unmet::Undecided(doubt)),
        }
    }
}

fn count_fitting<'a>(at: At<'a>, schemas: &'a [Value]) -> Result<usize, Doubt> {
    let mut count = 0;
    for schema in schemas {
        let faults = faults_in(Node::new(at, schema, None));
        match faults.first() {
            None => count += 1,
            Some(&Fault { what: Unmet::Undecided(doubt), .. })
                if faults.iter().all(Fault::is_undecided) =>
            {
                return Err(doubt);
            }
            Some(_) => {}
        }
    }
    Ok(count)
}

/// Most choices are between fields, of which each asks for one.
fn hint(choices: &[Value]) -> String {
    let fields = choices.iter().filter_map(|choice| choice["required"][0].as_str());
    let fields: Vec<String> = fields.take(LISTED_CHOICES).map(as_code).collect();
    if fields.len() < 2 {
        String::new()
    } else {
        format!(", which ask for {}", either(fields.into_iter()))
    }
}

#[derive(Clone, Copy)]
struct Measure {
    least: &'static str,
    most: &'static str,
    unit: &'static str,
}

const CHARACTERS: Measure = Measure { least: "minLength", most: "maxLength", unit: "character" };
const ITEMS: Measure = Measure { least: "minItems", most: "maxItems", unit: "item" };
const FIELDS: Measure = Measure { least: "minProperties", most: "maxProperties", unit: "field" };

struct Bound {
    keyword: &'static str,
    exclusive: &'static str,
    /// How a value outside it compares with it.
    beyond: Ordering,
    words: &'static str,
    exclusive_words: &'static str,
}

const MINIMUM: Bound = Bound {
    keyword: "minimum",
    exclusive: "exclusiveMinimum",
    beyond: Ordering::Less,
    words: "at least",
    exclusive_words: "more than",
};

const MAXIMUM: Bound = Bound {
    keyword: "maximum",
    exclusive: "exclusiveMaximum",
    beyond: Ordering::Greater,
    words: "at most",
    exclusive_words: "less than",
};

/// The type that the schema asks for, if the value does not have it.
fn unmet_type(value: &Value, schema: &Value) -> Option<&'static str> {
    let is_integer = value.as_i64().is_some() || number(value).is_some_and(is_nearly_whole);
    let (wanted, has_it) = match text(&schema["type"]) {
        _ if value.is_null() && schema["nullable"] == true => return None,
        _ if schema["x-kubernetes-int-or-string"] == true => {
            ("a whole number or a string", is_integer || value.is_string())
        }
        "object" => ("a map", value.is_object()),
        "array" => ("a list", value.is_array()),
        // The server leaves a list to the format, which only looks at strings.
        "string" if value.is_array() && format::named(text(&schema["format"])).is_some() => {
            return None;
        }
        "string" => ("a string", value.is_string()),
        "integer" => ("a whole number", is_integer),
        "number" => ("a number", number(value).is_some()),
        "boolean" => ("true or false", matches!(value, Value::Bool(_))),
        _ => return None,
    };
    (!has_it).then_some(wanted)
}

fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { number.as_f64() } else { None }
}

/// For a whole number, the server cuts off the limit's fraction.
fn compare(value: &Value, limit: &Value) -> Option<Ordering> {
    match value.as_i64() {
        Some(whole) => Some(whole.cmp(&(number(limit)? as i64))),
        None => number(value)?.partial_cmp(&number(limit)?),
    }
}

/// Likewise, so no whole number is a multiple of 0.5.
fn is_multiple(value: &Value, factor: f64) -> bool {
    match (value.as_i64(), number(value)) {
        (Some(whole), _) => factor >= 1.0 && whole % (factor as i64) == 0,
        (None, Some(real)) if factor < 1.0 => factor > 0.0 && is_nearly_whole(1.0 / factor * real),
        (None, real) => real.is_some_and(|real| is_nearly_whole(real / factor)),
    }
}

/// The server allows for rounding, but only just above a positive whole number.
fn is_nearly_whole(number: f64) -> bool {
    const LARGEST_EXACT: f64 = ((1_u64 << 53) - 1) as f64;
    let is_rounding = number >= 1.0 && number.fract() / (number + number.trunc()) < 1e-9;
    number.abs() <= LARGEST_EXACT && (number.fract() == 0.0 || is_rounding)
}

/// A value from the schema.
fn spelt(value: &Value) -> String {
    match value {
        Value::String(content) => quoted(content),
        Value::Number(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Null | Value::Array(_) | Value::Object(_) => "a value that its schema lists".into(),
    }
}
