//! One version of a CRD: its columns, subresources and selectable fields.

use foldhash::HashSet;

use super::schema;
use crate::data::value::{Value, items, text};
use crate::diagnostic::RefusalCode;
use crate::validate::at::At;
use crate::validate::rule::Rule::*;
use crate::validate::rule::Type;
use crate::validate::syntax::field_path;
use crate::validate::syntax::*;

pub const TYPES: &[Type] = &[
    Type::named("apiextensions.v1.CustomResourceDefinitionVersion")
        .fields(&[
            ("name", &[Required, Is(DNS_LABEL_WITH_LETTER)]),
            ("deprecationWarning", &[MaxBytes(256), Is(PRINTABLE)]),
            ("selectableFields", &[MaxItems(8), UniqueBy("jsonPath")]),
        ])
        .and(version),
    // `schema::check` does the walking, since a schema's rules depend on where it stands.
    Type::named("apiextensions.v1.CustomResourceValidation").opaque(),
    Type::named("apiextensions.v1.CustomResourceColumnDefinition").fields(&[
        ("name", &[Required]),
        ("type", &[Required, OneOf(&["string", "integer", "number", "boolean", "date"])]),
        ("format", &[OneOf(COLUMN_FORMATS)]),
        ("jsonPath", &[Required, Is(FROM_ROOT)]),
    ]),
    Type::named("apiextensions.v1.CustomResourceSubresources")
        .fields(&[("status", &[With(is_switch)])]),
    Type::named("apiextensions.v1.CustomResourceSubresourceScale").fields(&[
        ("specReplicasPath", &[Required, Is(IN_SPEC)]),
        ("statusReplicasPath", &[Required, Is(IN_STATUS)]),
        ("labelSelectorPath", &[UnlessEmpty(&[Is(IN_SPEC_OR_STATUS)])]),
    ]),
];

const COLUMN_FORMATS: &[&str] =
    &["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

const PRINTABLE: Syntax = Syntax {
    test: |text| {
        !text.is_empty()
            && !text.contains(|c: char| c.is_control() || c.is_whitespace() && c != ' ')
    },
    demand: "must be one line of printable characters",
};

const FROM_ROOT: Syntax =
    Syntax { test: |path| path.starts_with('.'), demand: "must start with a dot" };
const IN_SPEC: Syntax =
    Syntax { test: |path| path.starts_with(".spec."), demand: "must start with `.spec.`" };
const IN_STATUS: Syntax =
    Syntax { test: |path| path.starts_with(".status."), demand: "must start with `.status.`" };
const IN_SPEC_OR_STATUS: Syntax = Syntax {
    test: |path| IN_SPEC.accepts(path) || IN_STATUS.accepts(path),
    demand: "must start with `.spec.` or `.status.`",
};

fn version(version: At) {
    if !version.field("deprecated").is_true() {
        version.field("deprecationWarning").forbid("unless `deprecated` is true");
    }
    let root = version.path("schema.openAPIV3Schema");
    if root.check(&[Required]) {
        schema::check(root, version.path("subresources.status").is_set());
        for field in version.field("selectableFields").items() {
            selectable(field.field("jsonPath"), root.value());
        }
    }
}

fn is_switch(status: At) {
    if !status.value().is_object() {
        status.refuse_value(RefusalCode::WrongType, "must be `{}`");
    }
}

fn selectable(path: At, root: &Value) {
    if !path.check(&[Required]) {
        return;
    }
    let names = field_path::dotted(path.text());
    let Some(field) = names.as_ref().and_then(|names| field_path::follow(root, names)) else {
        return path.invalid("must lead to a field of the schema, in the form `.spec.color`");
    };
    if path.text().split('.').nth(1) == Some("metadata") {
        path.invalid("cannot lead into `metadata`");
    } else if !matches!(text(&field["type"]), "string" | "integer" | "boolean") {
        path.invalid("must lead to a string, an integer or a boolean");
    }
}

pub(super) fn storage(versions: At) {
    if versions.items().filter(|version| version.field("storage").is_true()).count() != 1 {
        versions.invalid("must have exactly one version with `storage: true`");
    }
}

pub(super) fn keeps_stored(definition: At) {
    let Some(old) = definition.old_object() else { return };
    let versions = definition.path("spec.versions");
    let kept: HashSet<&str> = versions.items().map(|it| it.field("name").text()).collect();
    let former = items(&old["spec"]["versions"]).iter();
    let last_stored = former.filter(|it| it["storage"] == Value::Bool(true)).map(|it| &it["name"]);
    let mut stored = last_stored.chain(items(&versions.old_status()["storedVersions"]));
    if stored.any(|name| !kept.contains(text(name))) {
        let message = "A version in which objects have been stored is gone from `spec.versions`. \
            Keep it until they are migrated, and it is taken out of `status.storedVersions`.";
        definition.path("status.storedVersions").refuse(RefusalCode::Invalid, message);
    }
}
