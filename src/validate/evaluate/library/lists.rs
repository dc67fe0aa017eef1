//! Lists, lists taken as sets, and lists of optionals.

use std::cmp::Ordering;

use cel::ExecutionError;
use cel::common::types::{CelList, CelOptional, DYN_TYPE as ANY, LIST_TYPE as LIST};
use cel::common::value::{CowVal, Val};

use super::{Args, Given, Library, cannot_use, give, items_of, wrong_type};
use crate::validate::evaluate::operators::{equal, pay_for_copy};
use crate::validate::evaluate::{Doubt, meter};

type Outcome<T> = Result<T, ExecutionError>;

pub fn add_to(library: &mut Library) {
    library.method(LIST, "isSorted", [], is_sorted);
    library.method(LIST, "min", [], |args| extreme(&*args[0], Ordering::Less));
    library.method(LIST, "max", [], |args| extreme(&*args[0], Ordering::Greater));
    library.method(LIST, "sum", [], sum);
    library.method(LIST, "indexOf", [ANY], |args| {
        give(index(items_of(&*args[0])?.iter().position(|item| equal(*item, &*args[1]))))
    });
    library.method(LIST, "lastIndexOf", [ANY], |args| {
        give(index(items_of(&*args[0])?.iter().rposition(|item| equal(*item, &*args[1]))))
    });
    library.method(LIST, "first", [], |args| optional(items_of(&*args[0])?.first().copied()));
    library.method(LIST, "last", [], |args| optional(items_of(&*args[0])?.last().copied()));
    library.method(LIST, "unwrapOpt", [], unwrap);
    library.function("optional.unwrap", [LIST], unwrap);
    library.function("sets.contains", [LIST, LIST], |args| give(contains(&*args[0], &*args[1])?));
    library.function("sets.equivalent", [LIST, LIST], |args| {
        give(contains(&*args[0], &*args[1])? && contains(&*args[1], &*args[0])?)
    });
    library.function("sets.intersects", [LIST, LIST], |args| {
        give(membership(&*args[0], &*args[1])?.contains(&true))
    });
}

/// -1 for none.
pub fn index(position: Option<usize>) -> i64 {
    position.and_then(|position| i64::try_from(position).ok()).unwrap_or(-1)
}

fn compare(left: &dyn Val, right: &dyn Val) -> Outcome<Ordering> {
    pay_for_copy(right)?;
    left.as_comparer().ok_or_else(wrong_type)?.compare(right)
}

fn is_sorted<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    for neighbours in items_of(&*args[0])?.windows(2) {
        if compare(neighbours[0], neighbours[1])?.is_gt() {
            return give(false);
        }
    }
    give(true)
}

fn extreme<'b, 'v>(list: &(dyn Val + 'v), wanted: Ordering) -> Given<'b, 'v> {
    let mut items = items_of(list)?.into_iter();
    let mut best = items.next().ok_or_else(cannot_use)?;
    for item in items {
        if compare(best, item)? == wanted.reverse() {
            best = item;
        }
    }
    Ok(CowVal::Owned(best.clone_as_boxed()))
}

fn sum<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let mut items = items_of(&*args[0])?.into_iter();
    let Some(first) = items.next() else {
        // The server knows which type's zero is meant. If ours then clashes, that is no refusal.
        meter::distrust_errors(Doubt::Unsupported);
        return give(0);
    };
    let mut total = first.clone_as_boxed();
    for item in items {
        let addend = total.as_adder().filter(|_| total.as_sizer().is_none());
        total = addend.ok_or_else(wrong_type)?.add(item)?.into_owned();
    }
    Ok(CowVal::Owned(total))
}

fn optional<'b, 'v>(item: Option<&(dyn Val + 'v)>) -> Given<'b, 'v> {
    Ok(CowVal::owned(CelOptional::from(item.map(|item| item.clone_as_boxed()))))
}

fn unwrap<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let mut contents = Vec::new();
    for item in items_of(&*args[0])? {
        let content = item.downcast_ref::<CelOptional>().ok_or_else(wrong_type)?.option();
        contents.extend(content.map(|content| content.clone_as_boxed()));
    }
    Ok(CowVal::owned(CelList::from(contents)))
}

fn contains(whole: &dyn Val, part: &dyn Val) -> Outcome<bool> {
    Ok(!membership(whole, part)?.contains(&false))
}

/// For each item of `others`, whether `list` has it.
fn membership(list: &dyn Val, others: &dyn Val) -> Outcome<Vec<bool>> {
    let items = items_of(list)?;
    let is_member = |other| meter::spend(1).map(|()| items.iter().any(|item| equal(*item, other)));
    items_of(others)?.into_iter().map(is_member).collect()
}
