//! Where a walk is. It lives on the stack, and becomes a path only when something is reported.

use crate::data::path::{FieldPath, Step};
use crate::data::value::Value;
use crate::kube::schema::ListNames;

#[derive(Clone, Copy)]
pub enum Trail<'a> {
    Root,
    Field(&'a Trail<'a>, &'a str),
    Item(&'a Trail<'a>, &'a ListNames<'a>, usize),
}

impl Trail<'_> {
    /// An item goes by its position if its key is repeated, incomplete or to be kept secret.
    pub fn to_path(self, is_secret: &impl Fn(&Value) -> bool) -> FieldPath {
        let (parent, step) = match self {
            Self::Root => return FieldPath(Vec::with_capacity(8)),
            Self::Field(parent, name) => (parent, Step::Field(name.into())),
            Self::Item(parent, list, position) => {
                (parent, keyed_step(list, position, is_secret).unwrap_or(Step::Index(position)))
            }
        };
        let mut path = parent.to_path(is_secret);
        path.0.push(step);
        path
    }
}

fn keyed_step(
    list: &ListNames,
    position: usize,
    is_secret: &impl Fn(&Value) -> bool,
) -> Option<Step> {
    let item = &list.items[position];
    let can_name = |value: &&Value| {
        matches!(value, Value::String(_) | Value::Number(_) | Value::Bool(_)) && !is_secret(value)
    };
    if list.is_repeated(position) {
        return None;
    }
    if list.keyer.is_set() {
        return Some(item).filter(can_name).cloned().map(Step::Member);
    }
    let keys = list.keyer.key(item).fields();
    let keys = keys.map(|(name, value)| Some((name.into(), value.filter(can_name)?.clone())));
    keys.collect::<Option<_>>().filter(|_| item.is_object()).map(Step::Keys)
}
