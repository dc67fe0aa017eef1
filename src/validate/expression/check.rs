//! The walk that works out an expression's type, and stops at what surely does not compile.

use cel::IdedExpr;
use cel::common::ast::operators as op;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue};

use super::{RESERVED, Sort, Variable, functions};
use crate::data::value::Value;
use crate::validate::at::either;
use crate::validate::pattern;

/// What lies deeper in the tree is not looked at.
const MAX_DEPTH: usize = 48;

type Checked<'a> = Result<Sort<'a>, Fault>;

pub struct Fault {
    /// It starts with a verb, and has none of the expression's text.
    pub demand: String,
    /// The name in the expression that is to blame, if one is.
    pub word: Option<String>,
}

impl Fault {
    fn at(word: &str, demand: impl Into<String>) -> Self {
        Self { demand: demand.into(), word: Some(word.into()) }
    }
}

impl<Demand: Into<String>> From<Demand> for Fault {
    fn from(demand: Demand) -> Self {
        Self { demand: demand.into(), word: None }
    }
}

const NO_SUCH_FIELD: &str = "cannot select a field that is not declared";
const NO_SUCH_FUNCTION: &str = "cannot call a function that Kubernetes does not have";
const MIXED_TYPES: &str = "cannot compare or combine values of different types";
const NOT_A_CONDITION: &str = "must have true or false wherever it has a condition";

pub struct Checker<'a, 'v> {
    given: &'v [Variable<'a>],
    /// The minor version of Kubernetes. None if it has no table, and so may have any function.
    minor: Option<u8>,
    /// What the macros around this place declare, the innermost last.
    bound: Vec<(&'v str, Sort<'a>)>,
    used: Vec<&'a str>,
    depth: usize,
    has_seen_all: bool,
}

impl<'a, 'v> Checker<'a, 'v> {
    pub fn new(given: &'v [Variable<'a>], minor: Option<u8>) -> Self {
        Self { given, minor, bound: Vec::new(), used: Vec::new(), depth: 0, has_seen_all: true }
    }

    pub fn used_variables(self) -> Option<Vec<&'a str>> {
        self.has_seen_all.then_some(self.used)
    }

    pub fn sort_of(&mut self, node: &'v IdedExpr) -> Checked<'a> {
        if self.depth == MAX_DEPTH {
            self.has_seen_all = false;
            return Ok(Sort::Unknown);
        }
        self.depth += 1;
        let sort = self.node(&node.expr);
        self.depth -= 1;
        sort
    }

    fn node(&mut self, node: &'v Expr) -> Checked<'a> {
        match node {
            Expr::Literal(literal) => Ok(sort_of_literal(literal)),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(select) => {
                let operand = self.sort_of(&select.operand)?;
                let field = self.field(operand, &select.field)?;
                Ok(if select.test { Sort::Bool } else { field })
            }
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            Expr::List(list) => self.each(&list.elements).map(|_| Sort::List(&Value::Null)),
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.sort_of(&entry.key)?;
                        self.sort_of(&entry.value)?;
                    }
                }
                Ok(Sort::Map(&Value::Null))
            }
            Expr::Struct(_) | Expr::Unspecified => {
                self.has_seen_all = false;
                Ok(Sort::Unknown)
            }
        }
    }

    fn each(&mut self, nodes: &'v [IdedExpr]) -> Result<Vec<Sort<'a>>, Fault> {
        nodes.iter().map(|node| self.sort_of(node)).collect()
    }

    fn field(&self, operand: Sort<'a>, name: &str) -> Checked<'a> {
        let is_in_crd = self.given.iter().any(|variable| variable.name == "self");
        if is_in_crd && operand.is_object() && RESERVED.contains(&name) {
            self.needs(name, Some(functions::RESERVED_FIELDS))?;
        }
        operand.field(name).ok_or_else(|| Fault::at(name, NO_SUCH_FIELD))
    }

    /// `since` is the first minor version that has this word, unless all do.
    fn needs(&self, word: &str, since: Option<u8>) -> Result<(), Fault> {
        match (self.minor, since) {
            (Some(minor), Some(since)) if minor < since => {
                Err(Fault::at(word, format!("cannot use that before Kubernetes 1.{since}")))
            }
            _ => Ok(()),
        }
    }

    fn variable(&mut self, name: &str) -> Checked<'a> {
        let name = name.trim_start_matches('.');
        if let Some((_, sort)) = self.bound.iter().rfind(|(bound, _)| *bound == name) {
            return Ok(*sort);
        }
        if let Some(variable) = self.given.iter().find(|variable| variable.name == name) {
            self.used.push(variable.name);
            return Ok(variable.sort);
        }
        if functions::is_global(name) {
            self.needs(name, functions::global_since(name))?;
            return Ok(Sort::Unknown);
        }
        let names = self.given.iter().map(|variable| format!("`{}`", variable.name));
        Err(Fault::at(name, format!("can use no variable here other than {}", either(names))))
    }

    fn comprehension(&mut self, comprehension: &'v ComprehensionExpr) -> Checked<'a> {
        if let Some(second) = &comprehension.iter_var2 {
            self.needs(second, Some(functions::TWO_VARIABLES))?;
        }
        let item = match self.sort_of(&comprehension.iter_range)? {
            Sort::List(_) | Sort::Map(_) if comprehension.iter_var2.is_some() => Sort::Unknown,
            Sort::List(items) => Sort::of(items),
            Sort::Map(_) | Sort::Unknown | Sort::Dynamic => Sort::Unknown,
            _ => return Err("can loop only over a list or a map".into()),
        };
        let outer = self.bound.len();
        let accumulated = self.sort_of(&comprehension.accu_init)?;
        self.bound.push((&comprehension.accu_var, accumulated));
        self.bound.push((&comprehension.iter_var, item));
        self.bound.extend(comprehension.iter_var2.as_deref().map(|name| (name, Sort::Unknown)));
        self.sort_of(&comprehension.loop_step)?;
        let result = self.sort_of(&comprehension.result);
        self.bound.truncate(outer);
        result
    }

    fn call(&mut self, call: &'v CallExpr) -> Checked<'a> {
        let receiver = call.target.as_ref().map(|target| self.sort_of(target)).transpose()?;
        let name = call.func_name.trim_start_matches('.');
        self.needs(name, functions::function_since(name))?;
        if functions::binds_variables(name) {
            if matches!(name, "all" | "exists") {
                self.needs(name, Some(functions::TWO_VARIABLES))?;
            }
            return self.binder(&call.args);
        }
        let arguments = self.each(&call.args)?;
        let is_qualified = call.target.as_ref().is_some_and(
            |target| matches!(&target.expr, Expr::Ident(name) if functions::is_global(name)),
        );
        if is_qualified {
            Ok(Sort::Unknown)
        } else if name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            if let (op::OPT_SELECT, [operand, _], Some(field)) =
                (name, &arguments[..], call.args.get(1).and_then(literal_text))
            {
                self.field(*operand, field)?;
            }
            operator(name, &arguments)
        } else {
            if let Some(receiver) = receiver {
                method(receiver, name, &call.args)?;
            }
            match functions::result_of(name) {
                _ if is_default_of_dynamic(call, receiver) => Ok(Sort::Dynamic),
                Some(sort) => Ok(sort),
                None if self.minor.is_none() => Ok(Sort::Unknown),
                None => Err(Fault::at(name, NO_SUCH_FUNCTION)),
            }
        }
    }

    /// Such as `list.all(index, item, …)`.
    fn binder(&mut self, arguments: &'v [IdedExpr]) -> Checked<'a> {
        let outer = self.bound.len();
        for (position, argument) in arguments.iter().enumerate() {
            match &argument.expr {
                Expr::Ident(name) if position < 2 && position + 1 < arguments.len() => {
                    // The second argument of `cel.bind` is a use, and not a declaration.
                    self.has_seen_all &= self.given.iter().all(|given| given.name != name);
                    self.bound.push((name, Sort::Unknown));
                }
                _ => drop(self.sort_of(argument)?),
            }
        }
        self.bound.truncate(outer);
        Ok(Sort::Unknown)
    }
}

/// Such as `object.?spec.?paused.orValue(false)`, which is of no certain type.
fn is_default_of_dynamic(call: &CallExpr, receiver: Option<Sort>) -> bool {
    let is_optional = call.target.as_ref().is_some_and(
        |target| matches!(&target.expr, Expr::Call(inner) if inner.func_name == op::OPT_SELECT),
    );
    call.func_name == "orValue" && is_optional && matches!(receiver, Some(Sort::Dynamic))
}

fn sort_of_literal(literal: &LiteralValue) -> Sort<'static> {
    match literal {
        LiteralValue::Boolean(_) => Sort::Bool,
        LiteralValue::Int(_) => Sort::Int,
        LiteralValue::Double(_) => Sort::Double,
        LiteralValue::String(_) => Sort::Text,
        LiteralValue::Null => Sort::Null,
        LiteralValue::Bytes(_) | LiteralValue::UInt(_) => Sort::Unknown,
    }
}

fn literal_text(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

fn method(receiver: Sort, name: &str, arguments: &[IdedExpr]) -> Result<(), String> {
    let needs_text = matches!(name, "contains" | "startsWith" | "endsWith" | "matches");
    if needs_text && receiver.clashes_with(Sort::Text) {
        return Err(format!("can call `{name}` only on a string"));
    }
    if matches!(name, "hasValue" | "orValue" | "value") && receiver.is_definite() {
        return Err(format!("can call `{name}` only on an optional value"));
    }
    match arguments.first().and_then(literal_text).filter(|_| name == "matches") {
        Some(literal) => pattern::check(literal).map_err(|fault| {
            format!("must give `matches` a regular expression as Go has them: {fault}")
        }),
        None => Ok(()),
    }
}

fn operator<'a>(name: &str, operands: &[Sort<'a>]) -> Checked<'a> {
    let is_no_condition = |sort: &Sort| sort.is_definite() && !matches!(sort, Sort::Bool);
    match (name, operands) {
        (op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT, _) => {
            if operands.iter().any(is_no_condition) {
                Err(NOT_A_CONDITION.into())
            } else {
                Ok(Sort::Bool)
            }
        }
        (op::CONDITIONAL, [condition, ..]) if is_no_condition(condition) => {
            Err(NOT_A_CONDITION.into())
        }
        (op::CONDITIONAL, &[_, Sort::Dynamic, _] | &[_, _, Sort::Dynamic]) => Ok(Sort::Dynamic),
        (op::CONDITIONAL, &[_, left, right])
        | (op::ADD | op::SUBSTRACT | op::MULTIPLY | op::DIVIDE | op::MODULO, &[left, right]) => {
            common_sort(left, right)
        }
        (op::EQUALS | op::NOT_EQUALS, &[left, right]) => {
            common_sort(left, right).map(|_| Sort::Bool)
        }
        (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, &[left, right]) => {
            if !(left.is_number() && right.is_number()) {
                common_sort(left, right)?;
            }
            Ok(Sort::Bool)
        }
        (op::IN, &[_, whole]) | (op::INDEX, &[whole, _]) if whole.is_object() => {
            Err("must reach an object's fields with a dot and `has()`, and not as a map's keys"
                .into())
        }
        (op::IN, &[item, Sort::List(items)]) => {
            common_sort(item, Sort::of(items)).map(|_| Sort::Bool)
        }
        (op::IN, _) => Ok(Sort::Bool),
        (op::INDEX | op::OPT_SELECT, &[Sort::Dynamic, _]) => Ok(Sort::Dynamic),
        (op::NEGATE, &[number]) if number.is_number() => Ok(number),
        (op::INDEX, &[Sort::List(inner) | Sort::Map(inner), _]) => Ok(Sort::of(inner)),
        _ => Ok(Sort::Unknown),
    }
}

/// For two operands that have to be of one type.
fn common_sort<'a>(left: Sort<'a>, right: Sort<'a>) -> Checked<'a> {
    if left.clashes_with(right) {
        return Err(MIXED_TYPES.into());
    }
    let is_scalar = matches!(left, Sort::Bool | Sort::Int | Sort::Double | Sort::Text);
    Ok(if is_scalar && left.is_like(right) { left } else { Sort::Unknown })
}
