//! What bears on admission in a target's cluster: the request's `context`, under the target's live
//! objects, under its desired ones.

use std::borrow::Cow;

use super::{LoadedTarget, Pair, Side};
use crate::data::value::{Value, or_null};
use crate::validate::{Context, Given, Known, Standing, Wanted};

pub(super) fn gather<'a>(target: &LoadedTarget<'a>, given: &'a Given) -> Context<'a> {
    let own = target.pairs.iter().filter_map(|pair| pair.on(Side::Desired).or(pair.on(Side::Live)));
    let wanted = Wanted::among(given.objects.iter().chain(own));
    let mut context = Context::new(given, &wanted, &target.schemas, target.target.namespace());
    for pair in target.pairs.iter().filter(|pair| wanted.has(&pair.resource)) {
        if let Some(known) = known(pair, &context) {
            context.insert(known);
        }
    }
    context
}

/// None for what only the running side has.
fn known<'a>(pair: &Pair<'a>, given: &Context<'a>) -> Option<Known<'a>> {
    let value_on = |side| pair.on(side).map(|object| &object.value);
    let in_cluster = value_on(Side::Live).map(Cow::Borrowed);
    let in_cluster =
        in_cluster.or_else(|| Some(given.get(pair.resource.identity())?.value.clone()));
    let is_from_cluster = in_cluster.is_some();
    let (value, standing) = match (value_on(Side::Running), value_on(Side::Desired)) {
        (None, None) => (in_cluster?, Standing::Settled),
        (Some(_), None) => (in_cluster?, Standing::Leaving),
        (running, Some(desired)) => {
            let value = match in_cluster {
                Some(held) if pair.resource.is("", "Namespace") => {
                    Cow::Owned(with_others_marks(desired, or_null(running), &held))
                }
                _ => Cow::Borrowed(desired),
            };
            (value, if running == Some(desired) { Standing::Settled } else { Standing::New })
        }
    };
    Some(Known::new(pair.resource.clone(), value, standing, is_from_cluster))
}

/// A platform team often labels a Namespace that another team's manifest makes. Applying the
/// manifest leaves those labels and annotations.
fn with_others_marks(desired: &Value, running: &Value, held: &Value) -> Value {
    let mut namespace = desired.clone();
    for field in ["annotations", "labels"] {
        for (key, value) in held["metadata"][field].as_object().into_iter().flatten() {
            if [desired, running].iter().all(|it| it["metadata"][field].get(key).is_none()) {
                namespace["metadata"][field][key] = value.clone();
            }
        }
    }
    namespace
}
