//! The functions that `rewrite.rs` puts into an expression, and equality as Kubernetes has it.

use std::collections::HashMap;

use cel::ExecutionError;
use cel::common::types::{
    CelBytes, CelList, CelMap, CelMapKey, CelOptional, CelString, DYN_TYPE as ANY, INT_TYPE as INT,
    Kind,
};
use cel::common::value::{CowVal, Val};

use super::library::{Args, Given, Library, Opaque, give, int, items_of, wrong_type};
use super::{Doubt, Failure, meter};

pub const AUTHORIZER: &str = "@authorizer";
pub const DIFFERS: &str = "@differs";
pub const ENTRY: &str = "@entry";
pub const EQUALS: &str = "@equals";
pub const HAS: &str = "@has";
pub const IS_DEFINED: &str = "@isDefined";
pub const IS_IN: &str = "@isIn";
pub const MERGE: &str = "@merge";
pub const PAIRS: &str = "@pairs";
pub const PAY: &str = "@pay";
pub const PAY_FOR_TURNS: &str = "@payForTurns";
pub const READ: &str = "@read";
pub const UNSUPPORTED: &str = "@unsupported";

pub fn add_to(library: &mut Library) {
    library.function(AUTHORIZER, [], |_| Err(meter::doubt(Doubt::Authorizer)));
    library.function(UNSUPPORTED, [], |_| Err(meter::doubt(Doubt::Unsupported)));
    library.function(DIFFERS, [ANY, ANY], |args| give(!equal(&*args[0], &*args[1])));
    library.function(ENTRY, [ANY, ANY], entry);
    library.function(EQUALS, [ANY, ANY], |args| give(equal(&*args[0], &*args[1])));
    library.function(HAS, [ANY, ANY], |args| give(has(&*args[0], &*args[1])?));
    library.function(IS_DEFINED, [ANY], |_| give(true));
    library.function(IS_IN, [ANY, ANY], |args| give(is_in(&*args[0], &*args[1])?));
    library.function(MERGE, [ANY], merge);
    library.function(PAIRS, [ANY], pairs);
    library.function(PAY, [ANY], |mut args| pay_for_copy(&*args[0]).map(|()| args.remove(0)));
    library.function(PAY_FOR_TURNS, [ANY, INT], pay_for_turns);
    library.function(READ, [ANY], |mut args| match args[0].downcast_ref::<Opaque<Failure>>() {
        Some(failure) => Err(meter::raise(failure.0.clone())),
        None => Ok(args.remove(0)),
    });
}

/// A list or map of the object is shared, and so costs nothing to copy.
pub fn pay_for_copy(value: &dyn Val) -> Result<(), ExecutionError> {
    if let Some(text) = value.downcast_ref::<CelString>() {
        meter::spend_on_text(text.len())
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        meter::spend_on_text(bytes.len())
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        meter::spend(list.len())?;
        list.iter().try_for_each(|item| pay_for_copy(&**item))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        meter::spend(map.len())?;
        map.iter()
            .try_for_each(|(key, value)| pay_for_copy(key.inner()).and(pay_for_copy(&**value)))
    } else if let Some(content) = value.downcast_ref::<CelOptional>().and_then(CelOptional::option)
    {
        pay_for_copy(content)
    } else {
        meter::spend(0)
    }
}

fn pay_for_turns<'b, 'v>(mut args: Args<'b, 'v>) -> Given<'b, 'v> {
    let turns = args[0].as_sizer().map_or(0, |range| *range.size().inner());
    meter::spend(usize::try_from(turns.saturating_mul(int(&*args[1])?)).unwrap_or(usize::MAX))?;
    Ok(args.remove(0))
}

pub fn entry_of<'b, 'v>(map: &'b (dyn Val + 'v), key: &dyn Val) -> Given<'b, 'v> {
    map.as_indexer().ok_or_else(wrong_type)?.get(key)
}

/// What is no map, such as the null `oldObject` of a creation, has no field.
fn has(holder: &dyn Val, field: &dyn Val) -> Result<bool, ExecutionError> {
    if let Some(optional) = holder.downcast_ref::<CelOptional>() {
        return optional.option().map_or(Ok(false), |content| has(content, field));
    }
    match holder.get_type().kind() {
        Kind::List => Err(wrong_type()),
        Kind::Map => holder.as_container().ok_or_else(wrong_type)?.contains(field),
        _ => Ok(false),
    }
}

fn is_in(wanted: &dyn Val, holder: &dyn Val) -> Result<bool, ExecutionError> {
    match holder.get_type().kind() {
        Kind::List => Ok(items_of(holder)?.into_iter().any(|item| equal(item, wanted))),
        Kind::Map => match holder.as_container().ok_or_else(wrong_type)?.contains(wanted) {
            Err(ExecutionError::UnsupportedKeyType(_)) => Ok(false),
            found => found,
        },
        _ => Err(wrong_type()),
    }
}

/// The left side decides how lists compare: a set of the object equals a literal in any order, but
/// not the other way round.
pub fn equal(left: &dyn Val, right: &dyn Val) -> bool {
    if meter::spend(1).is_err() {
        return false;
    }
    if let Some(list) = left.downcast_ref::<CelList>() {
        equal_in_order(list, right)
    } else if left.downcast_ref::<CelMap>().is_some() {
        equal_entries(left, right)
    } else if let Some(optional) = left.downcast_ref::<CelOptional>() {
        match (optional.option(), right.downcast_ref::<CelOptional>().map(CelOptional::option)) {
            (Some(left), Some(Some(right))) => equal(left, right),
            (left, right) => left.is_none() && matches!(right, Some(None)),
        }
    } else {
        pay_for_copy(left).is_ok() && left.equals(right)
    }
}

/// None unless it is a list or a map, as `kind` says, of this size.
pub fn parts_if_sized<'b, 'v>(
    value: &'b (dyn Val + 'v),
    kind: Kind,
    size: usize,
) -> Option<Vec<&'b (dyn Val + 'v)>> {
    let own_size = usize::try_from(*value.as_sizer()?.size().inner()).ok()?;
    (value.get_type().kind() == kind && own_size == size).then(|| items_of(value).ok())?
}

pub fn equal_in_order(left: &[Box<dyn Val + '_>], right: &dyn Val) -> bool {
    parts_if_sized(right, Kind::List, left.len())
        .is_some_and(|right| left.iter().zip(right).all(|(left, right)| equal(&**left, right)))
}

pub fn equal_entries(left: &dyn Val, right: &dyn Val) -> bool {
    let size = left.as_sizer().and_then(|it| usize::try_from(*it.size().inner()).ok());
    let Some(keys) = size.and_then(|size| parts_if_sized(right, Kind::Map, size)) else {
        return false;
    };
    keys.into_iter().all(|key| match (entry_of(left, key), entry_of(right, key)) {
        (Ok(left), Ok(right)) => equal(&*left, &*right),
        // A field that is null reads as absent.
        (Err(ExecutionError::NoSuchKey(_)), Err(ExecutionError::NoSuchKey(_))) => true,
        _ => {
            meter::swallowed_error();
            false
        }
    })
}

/// `[key, value]` for each entry of a map, and `[position, item]` for each item of a list.
fn pairs<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let range = &*args[0];
    let mut pairs: Vec<Box<dyn Val + 'v>> = Vec::new();
    for (position, part) in (0_i64..).zip(items_of(range)?) {
        let pair = match range.get_type().kind() {
            Kind::Map => vec![part.clone_as_boxed(), entry_of(range, part)?.into_owned()],
            _ => vec![give(position)?.into_owned(), part.clone_as_boxed()],
        };
        pairs.push(Box::new(CelList::from(pair)));
    }
    Ok(CowVal::owned(CelList::from(pairs)))
}

/// A map of one entry.
fn entry<'b, 'v>(mut args: Args<'b, 'v>) -> Given<'b, 'v> {
    let (value, key) = (args.remove(1).into_owned(), CelMapKey::try_from(args.remove(0))?);
    Ok(CowVal::owned(CelMap::from(HashMap::from([(key, value)]))))
}

/// One map of a list of maps, which may share no key.
fn merge<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let mut merged: HashMap<CelMapKey<'v>, Box<dyn Val + 'v>> = HashMap::new();
    for map in items_of(&*args[0])? {
        for key in items_of(map)? {
            let value = entry_of(map, key)?.into_owned();
            if merged.insert(CelMapKey::try_from(CowVal::Borrowed(key))?, value).is_some() {
                return Err(ExecutionError::DuplicateKey(cel::Value::Null));
            }
        }
    }
    Ok(CowVal::owned(CelMap::from(merged)))
}
