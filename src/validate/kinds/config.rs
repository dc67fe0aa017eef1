//! ConfigMaps and Secrets.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::IgnoredAny;
use std::collections::HashMap;

use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

/// The values of one object together, once decoded.
const MAX_BYTES: usize = 1 << 20;
const KEYS: &[Rule] = &[Keys(CONFIG_KEY)];

pub(super) const TYPES: &[Type] = &[
    Type::kind("core.v1.ConfigMap", DNS_SUBDOMAIN)
        .fields(&[("binaryData", KEYS), ("data", KEYS)])
        .and(config_map),
    Type::kind("core.v1.Secret", DNS_SUBDOMAIN).fields(&[("data", KEYS)]).and(secret),
];

fn decoded_bytes(entries: At) -> usize {
    entries.entries().map(|(_, value)| value.text().trim_end_matches('=').len() * 3 / 4).sum()
}

fn config_map(config: At) {
    let (data, binary) = (config.field("data"), config.field("binaryData"));
    for (key, entry) in binary.entries() {
        if data.has(key) {
            entry.invalid_key("cannot be in both `data` and `binaryData`");
        }
    }
    let text_bytes: usize = data.entries().map(|(_, value)| value.len()).sum();
    if text_bytes + decoded_bytes(binary) > MAX_BYTES {
        let holder = if data.is_set() { data } else { binary };
        holder.invalid("must be at most 1 MiB in all");
    }
}

fn secret(secret: At) {
    let data = secret.field("data");
    if decoded_bytes(data) > MAX_BYTES {
        data.invalid("must be at most 1 MiB in all");
    }
    const CONDITION: &str = "in a Secret of this `type`";
    match secret.field("type").text().strip_prefix("kubernetes.io/").unwrap_or_default() {
        "basic-auth" => data.at_least_one_of(&["username", "password"]),
        "dockercfg" => docker_config(data.field(".dockercfg")),
        "dockerconfigjson" => docker_config(data.field(".dockerconfigjson")),
        "service-account-token" => {
            let annotations = secret.path("metadata.annotations");
            annotations.field("kubernetes.io/service-account.name").require(CONDITION);
        }
        "ssh-auth" => data.field("ssh-privatekey").require(CONDITION),
        // They may be empty, for a controller to fill in.
        "tls" => {
            for key in ["tls.crt", "tls.key"].into_iter().filter(|key| !data.has(key)) {
                data.field(key).require(CONDITION);
            }
        }
        _ => {}
    }
}

fn docker_config(entry: At) {
    if !entry.is_set() {
        return entry.require("in a Secret of this `type`");
    }
    let Ok(bytes) = BASE64_STANDARD.decode(entry.text()) else { return };
    let text = String::from_utf8_lossy(&bytes);
    if serde_json::from_str::<Option<HashMap<String, IgnoredAny>>>(&text).is_err() {
        entry.invalid("must hold a JSON object");
    }
}
