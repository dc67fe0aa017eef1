//! Prepares a parsed expression for the `cel` crate's interpreter.
//!
//! The interpreter has no limit on cost, lacks some of Kubernetes' macros, and differs in a few
//! operators. Each is mended by putting calls into the tree, to the functions in `operators.rs`.
//! Their names start with `@`, which no expression can write.

use std::mem::take;

use cel::IdedExpr;
use cel::common::ast::operators::{
    CONDITIONAL, EQUALS, IN, INDEX, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_EQUALS,
    NOT_STRICTLY_FALSE, OPT_INDEX, OPT_SELECT,
};
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, ListExpr, LiteralValue, SelectExpr,
};

use super::freezing::{Fields, frozen_by};
use super::library::{PAY_FOR_PARTS, RESPELL, SPELL_PARTS, has_function};
use super::operators as op;
use crate::validate::expression::{is_function_of_known_versions, parse};

/// Of the tree as it is evaluated, in which most calls are two levels.
const MAX_DEPTH: usize = 400;

/// What this rewrite takes for each level in a debug build, with room to spare.
const STACK_PER_LEVEL: usize = 16 << 10;

/// The variables that are handed in, which may hold a failure in place of a value.
const INPUTS: &[&str] = &["self", "oldSelf"];

/// The variable in which the parser's macros gather their result.
const ACCUMULATOR: &str = "@result";

pub struct Program {
    pub tree: IdedExpr,
    pub nodes: usize,
    pub depth: usize,
    pub reads_old_self: bool,
    pub has_optional_access: bool,
    pub frozen: Vec<Fields>,
}

/// None for a tree that is too deep, or that builds a message, which only mutating policies can.
pub fn prepare(mut tree: IdedExpr) -> Option<Program> {
    let frozen = frozen_by(&tree);
    let mut rewriter = Rewriter::default();
    rewriter.node(&mut tree, 0)?;
    let Rewriter { nodes, depth, reads_old_self, has_optional_access } = rewriter;
    Some(Program { tree, nodes, depth, reads_old_self, has_optional_access, frozen })
}

/// The name under which one of a policy's `variables` is in scope.
pub fn variable(name: &str) -> String {
    format!("@variables.{name}")
}

#[derive(Default)]
struct Rewriter {
    /// How many have been met so far.
    nodes: usize,
    depth: usize,
    reads_old_self: bool,
    has_optional_access: bool,
}

impl Rewriter {
    fn node(&mut self, node: &mut IdedExpr, depth: usize) -> Option<()> {
        self.nodes += 1;
        self.depth = self.depth.max(depth + 1);
        if self.depth > MAX_DEPTH {
            return None;
        }
        stacker::maybe_grow(2 * STACK_PER_LEVEL, 64 * STACK_PER_LEVEL, || {
            expand_macro(node)?;
            self.parts(node, depth + 1)
        })
    }

    fn parts(&mut self, node: &mut IdedExpr, depth: usize) -> Option<()> {
        match &mut node.expr {
            Expr::Literal(_) => {}
            Expr::Ident(name) if name == "authorizer" => *node = call(op::AUTHORIZER, []),
            Expr::Ident(name) => {
                self.reads_old_self |= name == "oldSelf";
                if INPUTS.contains(&name.as_str()) || name.starts_with(&variable("")) {
                    *node = call(op::READ, [take(node)]);
                }
            }
            Expr::Select(select) => self.node(&mut select.operand, depth)?,
            Expr::Call(called) => self.call(called, depth)?,
            Expr::Comprehension(each) => self.comprehension(each, depth)?,
            Expr::List(list) => {
                list.elements.iter_mut().try_for_each(|item| self.operand(item, depth))?;
            }
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    let EntryExpr::MapEntry(entry) = &mut entry.expr else { return None };
                    self.operand(&mut entry.key, depth)?;
                    self.operand(&mut entry.value, depth)?;
                }
            }
            Expr::Struct(_) | Expr::Unspecified => return None,
        }
        Some(())
    }

    /// What is copied or read whole is paid for by its size.
    fn operand(&mut self, node: &mut IdedExpr, depth: usize) -> Option<()> {
        self.node(node, depth + 1)?;
        match &node.expr {
            Expr::Literal(LiteralValue::String(text)) => self.nodes += text.len() / 32,
            Expr::Literal(LiteralValue::Bytes(bytes)) => self.nodes += bytes.len() / 32,
            // The interpreter appends in place only to a bare `@result + [item]`.
            Expr::Literal(_) | Expr::List(_) | Expr::Map(_) => {}
            Expr::Ident(name) if name == ACCUMULATOR => {}
            _ => *node = call(op::PAY, [take(node)]),
        }
        Some(())
    }

    fn call(&mut self, called: &mut CallExpr, depth: usize) -> Option<()> {
        // In `sets.contains(a, b)`, what stands before the dot is no value.
        if let Some(namespace) = called.target.as_deref().and_then(name_of) {
            let whole_name = format!("{namespace}.{}", called.func_name);
            if has_function(&whole_name) {
                (called.func_name, called.target) = (whole_name, None);
            }
        }
        let name = called.func_name.as_str();
        // As an error, it could be taken for one that the server has too.
        if name.chars().all(char::is_alphanumeric) && !is_function_of_known_versions(name) {
            called.func_name = op::UNSUPPORTED.into();
            (called.target, called.args) = (None, Vec::new());
            return Some(());
        }
        self.has_optional_access |= name == OPT_SELECT || name == OPT_INDEX;
        let is_logical =
            [CONDITIONAL, LOGICAL_AND, LOGICAL_OR, LOGICAL_NOT, NOT_STRICTLY_FALSE].contains(&name);
        for argument in called.target.as_deref_mut().into_iter().chain(&mut called.args) {
            if is_logical { self.node(argument, depth)? } else { self.operand(argument, depth)? }
        }
        match name {
            EQUALS => called.func_name = op::EQUALS.into(),
            NOT_EQUALS => called.func_name = op::DIFFERS.into(),
            IN => called.func_name = op::IS_IN.into(),
            "format" => wrap(called.args.first_mut(), SPELL_PARTS),
            "split" => wrap(called.target.as_deref_mut(), PAY_FOR_PARTS),
            "string" => wrap(called.args.first_mut(), RESPELL),
            _ => {}
        }
        Some(())
    }

    /// A loop pays ahead for all of its turns.
    fn comprehension(&mut self, each: &mut ComprehensionExpr, depth: usize) -> Option<()> {
        self.operand(&mut each.iter_range, depth + 1)?;
        self.operand(&mut each.accu_init, depth)?;
        self.node(&mut each.result, depth)?;
        let before = self.nodes;
        self.node(&mut each.loop_cond, depth)?;
        self.node(&mut each.loop_step, depth)?;
        let steps_per_turn = number(self.nodes - before);
        each.iter_range = call(op::PAY_FOR_TURNS, [take(&mut each.iter_range), steps_per_turn]);
        Some(())
    }
}

fn wrap(argument: Option<&mut IdedExpr>, function: &str) {
    if let Some(argument) = argument {
        *argument = call(function, [take(argument)]);
    }
}

/// Replaces what the interpreter cannot do with what it can. The parts are rewritten afterwards.
fn expand_macro(node: &mut IdedExpr) -> Option<()> {
    match &mut node.expr {
        Expr::Select(SelectExpr { operand, field, test }) => {
            let is_variable = name_of(operand) == Some("variables");
            match (is_variable, *test) {
                (true, false) => *node = name(&variable(field)),
                (true, true) => *node = call(op::IS_DEFINED, [name(&variable(field))]),
                (false, true) => *node = call(op::HAS, [take(operand), text(field)]),
                (false, false) => {}
            }
        }
        Expr::Call(CallExpr { func_name, target: Some(target), args }) => {
            match (func_name.as_str(), args.len()) {
                ("or" | "orValue", 1) | ("optMap" | "optFlatMap", 2) => {
                    *node = on_optional(func_name, take(target), take(args))?;
                }
                ("all" | "exists" | "existsOne" | "exists_one", 3)
                | ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => {
                    *node = with_two_variables(func_name, take(target), take(args))?;
                }
                _ => {}
            }
        }
        Expr::Call(CallExpr { func_name, args, .. }) if func_name == OPT_SELECT => {
            if let [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }] =
                &args[..]
                && name_of(operand) == Some("variables")
            {
                *node = call("optional.of", [name(&variable(field))]);
            }
        }
        _ => {}
    }
    Some(())
}

/// Only the branch that is taken is evaluated.
fn on_optional(function: &str, optional: IdedExpr, mut args: Vec<IdedExpr>) -> Option<IdedExpr> {
    const HELD: &str = "@optional";
    let last = args.pop()?;
    let content = method(name(HELD), "value");
    let (if_full, if_empty) = match function {
        "or" => (name(HELD), last),
        "orValue" => (content, last),
        _ => {
            let mapped = bind(name_of(args.first()?)?, content, last);
            let mapped = if function == "optMap" { call("optional.of", [mapped]) } else { mapped };
            (mapped, call("optional.none", []))
        }
    };
    let choice = call(CONDITIONAL, [method(name(HELD), "hasValue"), if_full, if_empty]);
    Some(bind(HELD, optional, choice))
}

/// As the loop with one variable, over pairs of a key and a value.
fn with_two_variables(
    function: &str,
    range: IdedExpr,
    mut args: Vec<IdedExpr>,
) -> Option<IdedExpr> {
    const PAIR: &str = "@pair";
    let mut body = args.pop()?;
    let filter =
        if args.len() == 3 { args.pop()? } else { literal(LiteralValue::Boolean(true.into())) };
    let (key, value) = (name_of(args.first()?)?, name_of(args.get(1)?)?);
    let with_pair = |inner: IdedExpr| {
        let part = |position| call(INDEX, [name(PAIR), number(position)]);
        bind(key, part(0), bind(value, part(1), inner))
    };
    if function == "transformMap" {
        body = call(op::ENTRY, [name(key), body]);
    }
    let is_transform = function.starts_with("transform");
    let template = if is_transform {
        "x.map(x, FILTER, BODY)".into()
    } else {
        format!("x.{function}(x, BODY)")
    };
    let Expr::Comprehension(mut each) = parse(&template).ok()?.expr else { return None };
    each.iter_range = call(op::PAIRS, [range]);
    each.iter_var = PAIR.into();
    fill_in(&mut each.loop_step, "BODY", &mut Some(with_pair(body)));
    // The filter comes first in the step, so a body that mentions its placeholder is never searched.
    fill_in(&mut each.loop_step, "FILTER", &mut is_transform.then(|| with_pair(filter)));
    let each = IdedExpr { id: 0, expr: Expr::Comprehension(each) };
    Some(if function.starts_with("transformMap") { call(op::MERGE, [each]) } else { each })
}

/// Replaces the first use of a name in a template's step.
fn fill_in(node: &mut IdedExpr, placeholder: &str, part: &mut Option<IdedExpr>) {
    match &mut node.expr {
        _ if part.is_none() => {}
        Expr::Ident(found) if found == placeholder => *node = part.take().unwrap_or_default(),
        Expr::Call(CallExpr { args: inner, .. }) | Expr::List(ListExpr { elements: inner, .. }) => {
            inner.iter_mut().for_each(|inner| fill_in(inner, placeholder, part));
        }
        _ => {}
    }
}

/// A loop of no turns, whose accumulator is the variable.
fn bind(variable: &str, value: IdedExpr, body: IdedExpr) -> IdedExpr {
    let never = || literal(LiteralValue::Boolean(false.into()));
    let each = ComprehensionExpr {
        iter_range: IdedExpr { id: 0, expr: Expr::List(ListExpr::default()) },
        iter_var: "@unused".into(),
        iter_var2: None,
        accu_var: variable.into(),
        accu_init: value,
        loop_cond: never(),
        loop_step: never(),
        result: body,
    };
    IdedExpr { id: 0, expr: Expr::Comprehension(Box::new(each)) }
}

fn call<const N: usize>(function: &str, args: [IdedExpr; N]) -> IdedExpr {
    let called = CallExpr { func_name: function.into(), target: None, args: args.into() };
    IdedExpr { id: 0, expr: Expr::Call(called) }
}

fn method(target: IdedExpr, function: &str) -> IdedExpr {
    let called =
        CallExpr { func_name: function.into(), target: Some(target.into()), args: Vec::new() };
    IdedExpr { id: 0, expr: Expr::Call(called) }
}

fn name(name: &str) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Ident(name.into()) }
}

fn name_of(node: &IdedExpr) -> Option<&str> {
    if let Expr::Ident(name) = &node.expr { Some(name) } else { None }
}

fn literal(value: LiteralValue) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Literal(value) }
}

fn text(text: &str) -> IdedExpr {
    literal(LiteralValue::String(text.to_owned().into()))
}

fn number(number: usize) -> IdedExpr {
    literal(LiteralValue::Int(i64::try_from(number).unwrap_or(i64::MAX).into()))
}
