//! Whether a transition rule freezes fields, and does nothing else.
//!
//! That is `self == oldSelf` for a value or for fields in it, under any guards on the old value and on
//! whether those fields are set. No edit of the manifest gets past such a rule, so the object has to
//! be replaced. A rule that reads `self` in any other way may have a way out.

use cel::IdedExpr;
use cel::common::ast::operators::{CONDITIONAL, EQUALS, LOGICAL_AND, LOGICAL_OR, OPT_SELECT};
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue};

use crate::validate::expression::unescaped;

/// The names on the way down from `self`.
pub type Fields = Vec<String>;

/// Empty for any other rule.
pub fn frozen_by(rule: &IdedExpr) -> Vec<Fields> {
    let mut tested = Vec::new();
    let frozen = demanded(rule, &mut tested).unwrap_or_default();
    let is_guard = |tested: &Fields| frozen.iter().any(|fields| fields.starts_with(tested));
    if tested.iter().all(is_guard) { frozen } else { Vec::new() }
}

/// The fields that this part of a rule needs to be equal. None if it offers a choice between such
/// demands, or reads `self` otherwise. `tested` gets the fields of which it only asks if they are set.
fn demanded(node: &IdedExpr, tested: &mut Vec<Fields>) -> Option<Vec<Fields>> {
    if let Some(fields) = compared_with_old(node) {
        return Some(vec![fields]);
    }
    let (function, args) = match &node.expr {
        Expr::Call(call) => (call.func_name.as_str(), &call.args[..]),
        _ => ("", &[][..]),
    };
    match (function, args) {
        (LOGICAL_AND, [left, right]) => {
            Some([demanded(left, tested)?, demanded(right, tested)?].concat())
        }
        (LOGICAL_OR, [left, right]) => {
            let (left, right) = (demanded(left, tested)?, demanded(right, tested)?);
            (left.is_empty() || right.is_empty()).then(|| [left, right].concat())
        }
        (CONDITIONAL, [condition, then, otherwise]) if is_only_a_guard(condition, tested) => {
            Some([demanded(then, tested)?, demanded(otherwise, tested)?].concat())
        }
        _ => is_only_a_guard(node, tested).then(Vec::new),
    }
}

/// Whether it asks nothing of `self` but which fields are set.
fn is_only_a_guard(guard: &IdedExpr, tested: &mut Vec<Fields>) -> bool {
    let mut pending = vec![guard];
    while let Some(node) = pending.pop() {
        match (&node.expr, Access::of(node)) {
            (Expr::Select(select), Some(Access { variable: "self", fields })) if select.test => {
                tested.push(fields)
            }
            (_, Some(Access { variable: "self", .. })) => return false,
            (_, Some(_)) => {}
            (_, None) => pending.extend(parts_of(node)),
        }
    }
    true
}

/// Such as `self.a.b`, `has(self.a)` or `oldSelf.value().?a`.
struct Access<'a> {
    variable: &'a str,
    fields: Fields,
}

impl<'a> Access<'a> {
    fn of(mut node: &'a IdedExpr) -> Option<Self> {
        let mut fields = Vec::new();
        loop {
            node = match &node.expr {
                Expr::Ident(variable) => {
                    fields.reverse();
                    return Some(Self { variable, fields });
                }
                Expr::Select(select) => {
                    fields.push(unescaped(&select.field));
                    &select.operand
                }
                Expr::Call(CallExpr { func_name, target: Some(target), .. })
                    if func_name == "value" =>
                {
                    target
                }
                Expr::Call(CallExpr { func_name, args, .. }) if func_name == OPT_SELECT => {
                    let Expr::Literal(LiteralValue::String(field)) = &args.get(1)?.expr else {
                        return None;
                    };
                    fields.push(unescaped(field));
                    args.first()?
                }
                _ => return None,
            };
        }
    }
}

fn compared_with_old(node: &IdedExpr) -> Option<Fields> {
    let Expr::Call(CallExpr { func_name, args, .. }) = &node.expr else { return None };
    let [left, right] = &args[..] else { return None };
    let (left, right) = (Access::of(left).filter(|_| func_name == EQUALS)?, Access::of(right)?);
    let are_both =
        matches!((left.variable, right.variable), ("self", "oldSelf") | ("oldSelf", "self"));
    (are_both && left.fields == right.fields).then_some(left.fields)
}

fn parts_of(node: &IdedExpr) -> Vec<&IdedExpr> {
    match &node.expr {
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Expr::Comprehension(each) => vec![&each.iter_range, &each.loop_step],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(map) => {
            let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => Some([&entry.key, &entry.value]),
                EntryExpr::StructField(_) => None,
            });
            entries.flatten().collect()
        }
        Expr::Select(select) => vec![&select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => Vec::new(),
    }
}
