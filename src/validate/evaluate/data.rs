//! An object's values as CEL sees them. A map is converted field by field, when it is read.

use std::fmt;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE;
use cel::ExecutionError;
use cel::common::traits::{self, Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelInt, CelList, CelNull, CelString, Kind, LIST_TYPE, MAP_TYPE,
    Type,
};
use cel::common::value::{CowVal, Val};
use serde_json::Number;

use super::Doubt;
use super::library::{Given, cannot_use, int, items_of, time, wrong_type};
use super::meter;
use super::operators::{
    entry_of, equal, equal_entries, equal_in_order, parts_if_sized, pay_for_copy,
};
use crate::data::value::{Map, Value, items, text};
use crate::validate::expression::unescaped;

/// Stands in an object for a value that only the cluster knows. Reading it leaves an expression
/// undecided.
pub const UNKNOWN: &str = "\0unknown to Driftgate\0";

type Converted<'v> = Result<Box<dyn Val + 'v>, ExecutionError>;

pub fn convert<'v>(value: &'v Value, schema: &'v Value) -> Converted<'v> {
    Ok(match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::Number(number) => convert_number(number, text(&schema["type"])),
        Value::String(content) if content == UNKNOWN => {
            return Err(meter::doubt(Doubt::UnknownValue));
        }
        Value::String(content) => convert_text(content, text(&schema["format"]))?,
        Value::Object(map) => Box::new(Fields { map, schema, keys: OnceLock::new() }),
        Value::Array(list) => {
            meter::spend(list.len().div_ceil(4))?;
            let items = list.iter().map(|item| convert(item, &schema["items"]));
            Box::new(Items { items: items.collect::<Result<_, _>>()?, schema })
        }
    })
}

fn convert_number(number: &Number, declared: &str) -> Box<dyn Val> {
    let real = number.as_f64().unwrap_or(f64::NAN);
    match (declared, number.as_i64()) {
        ("number", _) => Box::new(CelDouble::from(real)),
        (_, Some(whole)) => Box::new(CelInt::from(whole)),
        ("integer", None) => Box::new(CelInt::from(real as i64)),
        (_, None) => Box::new(CelDouble::from(real)),
    }
}

fn convert_text<'v>(content: &'v str, format: &str) -> Converted<'v> {
    if !format.is_empty() {
        meter::spend_on_text(content.len())?;
    }
    match format {
        "byte" => {
            // The server checks the format with one alphabet, and decodes with the other.
            let bytes = BASE64_URL_SAFE.decode(content).map_err(|_| cannot_use())?;
            Ok(Box::new(CelBytes::from(bytes)))
        }
        "date" | "date-time" | "duration" => {
            time::of_format(content, format).ok_or_else(cannot_use)
        }
        _ => Ok(Box::new(CelString::from(content))),
    }
}

/// A map, or an object whose schema names its fields.
struct Fields<'v> {
    map: &'v Map,
    schema: &'v Value,
    /// The interpreter borrows the keys that it loops over.
    keys: OnceLock<Vec<CelString<'v>>>,
}

impl<'v> Fields<'v> {
    /// The value and its schema. In an object, names are escaped and a null is absent.
    fn find(&self, key: &dyn Val) -> Option<(&'v Value, &'v Value)> {
        let key = key.downcast_ref::<CelString>()?.inner();
        let Some(properties) = self.schema.get("properties") else {
            return Some((self.map.get(key)?, &self.schema["additionalProperties"]));
        };
        let field = |name: &str| Some((self.map.get(name)?, &properties[name]));
        let escaped = || key.contains("__").then(|| field(&unescaped(key)))?;
        escaped().or_else(|| field(key)).filter(|(value, _)| !value.is_null())
    }
}

impl Val for Fields<'_> {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'w>(&'b self) -> Option<&'b (dyn Indexer + 'w)>
    where
        Self: 'w,
    {
        Some(self)
    }

    fn as_iterable<'b, 'w>(&'b self) -> Option<&'b (dyn Iterable + 'w)>
    where
        Self: 'w,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        // To the server, what has a schema is never a zero value.
        self.schema.is_null().then_some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        equal_entries(self, other)
    }

    fn clone_as_boxed<'w>(&self) -> Box<dyn Val + 'w>
    where
        Self: 'w,
    {
        Box::new(Self { keys: OnceLock::new(), ..*self })
    }
}

impl Container for Fields<'_> {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        match self.find(key) {
            Some((value, _)) if value == UNKNOWN => Err(meter::doubt(Doubt::UnknownValue)),
            found => Ok(found.is_some()),
        }
    }
}

impl Indexer for Fields<'_> {
    fn get<'b, 'w>(&'b self, key: &dyn Val) -> Given<'b, 'w>
    where
        Self: 'w,
    {
        match self.find(key) {
            Some((value, schema)) => Ok(CowVal::Owned(convert(value, schema)?)),
            None => {
                let key = key.downcast_ref::<CelString>().map_or("", CelString::inner);
                Err(ExecutionError::NoSuchKey(Arc::new(key.into())))
            }
        }
    }

    fn steal<'w>(self: Box<Self>, key: &dyn Val) -> Converted<'w>
    where
        Self: 'w,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl Iterable for Fields<'_> {
    fn iter<'b, 'w>(&'b self) -> Box<dyn traits::Iterator<'b, 'w> + 'b>
    where
        Self: 'w,
    {
        let keys =
            self.keys.get_or_init(|| self.map.keys().map(|key| key.as_str().into()).collect());
        Box::new(Each(keys.iter()))
    }
}

impl Sizer for Fields<'_> {
    fn size(&self) -> CelInt {
        count(self.map.len())
    }
}

impl Zeroer for Fields<'_> {
    fn is_zero_value(&self) -> bool {
        self.map.is_empty()
    }
}

/// A list. If its schema makes it a set or keys it, its order does not count, and `+` merges.
#[derive(Clone)]
struct Items<'v> {
    items: Arc<[Box<dyn Val + 'v>]>,
    schema: &'v Value,
}

impl Items<'_> {
    fn list_type(&self) -> &str {
        text(&self.schema["x-kubernetes-list-type"])
    }

    /// Whether `+` takes the two for one item.
    fn are_one_item(&self, left: &dyn Val, right: &dyn Val) -> bool {
        if self.list_type() == "set" {
            return equal(left, right);
        }
        items(&self.schema["x-kubernetes-list-map-keys"]).iter().all(|name| {
            let name = CelString::from(text(name));
            match (entry_of(left, &name), entry_of(right, &name)) {
                (Ok(left), Ok(right)) => equal(&*left, &*right),
                (left, right) => left.is_err() && right.is_err(),
            }
        })
    }
}

impl Val for Items<'_> {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &LIST_TYPE
    }

    fn as_adder<'b, 'w>(&'b self) -> Option<&'b (dyn Adder + 'w)>
    where
        Self: 'w,
    {
        Some(self)
    }

    fn as_indexer<'b, 'w>(&'b self) -> Option<&'b (dyn Indexer + 'w)>
    where
        Self: 'w,
    {
        Some(self)
    }

    fn as_iterable<'b, 'w>(&'b self) -> Option<&'b (dyn Iterable + 'w)>
    where
        Self: 'w,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        // To the server, what has a schema is never a zero value.
        self.schema.is_null().then_some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        let is_here = |theirs| self.items.iter().any(|ours| equal(&**ours, theirs));
        let in_any_order = || {
            let theirs = parts_if_sized(other, Kind::List, self.items.len());
            theirs.is_some_and(|theirs| theirs.into_iter().all(is_here))
        };
        equal_in_order(&self.items, other)
            || matches!(self.list_type(), "set" | "map") && in_any_order()
    }

    fn clone_as_boxed<'w>(&self) -> Box<dyn Val + 'w>
    where
        Self: 'w,
    {
        Box::new(self.clone())
    }
}

impl Adder for Items<'_> {
    fn add<'b, 'w>(&'b self, other: &(dyn Val + 'w)) -> Given<'b, 'w>
    where
        Self: 'w,
    {
        if other.get_type().kind() != Kind::List {
            return Err(wrong_type());
        }
        let merges = matches!(self.list_type(), "set" | "map");
        let mut sum: Vec<&(dyn Val + 'w)> = self.items.iter().map(|item| &**item as _).collect();
        for theirs in items_of(other)? {
            meter::spend(if merges { sum.len() } else { 0 })?;
            let twin = || sum.iter().position(|ours| self.are_one_item(*ours, theirs));
            match merges.then(twin).flatten() {
                Some(position) => sum[position] = theirs,
                None => sum.push(theirs),
            }
        }
        meter::spend(sum.len())?;
        sum.iter().try_for_each(|item| pay_for_copy(*item))?;
        let items = sum.into_iter().map(|item| item.clone_as_boxed());
        Ok(match merges {
            true => CowVal::owned(Items { items: items.collect(), schema: self.schema }),
            false => CowVal::owned(CelList::from(items.collect::<Vec<_>>())),
        })
    }
}

impl Indexer for Items<'_> {
    fn get<'b, 'w>(&'b self, position: &dyn Val) -> Given<'b, 'w>
    where
        Self: 'w,
    {
        let position = int(position)?;
        match usize::try_from(position).ok().and_then(|position| self.items.get(position)) {
            Some(item) => Ok(CowVal::Borrowed(&**item)),
            None => Err(ExecutionError::IndexOutOfBounds(position.into())),
        }
    }

    fn steal<'w>(self: Box<Self>, position: &dyn Val) -> Converted<'w>
    where
        Self: 'w,
    {
        self.get(position).map(CowVal::into_owned)
    }
}

impl Iterable for Items<'_> {
    fn iter<'b, 'w>(&'b self) -> Box<dyn traits::Iterator<'b, 'w> + 'b>
    where
        Self: 'w,
    {
        Box::new(Each(self.items.iter()))
    }
}

impl Sizer for Items<'_> {
    fn size(&self) -> CelInt {
        count(self.items.len())
    }
}

impl Zeroer for Items<'_> {
    fn is_zero_value(&self) -> bool {
        self.items.is_empty()
    }
}

struct Each<'b, T>(std::slice::Iter<'b, T>);

impl<'b, 'v: 'w, 'w> traits::Iterator<'b, 'w> for Each<'b, CelString<'v>> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'w)> {
        self.0.next().map(|key| key as _)
    }
}

impl<'b, 'v: 'w, 'w> traits::Iterator<'b, 'w> for Each<'b, Box<dyn Val + 'v>> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'w)> {
        self.0.next().map(|item| &**item as _)
    }
}

fn count(count: usize) -> CelInt {
    i64::try_from(count).unwrap_or(i64::MAX).into()
}

/// These say nothing, so that no message of the interpreter can hold a hidden value.
impl fmt::Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("map")
    }
}

impl fmt::Debug for Items<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("list")
    }
}
