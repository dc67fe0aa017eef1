//! Semantic versions.

use std::cmp::Ordering;

use cel::ExecutionError;
use cel::common::types::{BOOL_TYPE as BOOL, CelBool, STRING_TYPE as TEXT, Type};
use semver::{BuildMetadata, Version};

use super::{Args, Given, Library, Native, cannot_use, give, opaque_type, text};
use crate::validate::evaluate::meter;

/// A copy of one is not paid for by its size.
const MAX_BYTES: usize = 1024;

/// It has no build metadata, which no comparison heeds.
impl Native for Version {
    const TYPE: &'static Type = opaque_type!("kubernetes.Semver");
}

pub fn add_to(library: &mut Library) {
    let own = Version::declared;
    library.add_type::<Version>();
    library.function("semver", [TEXT], |args| give(parse(&args)?));
    library.function("semver", [TEXT, BOOL], |args| give(parse(&args)?));
    library.function("isSemver", [TEXT], |args| give(parse(&args).is_ok()));
    library.function("isSemver", [TEXT, BOOL], |args| give(parse(&args).is_ok()));
    library.method(own(), "major", [], |args| number(Version::of(&args[0])?.major));
    library.method(own(), "minor", [], |args| number(Version::of(&args[0])?.minor));
    library.method(own(), "patch", [], |args| number(Version::of(&args[0])?.patch));
    library.method(own(), "compareTo", [own()], |args| give(compare(&args)? as i64));
    library.method(own(), "isLessThan", [own()], |args| give(compare(&args)?.is_lt()));
    library.method(own(), "isGreaterThan", [own()], |args| give(compare(&args)?.is_gt()));
}

/// The second argument says whether to normalise first.
fn parse(args: &Args) -> Result<Version, ExecutionError> {
    let written = text(&args[0])?;
    if written.len() > MAX_BYTES {
        meter::spend(usize::MAX)?;
    }
    let normalises =
        args.get(1).and_then(|it| it.downcast_ref::<CelBool>()).is_some_and(|it| *it.inner());
    let spelling = if normalises { normalised(written) } else { written.into() };
    let version = Version::parse(&spelling).map_err(|_| cannot_use())?;
    Ok(Version { build: BuildMetadata::EMPTY, ..version })
}

/// Without a `v` or leading zeros, and with three numbers. A short version can have no suffix.
fn normalised(written: &str) -> String {
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let numbers = written.strip_prefix('v').unwrap_or(written);
    let mut parts: Vec<String> = numbers.splitn(3, '.').map(without_zeros).collect();
    parts.resize(3, "0".into());
    parts.join(".")
}

fn number<'b, 'v>(number: u64) -> Given<'b, 'v> {
    give(number.cast_signed())
}

fn compare(args: &Args) -> Result<Ordering, ExecutionError> {
    Ok(Version::of(&args[0])?.cmp(Version::of(&args[1])?))
}
