//! The functions on strings in which the crate differs from the server, or could take without bound.

use cel::ExecutionError;
use cel::common::types::{
    CelDouble, CelList, CelString, DOUBLE_TYPE as DOUBLE, DYN_TYPE as ANY, INT_TYPE as INT, Kind,
    LIST_TYPE as LIST, STRING_TYPE as TEXT,
};
use cel::common::value::{CowVal, Val};

use super::lists::index;
use super::{Args, Given, IntoCel, Library, cannot_use, give, int, items_of, text, wrong_type};
use crate::validate::evaluate::operators::{entry_of, pay_for_copy};
use crate::validate::evaluate::{Doubt, meter};

/// `rewrite.rs` puts these around what `split`, `string` and `format` get.
pub const PAY_FOR_PARTS: &str = "@payForParts";
pub const RESPELL: &str = "@respell";
pub const SPELL_PARTS: &str = "@spellParts";

/// Splitting can make a string of each byte.
const BYTES_PER_PART: usize = 2;

pub fn add_to(library: &mut Library) {
    library.method(TEXT, "indexOf", [ANY], |args| search(&args, Direction::Forward));
    library.method(TEXT, "indexOf", [ANY, INT], |args| search(&args, Direction::Forward));
    library.method(TEXT, "lastIndexOf", [ANY], |args| search(&args, Direction::Backward));
    library.method(TEXT, "lastIndexOf", [ANY, INT], |args| search(&args, Direction::Backward));
    library.method(TEXT, "replace", [ANY, TEXT], replace);
    library.method(TEXT, "replace", [ANY, TEXT, INT], replace);
    library.method(ANY, "join", [], join);
    library.method(ANY, "join", [TEXT], join);
    library.function(RESPELL, [DOUBLE], |args| {
        give(as_go_writes(*args[0].downcast_ref::<CelDouble>().ok_or_else(wrong_type)?.inner()))
    });
    library.function(RESPELL, [ANY], |mut args| Ok(args.remove(0)));
    library.function(SPELL_PARTS, [LIST], spell_parts);
    library.function(PAY_FOR_PARTS, [ANY], |mut args| {
        meter::spend(text(&args[0])?.len() / BYTES_PER_PART)?;
        Ok(args.remove(0))
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Backward,
}

/// Positions count characters. The optional third argument is where a match may start at the
/// earliest, or at the latest.
fn search<'b, 'v>(args: &Args, direction: Direction) -> Given<'b, 'v> {
    let (whole, part) = (text(&args[0])?, text(&args[1])?);
    let start = args.get(2).map(|position| byte_at(whole, int(&**position)?)).transpose()?;
    let found = match (direction, start) {
        (Direction::Forward, start) => {
            let start = start.unwrap_or(0);
            whole[start..].find(part).map(|found| start + found)
        }
        (Direction::Backward, None) => whole.rfind(part),
        (Direction::Backward, Some(start)) if start == whole.len() && !part.is_empty() => None,
        (Direction::Backward, Some(start)) => {
            whole[..whole.floor_char_boundary(start + part.len())].rfind(part)
        }
    };
    give(index(found.map(|found| whole[..found].chars().count())))
}

fn byte_at(text: &str, position: i64) -> Result<usize, ExecutionError> {
    let position = usize::try_from(position).map_err(|_| cannot_use())?;
    Ok(text.char_indices().nth(position).map_or(text.len(), |(byte, _)| byte))
}

fn replace<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let (whole, old, new) = (text(&args[0])?, text(&args[1])?, text(&args[2])?);
    let most = args.get(3).map(|count| int(&**count)).transpose()?;
    let most = most.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
    meter::spend_on_text(whole.matches(old).take(most).count().saturating_mul(new.len()))?;
    give(whole.replacen(old, new, most))
}

fn join<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let separator = args.get(1).map_or(Ok(""), text)?;
    let mut parts = Vec::new();
    let mut bytes = 0_usize;
    for item in items_of(&*args[0])? {
        let part = item.downcast_ref::<CelString>().ok_or_else(wrong_type)?.inner();
        bytes = bytes.saturating_add(part.len() + separator.len());
        parts.push(part);
    }
    meter::spend_on_text(bytes)?;
    give(parts.join(separator))
}

/// The arguments of `format`, with each list and map already written as the server writes it.
fn spell_parts<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let mut arguments = Vec::new();
    for argument in items_of(&*args[0])? {
        arguments.push(match argument.get_type().kind() {
            Kind::List | Kind::Map => spelt(argument)?.into_cel(),
            _ => pay_for_copy(argument).map(|()| argument.clone_as_boxed())?,
        });
    }
    Ok(CowVal::owned(CelList::from(arguments)))
}

fn spelt(value: &dyn Val) -> Result<String, ExecutionError> {
    let mut parts = Vec::new();
    let spelling = match value.get_type().kind() {
        Kind::List => {
            items_of(value)?
                .into_iter()
                .try_for_each(|item| spelt(item).map(|it| parts.push(it)))?;
            format!("[{}]", parts.join(", "))
        }
        Kind::Map => {
            for key in items_of(value)? {
                parts.push(format!("{}:{}", spelt(key)?, spelt(&*entry_of(value, key)?)?));
            }
            parts.sort_unstable();
            format!("{{{}}}", parts.join(", "))
        }
        _ => match cel::Value::try_from(value) {
            Ok(cel::Value::Bool(flag)) => flag.to_string(),
            Ok(cel::Value::Float(number)) => format!("{number:.6}"),
            Ok(cel::Value::Int(number)) => number.to_string(),
            Ok(cel::Value::Null) => "null".into(),
            Ok(cel::Value::String(content)) => format!("{content:?}"),
            Ok(cel::Value::UInt(number)) => number.to_string(),
            _ => return Err(meter::doubt(Doubt::Unsupported)),
        },
    };
    meter::spend_on_text(spelling.len()).map(|()| spelling)
}

/// Go's `%g`.
fn as_go_writes(number: f64) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.into();
    }
    let scientific = format!("{number:e}");
    match scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}
