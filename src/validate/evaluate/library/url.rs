//! URLs.

use std::collections::HashMap;
use std::sync::Arc;

use cel::common::types::{CelMap, CelMapKey, STRING_TYPE as TEXT, Type};
use cel::common::value::CowVal;

use super::{Args, Given, IntoCel, Library, Native, cannot_use, give, opaque_type, text};
use crate::validate::evaluate::meter;
use crate::validate::syntax::url::Url;

/// Shared, since a copy of one is not paid for by its size.
type Held = Arc<Url>;

impl Native for Held {
    const TYPE: &'static Type = opaque_type!("kubernetes.URL");
}

pub fn add_to(library: &mut Library) {
    let own = Held::declared;
    library.add_type::<Held>();
    library.function("isURL", [TEXT], |args| give(Url::of_request(text(&args[0])?).is_some()));
    library.function("url", [TEXT], |args| {
        let written = text(&args[0])?;
        let url = Url::of_request(written).and_then(|_| Url::of_reference(written));
        give(Arc::new(url.ok_or_else(cannot_use)?))
    });
    library.method(own(), "getScheme", [], |args| part(&Held::of(&args[0])?.scheme));
    library.method(own(), "getHost", [], |args| part(&Held::of(&args[0])?.host));
    library.method(own(), "getHostname", [], |args| part(Held::of(&args[0])?.hostname()));
    library.method(own(), "getPort", [], |args| part(Held::of(&args[0])?.port()));
    library.method(own(), "getEscapedPath", [], |args| part(&Held::of(&args[0])?.escaped_path));
    library.method(own(), "getQuery", [], query);
}

fn part<'b, 'v>(part: &str) -> Given<'b, 'v> {
    meter::spend_on_text(part.len())?;
    give(part.to_owned())
}

fn query<'b, 'v>(args: Args<'b, 'v>) -> Given<'b, 'v> {
    let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
    let url = Held::of(&args[0])?;
    meter::spend(url.query.len())?;
    for (name, value) in url.parameters() {
        by_name.entry(name).or_default().push(value);
    }
    let entries =
        by_name.into_iter().map(|(name, values)| (CelMapKey::from(name), values.into_cel()));
    Ok(CowVal::owned(CelMap::from(entries.collect::<HashMap<_, _>>())))
}
