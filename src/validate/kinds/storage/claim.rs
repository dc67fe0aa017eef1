//! Claims, and the templates of claims.

use crate::validate::at::At;
use crate::validate::kinds::resources::positive;
use crate::validate::metadata::SELECTOR;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const ONE_POD: &str = "ReadWriteOncePod";

pub const ACCESS_MODES: &[Rule] = &[
    Required,
    Each(&[OneOf(&["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", ONE_POD])]),
    With(one_pod_stands_alone),
];
pub const VOLUME_MODE: &[Rule] = &[OneOf(&["Filesystem", "Block"])];
const CLASS_NAME: &[Rule] = &[UnlessEmpty(&[Is(DNS_SUBDOMAIN)])];

pub const TYPES: &[Type] =
    &[Type::kind("core.v1.PersistentVolumeClaim", DNS_SUBDOMAIN).and(|it| spec(it.field("spec")))];

fn one_pod_stands_alone(modes: At) {
    if modes.items().any(|mode| mode.is(ONE_POD)) && modes.items().any(|mode| !mode.is(ONE_POD)) {
        modes.invalid("cannot have ReadWriteOncePod together with another mode");
    }
}

pub fn spec(spec: At) {
    spec.field("accessModes").check(ACCESS_MODES);
    spec.path("resources.requests.storage").check(&[Required, With(positive)]);
    spec.field("selector").check(&[SELECTOR]);
    spec.field("storageClassName").check(CLASS_NAME);
    spec.field("volumeAttributesClassName").check(&[Since(34, CLASS_NAME)]);
    spec.field("volumeMode").check(VOLUME_MODE);

    let (source, reference) = (spec.field("dataSource"), spec.field("dataSourceRef"));
    source.check(&[With(data_source)]);
    reference.check(&[With(data_source)]);
    reference.field("namespace").check(&[UnlessEmpty(&[Is(DNS_LABEL)])]);
    if !reference.field("namespace").is_empty() {
        source.forbid("when `dataSourceRef` has a namespace");
    } else if source.is_set() && reference.is_set() {
        for name in ["apiGroup", "kind", "name"] {
            if source.field(name).text() != reference.field(name).text() {
                source.field(name).invalid("must be the same in `dataSourceRef`");
            }
        }
    }
}

fn data_source(source: At) {
    source.field("name").check(&[Required]);
    if source.field("apiGroup").is_empty() {
        let kind = source.field("kind");
        if kind.check(&[Required]) && !kind.is("PersistentVolumeClaim") {
            kind.invalid("must be PersistentVolumeClaim unless `apiGroup` is set");
        }
    } else {
        source.field("apiGroup").check(&[Is(DNS_SUBDOMAIN)]);
        source.field("kind").check(&[Required]);
    }
}
