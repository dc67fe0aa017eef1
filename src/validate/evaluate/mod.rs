//! Evaluates CEL as the API server does, with the `cel` crate and Kubernetes' functions.
//!
//! An expression gives a value, fails as it would on the server, or is undecided. It is undecided if
//! it needs what only the cluster knows, or passes one of our limits.

mod data;
mod freezing;
mod library;
mod meter;
mod operators;
mod programs;
mod rewrite;

use std::cell::Cell;

use cel::common::types::{CelBool, CelOptional, CelString};
use cel::common::value::Val;
use cel::{Context, ExecutionError};

pub use data::UNKNOWN;
pub use programs::Programs;

use super::findings::quoted;
use super::pattern::Unusable;
use crate::data::value::Value;
use library::{Native, Opaque};
use meter::Metering;

/// The server's limits on cost, for one expression and for one object. A step is about the work of
/// reading or comparing one value.
const STEPS_PER_EXPRESSION: usize = 1_000_000;
const STEPS_PER_OBJECT: usize = 10_000_000;

/// What the interpreter takes for each level of an expression in a debug build, with room to spare.
const STACK_PER_LEVEL: usize = 64 << 10;

/// The server falls back to the fixed message beyond this.
const MAX_MESSAGE_BYTES: usize = 5 << 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The server's evaluation ends in an error too.
    Error(Fault),
    Undecided(Doubt),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The key may have been computed from a hidden value.
    MissingKey(String),
    /// A clause that quotes nothing.
    Other(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Authorizer,
    Placeholders,
    UnknownNamespace,
    UnknownValue,
    TooCostly,
    Unsupported,
}

impl Fault {
    pub fn clause(&self, may_quote: bool) -> String {
        match self {
            Self::MissingKey(key) if may_quote => {
                format!("it reads {}, which is not set", quoted(key))
            }
            Self::MissingKey(_) => "it reads a field that is not set".into(),
            Self::Other(clause) => (*clause).into(),
        }
    }
}

impl Doubt {
    /// To follow the words for an expression or a policy.
    pub fn predicate(self) -> &'static str {
        match self {
            Self::Authorizer => "asks the authorizer",
            Self::Placeholders => "or its params have a deployer's variable or ciphertext in them",
            Self::TooCostly => "passes the limit on cost",
            Self::UnknownNamespace => {
                "selects by labels of a Namespace that are not in the request"
            }
            Self::UnknownValue => {
                "reads what only the cluster knows: the user, a value that the server fills in, or \
                a Namespace that is not in the request"
            }
            Self::Unsupported => "is too large, or is nothing that Driftgate can evaluate",
        }
    }
}

/// A variable whose expression has failed. That only counts where the variable is read.
impl Native for Failure {
    const TYPE: &'static cel::common::types::Type = library::opaque_type!("failure");
}

/// The variables that an expression can read.
pub struct Scope<'v> {
    variables: Context<'v, 'v>,
    /// What converting them has taken. The next expression pays for it.
    unpaid_steps: Cell<usize>,
}

impl<'v> Scope<'v> {
    pub fn new() -> Self {
        Self { variables: Context::with_env(library::environment()), unpaid_steps: Cell::new(0) }
    }

    /// `schema` gives the value's types. Without one, which is null, they are those of JSON.
    pub fn set(&mut self, name: &str, value: &'v Value, schema: &'v Value) {
        let converted = self.convert(value, schema);
        self.keep(name, converted);
    }

    /// As an optional, which is empty for a null. The server gives its content only the types of JSON.
    pub fn set_optional(&mut self, name: &str, value: &'v Value) {
        let content = (!value.is_null()).then(|| self.convert(value, &Value::Null));
        self.keep(name, content.transpose().map(|it| Box::new(CelOptional::from(it)) as _));
    }

    fn convert(&self, value: &'v Value, schema: &'v Value) -> Result<Box<dyn Val + 'v>, Failure> {
        let metering = Metering::start(usize::MAX, None);
        let converted = data::convert(value, schema);
        let reading = metering.finish();
        self.unpaid_steps.set(self.unpaid_steps.get() + (usize::MAX - reading.steps_left));
        converted.map_err(|error| reading.doubt.map_or_else(|| explain(error), Failure::Undecided))
    }

    fn keep(&mut self, name: &str, outcome: Result<Box<dyn Val + 'v>, Failure>) {
        let value = outcome.unwrap_or_else(|failure| Box::new(Opaque(failure)));
        self.variables.add_variable_as_val(name, value);
    }
}

/// Evaluates for one object, whose expressions and patterns share an allowance of steps.
pub struct Evaluator<'a> {
    programs: &'a Programs,
    steps_left: Cell<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(programs: &'a Programs) -> Self {
        Self { programs, steps_left: Cell::new(STEPS_PER_OBJECT) }
    }

    /// For other work that grows faster than the object.
    pub fn spend(&self, steps: usize) -> Result<(), Doubt> {
        crate::budget::make_room(0);
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        if self.is_spent() { Err(Doubt::TooCostly) } else { Ok(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    pub fn matches(&self, pattern: &str, text: &str) -> Result<bool, Doubt> {
        self.spend(1 + pattern.len() / 32)?;
        match self.programs.pattern(pattern, text) {
            // One long search is not to use up what all the other checks need.
            Ok(pattern) if pattern.cost(text) > STEPS_PER_OBJECT / 4 => Err(Doubt::TooCostly),
            Ok(pattern) => self.spend(pattern.cost(text)).map(|()| pattern.is_match(text)),
            Err(Unusable::Invalid) => Err(Doubt::Unsupported),
            Err(Unusable::TooLarge) => Err(Doubt::TooCostly),
        }
    }

    /// Whether it is a transition rule.
    pub fn reads_old_self(&self, source: &str) -> bool {
        self.spend(1 + source.len() / 32).ok();
        match self.programs.expression(source) {
            Some(program) => program.reads_old_self,
            None => source.contains("oldSelf"),
        }
    }

    /// The ways from `self` to the fields that this rule freezes. Empty if it does anything else.
    pub fn frozen_by(&self, source: &str) -> Vec<Vec<String>> {
        self.programs.expression(source).map(|program| program.frozen.clone()).unwrap_or_default()
    }

    pub fn test(&self, source: &str, scope: &Scope) -> Result<bool, Failure> {
        let value = self.run(source, scope)?;
        let verdict = value.downcast_ref::<CelBool>().map(|verdict| *verdict.inner());
        verdict.ok_or(Failure::Error(Fault::Other("it gives neither true nor false")))
    }

    /// For an expression whose value does not matter.
    pub fn failure(&self, source: &str, scope: &Scope) -> Option<Failure> {
        self.run(source, scope).err()
    }

    /// None where the server would use the fixed message.
    pub fn message(&self, source: &str, scope: &Scope) -> Option<String> {
        let value = self.run(source, scope).ok()?;
        let message = value.downcast_ref::<CelString>()?.inner().trim();
        let is_usable = (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n');
        is_usable.then(|| message.into())
    }

    /// Adds one of a policy's `variables`.
    pub fn define(&self, name: &str, source: &str, scope: &mut Scope) {
        let outcome = self.run(source, scope);
        scope.keep(&rewrite::variable(name), outcome);
    }

    fn run<'v>(&self, source: &str, scope: &Scope<'v>) -> Result<Box<dyn Val + 'v>, Failure> {
        self.spend(1 + scope.unpaid_steps.take()).map_err(Failure::Undecided)?;
        let program = self.programs.expression(source);
        let program = program.ok_or(Failure::Undecided(Doubt::Unsupported))?;
        self.spend(program.nodes).map_err(Failure::Undecided)?;

        let allowed = self.steps_left.get().min(STEPS_PER_EXPRESSION);
        let metering = Metering::start(allowed, Some(self.programs));
        let stack = STACK_PER_LEVEL * (program.depth + 2);
        let outcome = stacker::maybe_grow(stack, stack, || {
            cel::Value::resolve_val(&program.tree, &scope.variables).map(|value| value.into_owned())
        });
        let reading = metering.finish();
        self.steps_left.set(self.steps_left.get() - (allowed - reading.steps_left));

        // An unknown is raised as an error, so `||` and `&&` rightly pass over it where they can.
        // Optional access swallows errors, after which no value can be trusted.
        let is_trusted = !reading.is_misled && !program.has_optional_access;
        match (outcome, reading.doubt) {
            _ if reading.steps_left == 0 => Err(Failure::Undecided(Doubt::TooCostly)),
            (Ok(value), None) => Ok(value),
            (Ok(value), Some(_)) if is_trusted => Ok(value),
            (_, Some(doubt)) => Err(Failure::Undecided(doubt)),
            (Err(error), None) => Err(match reading.doubt_of_errors {
                Some(doubt) => Failure::Undecided(doubt),
                None => reading.passed_on(&error).unwrap_or_else(|| explain(error)),
            }),
        }
    }
}

/// The crate's own messages quote values, so none of them is passed on.
fn explain(error: ExecutionError) -> Failure {
    use ExecutionError::*;
    Failure::Error(Fault::Other(match error {
        UndeclaredReference(_) | InternalError(_) => return Failure::Undecided(Doubt::Unsupported),
        NoSuchKey(key) => return Failure::Error(Fault::MissingKey(key.to_string())),
        DivisionByZero(_) | RemainderByZero(_) => "it divides by zero",
        Overflow(..) => "a number overflows",
        IndexOutOfBounds(_) => "an index is out of range",
        DuplicateKey(_) => "a map gets a key twice",
        FunctionError { .. } => "a function cannot use the value that it is given",
        _ => "a value is not of the type that it needs",
    }))
}
