//! The objects that configure admission: webhooks, policies and their bindings.

pub(super) mod client;
pub(super) mod matching;
pub(super) mod policy;
mod scope;
pub(super) mod webhook;

use crate::validate::at::At;

pub(super) fn wildcard_alone(list: At) {
    if list.len() > 1 && list.items().any(|item| item.is("*")) {
        list.invalid("cannot hold anything else beside `*`");
    }
}
