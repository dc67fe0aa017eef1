//! The functions that Kubernetes gives to CEL, in any place, by what they return and since when.

use super::Sort;
use crate::kube::schema::KubernetesVersion;
use crate::validate::syntax::is_among;

const GIVE_BOOL: &str = "allowed bool contains containsCIDR containsIP endsWith errored hasValue \
    isCIDR isCanonical isGlobalUnicast isGreaterThan isIP isInteger isLessThan isLinkLocalMulticast \
    isLinkLocalUnicast isLoopback isQuantity isSemver isSorted isURL isUnspecified matches startsWith";

const GIVE_INT: &str = "asInteger compareTo family getDate getDayOfMonth getDayOfWeek getDayOfYear \
    getFullYear getHours getMilliseconds getMinutes getMonth getSeconds indexOf int lastIndexOf major \
    minor patch prefixLength sign size";

const GIVE_TEXT: &str = "charAt error find format getEscapedPath getHost getHostname getPort \
    getScheme join lowerAscii reason replace string substring trim upperAscii";

const GIVE_OTHERS: &str = "add asApproximateFloat bytes check cidr distinct double duration dyn \
    fieldSelector findAll first flatten getQuery group includes ip labelSelector last masked max min \
    name namespace or orValue path quantity resource reverse semver serviceAccount slice sort split \
    sub subresource sum timestamp type uint unwrapOpt url validate value";

/// The macros that the parser leaves as calls. Their first arguments name variables.
const BINDERS: &str = "all bind exists existsOne exists_one optFlatMap optMap sortBy transformList \
    transformMap transformMapEntry";

/// Names that are no variables: types, and what stands before a dot in `sets.contains` and the like.
const GLOBALS: &str = "bool bytes cel double format google int ip jsonpatch kubernetes list \
    lists map net null_type optional optional_type sets string strings type uint";

/// Each with the first minor version that compiles it in a new object. The others are in all.
const NEWER_FUNCTIONS: &[(u8, &str)] = &[
    (30, "format"),
    (31, "cidr ip isCIDR isIP"),
    (32, "fieldSelector labelSelector"),
    (
        TWO_VARIABLES,
        "existsOne first last transformList transformMap transformMapEntry unwrap unwrapOpt",
    ),
    (34, "isSemver semver"),
    (35, "distinct flatten includes reverse slice sort sortBy"),
];
const NEWER_GLOBALS: &[(u8, &str)] =
    &[(30, "sets strings"), (31, "ip"), (32, "format"), (35, "jsonpatch lists")];

/// The first minor version in which a loop may have both a key and a value.
pub const TWO_VARIABLES: u8 = 33;

/// The first in which a CRD's rule may name a field such as `namespace` without underscores.
pub const RESERVED_FIELDS: u8 = 32;

pub fn function_since(name: &str) -> Option<u8> {
    since(NEWER_FUNCTIONS, name)
}

/// Whether the latest version that has a table has this function, outside any namespace.
pub fn is_function_of_known_versions(name: &str) -> bool {
    let latest = KubernetesVersion::LATEST.minor();
    result_of(name).is_some() && function_since(name).is_none_or(|first| first <= latest)
}

pub fn global_since(name: &str) -> Option<u8> {
    since(NEWER_GLOBALS, name)
}

fn since(table: &[(u8, &str)], name: &str) -> Option<u8> {
    table.iter().find(|(_, words)| is_among(words, name)).map(|(minor, _)| *minor)
}

/// None if there is no such function.
pub fn result_of(name: &str) -> Option<Sort<'static>> {
    let groups = [
        (GIVE_BOOL, Sort::Bool),
        (GIVE_INT, Sort::Int),
        (GIVE_TEXT, Sort::Text),
        (GIVE_OTHERS, Sort::Unknown),
    ];
    groups.into_iter().find(|(words, _)| is_among(words, name)).map(|(_, sort)| sort)
}

pub fn binds_variables(name: &str) -> bool {
    is_among(BINDERS, name)
}

pub fn is_global(name: &str) -> bool {
    is_among(GLOBALS, name)
}
