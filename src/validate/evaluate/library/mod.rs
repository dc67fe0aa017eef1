//! Kubernetes' CEL functions, in a file for each family, and what they are written with.
//!
//! Every version gets all of them: a server does not store an expression that it cannot compile.

mod format;
mod lists;
mod network;
mod quantity;
mod regex;
mod semver;
mod text;
pub mod time;
mod url;

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use cel::common::functions::Function;
use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelOptional, CelString, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use cel::{Env, ExecutionError};

pub use text::{PAY_FOR_PARTS, RESPELL, SPELL_PARTS};

use super::{meter, operators};
use crate::budget::Table;

pub type Args<'b, 'v> = Vec<CowVal<'b, 'v>>;
pub type Given<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

/// Those of the crate that stand in a namespace.
const CRATES_FUNCTIONS: &[&str] =
    &["optional.none", "optional.of", "optional.ofNonZeroValue", "strings.quote"];

#[derive(Default)]
pub struct Library {
    environment: Env,
    functions: BTreeSet<String>,
    overloads: usize,
}

struct Built {
    environment: Arc<Env>,
    functions: BTreeSet<String>,
}

static LIBRARY: Table<Built> = Table::new(|| {
    let mut library = Library::default();
    let families = [
        format::add_to,
        lists::add_to,
        network::add_to,
        operators::add_to,
        quantity::add_to,
        regex::add_to,
        semver::add_to,
        text::add_to,
        time::add_to,
        url::add_to,
    ];
    families.into_iter().for_each(|add_to| add_to(&mut library));
    // The first overload that fits is called, so ours come before the crate's.
    let mut environment = library.environment.with_stdlib();
    environment.add_extension(cel::extensions::strings).expect("no overload is declared twice");
    Built { environment: Arc::new(environment), functions: library.functions }
});

pub fn environment() -> Arc<Env> {
    LIBRARY.environment.clone()
}

/// For a name with a namespace, such as `sets.contains`.
pub fn has_function(name: &str) -> bool {
    CRATES_FUNCTIONS.contains(&name) || LIBRARY.functions.contains(name)
}

impl Library {
    /// `run` only gets arguments of these types. To replace one of the crate's overloads, declare a
    /// parameter as `dyn`, since equal declarations clash.
    pub fn function<const N: usize>(&mut self, name: &str, parameters: [Type; N], run: Function) {
        let id = self.next_id();
        let added = self.environment.add_overload(name, &id, parameters.into(), run);
        added.expect("no overload is declared twice");
        self.functions.insert(name.into());
    }

    /// The receiver is the first argument.
    pub fn method<const N: usize>(
        &mut self,
        on: Type,
        name: &str,
        others: [Type; N],
        run: Function,
    ) {
        let id = self.next_id();
        let added = self.environment.add_member_overload(name, &id, on, others.into(), run);
        added.expect("no overload is declared twice");
    }

    /// Lets `type(x) == name` be written.
    fn add_type<T: Native>(&mut self) {
        self.environment.add_type(T::declared()).expect("no type is declared twice");
    }

    fn next_id(&mut self) -> String {
        self.overloads += 1;
        self.overloads.to_string()
    }
}

/// A Rust type whose values an expression can hold.
pub trait Native: Clone + Debug + PartialEq + Send + Sync + 'static {
    const TYPE: &'static Type;

    fn declared() -> Type {
        Self::TYPE.to_owned()
    }

    fn of<'a>(value: &'a CowVal) -> Result<&'a Self, ExecutionError> {
        value.downcast_ref::<Opaque<Self>>().map(|opaque| &opaque.0).ok_or_else(wrong_type)
    }
}

macro_rules! opaque_type {
    ($name:literal) => {
        &cel::common::types::Type::simple_type(cel::common::types::Kind::Opaque, $name)
    };
}
pub(super) use opaque_type;

#[derive(Clone, Debug)]
pub struct Opaque<T>(pub T);

impl<T: Native> StaticVal for Opaque<T> {}

impl<T: Native> Val for Opaque<T> {
    fn get_type(&self) -> &Type {
        T::TYPE
    }

    fn cel_type() -> &'static Type {
        T::TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| self.0 == other.0)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

/// What a function can return.
pub trait IntoCel {
    fn into_cel(self) -> Box<dyn Val>;
}

impl IntoCel for bool {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(CelBool::from(self))
    }
}

impl IntoCel for i64 {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(CelInt::from(self))
    }
}

impl IntoCel for f64 {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(CelDouble::from(self))
    }
}

impl IntoCel for String {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(CelString::from(self))
    }
}

impl<T: Native> IntoCel for T {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(Opaque(self))
    }
}

impl<T: IntoCel> IntoCel for Vec<T> {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(CelList::from(self.into_iter().map(T::into_cel).collect::<Vec<_>>()))
    }
}

impl<T: IntoCel> IntoCel for Option<T> {
    fn into_cel(self) -> Box<dyn Val> {
        Box::new(CelOptional::from(self.map(T::into_cel)))
    }
}

pub fn give<'b, 'v>(value: impl IntoCel) -> Given<'b, 'v> {
    Ok(CowVal::Owned(value.into_cel()))
}

pub fn wrong_type() -> ExecutionError {
    ExecutionError::no_such_overload("", Vec::new())
}

/// For an argument of the right type.
pub fn cannot_use() -> ExecutionError {
    ExecutionError::function_error("", "")
}

fn text<'a>(value: &'a CowVal) -> Result<&'a str, ExecutionError> {
    value.downcast_ref::<CelString>().map(CelString::inner).ok_or_else(wrong_type)
}

pub fn int(value: &dyn Val) -> Result<i64, ExecutionError> {
    value.downcast_ref::<CelInt>().map(|number| *number.inner()).ok_or_else(wrong_type)
}

/// A list's items or a map's keys, for a step each.
pub fn items_of<'b, 'v>(
    value: &'b (dyn Val + 'v),
) -> Result<Vec<&'b (dyn Val + 'v)>, ExecutionError> {
    let size = value.as_sizer().map_or(0, |it| *it.size().inner());
    meter::spend(usize::try_from(size).unwrap_or(usize::MAX))?;
    let mut each = value.as_iterable().ok_or_else(wrong_type)?.iter();
    Ok(std::iter::from_fn(|| each.next()).collect())
}
