//! The claims that an entry asks of an OIDC token.

use serde_json::{Map, Value};
use wildmatch::WildMatch;

/// All of them have to match.
pub struct Claims(Vec<Claim>);

struct Claim {
    name: String,
    wanted: Wanted,
}

enum Wanted {
    AnyOf(Vec<WildMatch>),
    /// Of a claim that holds others, such as `kubernetes.io`.
    Inner(Claims),
}

impl Claims {
    pub fn new(written: &Map<String, Value>) -> Result<Self, String> {
        let mut claims = Vec::new();
        for (name, value) in written {
            let wanted = match value {
                Value::Object(inner) if !inner.is_empty() => Wanted::Inner(Self::new(inner)?),
                _ => Wanted::AnyOf(patterns(value).ok_or_else(|| {
                    format!("the claim {name:?} needs a pattern, or a list of patterns")
                })?),
            };
            claims.push(Claim { name: name.clone(), wanted });
        }
        Ok(Self(claims))
    }

    /// Whether they tell any of an issuer's users apart. Each of them chooses their own audience.
    pub fn narrow_anything(&self) -> bool {
        self.0.iter().any(|Claim { name, wanted }| match wanted {
            _ if name == "iss" || name == "aud" => false,
            Wanted::Inner(inner) => inner.narrow_anything(),
            Wanted::AnyOf(patterns) => patterns.iter().all(|pattern| pattern.pattern() != "*"),
        })
    }

    /// A claim that the token lacks matches nothing, not even `*`.
    pub fn are_met_by(&self, token: &Value) -> bool {
        self.0.iter().all(|Claim { name, wanted }| match wanted {
            Wanted::Inner(inner) => inner.are_met_by(&token[name]),
            Wanted::AnyOf(patterns) => {
                let mut found = one_or_more(&token[name]).iter().filter_map(as_text);
                found.any(|text| patterns.iter().any(|pattern| pattern.matches(&text)))
            }
        })
    }
}

fn patterns(written: &Value) -> Option<Vec<WildMatch>> {
    let pattern = |value| as_text(value).map(|text| WildMatch::new(&text));
    let patterns: Vec<_> = one_or_more(written).iter().map(pattern).collect::<Option<_>>()?;
    (!patterns.is_empty()).then_some(patterns)
}

fn one_or_more(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Forges send numbers and flags as text, and people write them without quotes.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
