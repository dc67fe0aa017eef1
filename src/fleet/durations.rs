//! A controller that writes a custom object back spells `2160h` as Go does: `2160h0m0s`.

use jiff::SignedDuration;

use crate::data::value::{Text, Value, items, or_null};
use crate::kube::schema::Shape;

/// Gives each duration in `found` the spelling of the first manifest that has an equal one there.
pub fn respell(found: &mut Value, manifests: [&Value; 2], shape: Shape) {
    match found {
        _ if manifests.iter().all(|written| written.is_null()) => {}
        Value::Object(map) => {
            let names: Vec<Text> = map.keys().cloned().collect();
            for name in &names {
                if let Some(field) = map.get_mut(name) {
                    respell(field, manifests.map(|written| &written[name]), shape.field(name));
                }
            }
        }
        Value::Array(list) => {
            let partners = manifests.map(|written| partners_in(items(written), list, shape));
            for (position, item) in list.iter_mut().enumerate() {
                respell(item, partners.each_ref().map(|side| side[position]), shape.item());
            }
        }
        Value::String(text) if text.ends_with('s') => {
            let Some(length) = length_of(text) else { return };
            let is_equal = |written: &&Value| written.as_str().and_then(length_of) == Some(length);
            if let Some(written) = manifests.into_iter().find(is_equal) {
                found.clone_from(written);
            }
        }
        _ => {}
    }
}

/// For each item of `found`, the written one. Null stands for absent.
fn partners_in<'a>(written: &'a [Value], found: &[Value], shape: Shape) -> Vec<&'a Value> {
    let positions = match shape.keyer() {
        Some(keyer) => keyer.pair(found, written),
        None => (0..found.len()).map(Some).collect(),
    };
    positions.into_iter().map(|at| or_null(at.and_then(|at| written.get(at)))).collect()
}

/// Go takes a zero without a unit.
fn length_of(text: &str) -> Option<SignedDuration> {
    if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() }
}
