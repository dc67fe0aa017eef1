//! Which objects a cluster's admission policies read as their params.

use foldhash::HashMap;

use super::Want;
use crate::budget;
use crate::data::value::{Value, text};
use crate::kube::{group_of, qualified_kind};
use crate::validate::{BINDING, POLICY};

/// `admission` has the policies and bindings, among other objects. `namespaces` are those of the
/// objects that they judge.
pub fn params_of(admission: &[&Value], namespaces: &[&str]) -> Vec<Want> {
    let mut kinds: HashMap<&str, Vec<String>> = HashMap::default();
    for policy in admission.iter().filter(|object| object["kind"] == POLICY) {
        let param = &policy["spec"]["paramKind"];
        if param.is_object() {
            let kind = qualified_kind(group_of(text(&param["apiVersion"])), text(&param["kind"]));
            kinds.entry(text(&policy["metadata"]["name"])).or_default().push(kind);
        }
    }
    let mut wants = Vec::new();
    for binding in admission.iter().filter(|object| object["kind"] == BINDING) {
        let reference = &binding["spec"]["paramRef"];
        let places = match text(&reference["namespace"]) {
            // They are then beside the object that is judged, or cluster-scoped.
            "" => [namespaces, &[""]].concat(),
            named => vec![named],
        };
        for kind in kinds.get(text(&binding["spec"]["policyName"])).into_iter().flatten() {
            budget::make_room_in(&wants, 1 + places.len());
            wants.push(Want::Definition { kind: kind.clone() });
            for &namespace in &places {
                let (kind, namespace) = (kind.clone(), namespace.into());
                wants.push(match text(&reference["name"]) {
                    "" => Want::KindIn { kind, namespace },
                    name => Want::Object { kind, namespace, name: name.into() },
                });
            }
        }
    }
    wants
}
