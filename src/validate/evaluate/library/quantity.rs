//! Resource quantities.

use std::cmp::Ordering;

use cel::ExecutionError;
use cel::common::types::{DYN_TYPE as ANY, STRING_TYPE as TEXT, Type};
use cel::common::value::CowVal;

use super::{Args, Given, Library, Native, cannot_use, give, int, opaque_type, text};
use crate::kube::quantity;
use crate::validate::evaluate::{Doubt, meter};

const BILLION: i128 = 1_000_000_000;

#[derive(Clone, Copy, Debug)]
struct Quantity {
    billionths: i128,
    /// To the server, `1000m` and `1.0` are no integers: it goes by how they are written.
    is_integer: bool,
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.billionths == other.billionths
    }
}

impl Native for Quantity {
    const TYPE: &'static Type = opaque_type!("kubernetes.Quantity");
}

pub fn add_to(library: &mut Library) {
    let own = Quantity::declared;
    library.add_type::<Quantity>();
    library.function("quantity", [TEXT], |args| give(parse(text(&args[0])?)?));
    library.function("isQuantity", [TEXT], |args| give(is_quantity(text(&args[0])?)));
    library.function("sign", [own()], sign);
    library.method(own(), "sign", [], sign);
    library.method(own(), "isInteger", [], |args| give(as_integer(&args[0])?.is_some()));
    library
        .method(own(), "asInteger", [], |args| give(as_integer(&args[0])?.ok_or_else(cannot_use)?));
    library.method(own(), "asApproximateFloat", [], |args| {
        give(Quantity::of(&args[0])?.billionths as f64 / BILLION as f64)
    });
    library.method(own(), "compareTo", [own()], |args| give(compare(&args)? as i64));
    library.method(own(), "isLessThan", [own()], |args| give(compare(&args)?.is_lt()));
    library.method(own(), "isGreaterThan", [own()], |args| give(compare(&args)?.is_gt()));
    library.method(own(), "add", [ANY], |args| combine(&args, i128::checked_add));
    library.method(own(), "sub", [ANY], |args| combine(&args, i128::checked_sub));
}

fn is_quantity(text: &str) -> bool {
    text == text.trim() && quantity::is_readable(text)
}

fn parse(text: &str) -> Result<Quantity, ExecutionError> {
    if !is_quantity(text) {
        return Err(cannot_use());
    }
    let billionths =
        quantity::amount(&text.into()).ok_or_else(|| meter::doubt(Doubt::Unsupported))?;
    Ok(Quantity { billionths, is_integer: is_written_as_integer(text) })
}

/// Whether the server reads it into 64 bits and a power of ten that is not negative.
fn is_written_as_integer(text: &str) -> bool {
    let text = text.trim_start_matches(['+', '-']);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, suffix) = text.split_at(end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole_digits = whole.trim_start_matches('0').len().max(1);
    let step_of = |prefix: &str| "KMGTPE".find(&prefix.to_uppercase()).map_or(0, |at| at + 1);
    if let Some(prefix) = suffix.strip_suffix('i') {
        return fraction.is_empty() && whole_digits + 3 * step_of(prefix) < 15;
    }
    let power = match suffix {
        "" => Some(0),
        "n" | "u" | "m" => None,
        _ if suffix.len() == 1 => Some(3 * step_of(suffix)),
        _ => suffix[1..].parse().ok(),
    };
    whole_digits + fraction.len() <= 18 && power.is_some_and(|power| power >= fraction.len())
}

fn as_integer(value: &CowVal) -> Result<Option<i64>, ExecutionError> {
    let quantity = Quantity::of(value)?;
    Ok(i64::try_from(quantity.billionths / BILLION).ok().filter(|_| quantity.is_integer))
}

fn sign<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    give(Quantity::of(&args[0])?.billionths.signum() as i64)
}

fn compare(args: &Args) -> Result<Ordering, ExecutionError> {
    Ok(Quantity::of(&args[0])?.billionths.cmp(&Quantity::of(&args[1])?.billionths))
}

/// The second operand may be an integer.
fn combine<'b, 'v>(args: &Args, operation: fn(i128, i128) -> Option<i128>) -> Given<'b, 'v> {
    let left = *Quantity::of(&args[0])?;
    let right = match int(&*args[1]) {
        Ok(whole) => Quantity { billionths: i128::from(whole) * BILLION, is_integer: true },
        Err(_) => *Quantity::of(&args[1])?,
    };
    let billionths = operation(left.billionths, right.billionths);
    let is_integer = match (left.billionths, right.billionths) {
        (_, 0) => left.is_integer,
        (0, _) => right.is_integer,
        _ => left.is_integer && right.is_integer,
    };
    give(Quantity {
        billionths: billionths.ok_or_else(|| meter::doubt(Doubt::Unsupported))?,
        is_integer,
    })
}
