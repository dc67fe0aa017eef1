//! What to say of a field that its type does not have.

use super::nearest::nearest;
use crate::kube::schema::{Elsewhere, Form, Shape};

#[derive(Clone, Copy)]
pub struct Surroundings<'s> {
    /// The type that lacks the field.
    pub shape: Shape<'s>,
    /// The type around that one.
    pub parent: Option<Shape<'s>>,
}

/// Ends a sentence that starts with the field's name.
pub fn explain(name: &str, Surroundings { shape, parent }: Surroundings) -> String {
    let version = shape.version();
    match shape.field_elsewhere(name) {
        Some(Elsewhere::Since(first)) => {
            return format!("is not a field in Kubernetes {version}. It needs {first} or later");
        }
        Some(Elsewhere::Until(last)) => {
            return format!("is not a field in Kubernetes {version}. It was removed after {last}");
        }
        None => {}
    }
    let mut sentences = vec!["is not a known field".to_string()];
    if let Some(known) = nearest(name, shape.field_names()) {
        sentences.push(format!("The nearest is `{known}`"));
    }
    if parent.is_some_and(|parent| parent.named_field(name).is_some()) {
        sentences.push("One level up there is such a field, so check the indentation".into());
    } else if let Some(holder) = holder_of(name, shape) {
        sentences.push(format!("There is such a field under `{holder}`"));
    }
    sentences.join(". ")
}

/// The one field of this type that has such a field inside it.
fn holder_of<'s>(name: &str, shape: Shape<'s>) -> Option<&'s str> {
    let mut holders = shape.field_names().filter(|&holder| {
        let field = shape.field(holder);
        let inner = if field.form() == Form::List { field.item() } else { field };
        holder != "status" && inner.named_field(name).is_some()
    });
    holders.next().filter(|_| holders.next().is_none())
}
