//! Named formats of strings, such as `format.dns1123Label()`.

use cel::common::types::{STRING_TYPE as TEXT, Type};

use super::{Args, Given, Library, Native, give, opaque_type, text};
use crate::validate::syntax::{
    DNS_LABEL, DNS_LABEL_WITH_LETTER, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME, Syntax, format,
};

/// By its name.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Format(&'static str);

impl Native for Format {
    const TYPE: &'static Type = opaque_type!("kubernetes.NamedFormat");
}

/// Each name gets a function of its own, which cannot be told at run time what it is called.
macro_rules! formats {
    ($($name:literal)+) => {
        const NAMES: &[&str] = &[$($name),+];

        fn add_constructors(library: &mut Library) {
            $(library.function(concat!("format.", $name), [], |_| give(Format($name)));)+
        }
    };
}

formats! {
    "byte" "date" "datetime" "dns1035Label" "dns1035LabelPrefix" "dns1123Label" "dns1123LabelPrefix"
    "dns1123Subdomain" "dns1123SubdomainPrefix" "labelValue" "qualifiedName" "uri" "uuid"
}

pub fn add_to(library: &mut Library) {
    add_constructors(library);
    library.function("format.named", [TEXT], |args| {
        let wanted = text(&args[0])?;
        give(NAMES.iter().find(|name| **name == wanted).map(|name| Format(name)))
    });
    library.method(Format::declared(), "validate", [TEXT], validate);
}

fn syntax_of(name: &str) -> Option<Syntax> {
    match name {
        "dns1035Label" => Some(DNS_LABEL_WITH_LETTER),
        "dns1123Label" => Some(DNS_LABEL),
        "dns1123Subdomain" => Some(DNS_SUBDOMAIN),
        "labelValue" => Some(LABEL_VALUE),
        "qualifiedName" => Some(QUALIFIED_NAME),
        _ => format::named(name),
    }
}

/// An optional list of faults. They are in our words, and never more than one.
fn validate<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let (Format(name), content) = (Format::of(&args[0])?, text(&args[1])?);
    let is_met = |syntax: &Syntax| match name.ends_with("Prefix") {
        true => syntax.accepts_start(content),
        false => syntax.accepts(content),
    };
    let unmet = syntax_of(name.trim_end_matches("Prefix")).filter(|syntax| !is_met(syntax));
    give(unmet.map(|syntax| vec![syntax.demand.to_owned()]))
}
