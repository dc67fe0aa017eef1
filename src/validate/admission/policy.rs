//! ValidatingAdmissionPolicies, each through its bindings.

use super::context::{ADMISSION_GROUP, Known, Standing};
use super::matching::{self, Conditions};
use super::params::{self, Params};
use super::review::Review;
use super::seen::Seen;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::filters::Filtered;
use crate::validate::evaluate::{Doubt, Failure, Fault, Scope};
use crate::validate::findings::{as_code, as_prose};
use crate::validate::{Assessment, Refusal};
use crate::warning::Warning;

const POLICY: &str = "ValidatingAdmissionPolicy";
pub const BINDING: &str = "ValidatingAdmissionPolicyBinding";

pub fn check(review: &Review) -> Result<Assessment> {
    check_unless(review, |_| false)
}

/// `is_left_out` gets a policy's `matchConstraints`.
pub fn check_unless(review: &Review, is_left_out: impl Fn(&Value) -> bool) -> Result<Assessment> {
    let (context, resource) = (review.candidate.context, review.candidate.resource);
    let mut found = Assessment::default();
    // No policy can keep a policy from being mended.
    if resource.is(ADMISSION_GROUP, &resource.kind) && resource.kind.contains("AdmissionPolicy") {
        return Ok(found);
    }
    for binding in context.all(ADMISSION_GROUP, BINDING) {
        let narrowing = &binding.value["spec"]["matchResources"];
        let Some(narrowed) = matching::find(review, narrowing, items(&narrowing["resourceRules"]))?
        else {
            continue;
        };
        let name = text(&binding.value["spec"]["policyName"]);
        let Some(policy) = context.policy(POLICY, name) else {
            if !binding.is_from_cluster {
                found.warnings.push(not_checked(name, "only its binding is in the request"));
            }
            continue;
        };
        let criteria = &policy.value["spec"]["matchConstraints"];
        let rules = items(&criteria["resourceRules"]);
        if rules.is_empty() || is_left_out(criteria) {
            continue;
        }
        if let Some(matched) = matching::find(review, criteria, rules)? {
            let bound = Bound { review, policy, binding, doubt: matched.doubt.or(narrowed.doubt) };
            found.append(bound.check(&*review.seen_in(matched.api_version)?)?);
        }
    }
    found.drop_repeats();
    Ok(found)
}

fn not_checked(policy: &str, clause: &str) -> Warning {
    let message = format!("The policy {} is not checked, since {clause}.", as_code(policy));
    Warning::new(WarningCode::NotChecked, message)
}

/// What one expression holds against the request.
enum Objection {
    /// It is false, or ends in an error that is not ignored. The binding's actions say what follows.
    Failed(String),
    /// The request is refused whatever the actions are.
    Broken(String),
    Undecided(Doubt),
}

/// A policy and one of its bindings, which both match the request.
#[derive(Clone, Copy)]
struct Bound<'a> {
    review: &'a Review<'a>,
    policy: &'a Known<'a>,
    binding: &'a Known<'a>,
    /// Why they may not match after all.
    doubt: Option<Doubt>,
}

impl<'a> Bound<'a> {
    fn spec(self) -> &'a Value {
        &self.policy.value["spec"]
    }

    fn fails_on_error(self) -> bool {
        self.spec()["failurePolicy"] != "Ignore"
    }

    fn has_action(self, action: &str) -> bool {
        items(&self.binding.value["spec"]["validationActions"]).iter().any(|it| it == action)
    }

    fn check(self, seen: &Seen) -> Result<Assessment> {
        let binding = &self.binding.value["spec"];
        let denies_without = binding["paramRef"]["parameterNotFoundAction"] != "Allow";
        let fault = match params::find(self.review, self.spec(), binding) {
            Params::Unused => return self.check_with(seen, None),
            Params::Found(params) if !params.is_empty() => {
                let mut found = Assessment::default();
                for param in params {
                    found.append(self.check_with(seen, Some(param))?);
                }
                return Ok(found);
            }
            Params::Found(_) if !self.binding.is_from_cluster => {
                let warning =
                    not_checked(&self.policy.resource.name, "its params are not in the request");
                return Ok(Assessment { refusals: Vec::new(), warnings: vec![warning] });
            }
            Params::Found(_) => denies_without.then_some("it finds no params"),
            Params::Misconfigured(clause) => Some(clause),
        };
        let binding = as_code(&self.binding.resource.name);
        let objection = fault.filter(|_| self.fails_on_error()).map(|clause| {
            Objection::Broken(format!("its binding {binding} cannot be used, since {clause}."))
        });
        Ok(self.conclude(Vec::from_iter(objection), self.standing(None)))
    }

    /// That of all that the verdict turns on.
    fn standing(self, param: Option<&Known>) -> Standing {
        let is_new = |known: &Known| known.standing == Standing::New;
        let has_news = param.is_some_and(is_new) || self.review.namespace().is_some_and(is_new);
        let least = if has_news { Standing::New } else { Standing::Settled };
        self.policy.standing.max(self.binding.standing).max(least)
    }

    fn check_with(mut self, seen: &Seen, param: Option<&Known>) -> Result<Assessment> {
        let standing = self.standing(param);
        if !self.review.heeds(standing) {
            return Ok(Assessment::default());
        }
        let params = param.map(|param| self.as_params(param)).transpose()?.unwrap_or_default();
        let may_quote = self.may_quote(param)?;
        let mut scope = seen.scope(&params);
        match matching::conditions(self.review, self.spec(), &scope) {
            Conditions::Met => {}
            Conditions::Unmet => return Ok(Assessment::default()),
            Conditions::Broken(fault) => {
                let objection =
                    self.error("a match condition", &fault, may_quote).map(Objection::Failed);
                return Ok(self.conclude(Vec::from_iter(objection), standing));
            }
            Conditions::Undecided(doubt) => self.doubt = self.doubt.or(Some(doubt)),
        }
        scope.set("namespaceObject", &seen.namespace_object, &Value::Null);
        for variable in items(&self.spec()["variables"]) {
            let (name, source) = (text(&variable["name"]), text(&variable["expression"]));
            self.review.evaluator.define(name, source, &mut scope);
        }
        Ok(self.conclude(self.objections(&scope, may_quote), standing))
    }

    fn as_params(self, param: &Known) -> Result<Value> {
        let mut params = param.stored(self.review.candidate.schemas)?.clone();
        if let Some(namespace) = &param.resource.namespace {
            params["metadata"]["namespace"] = namespace.as_str().into();
        }
        if let Some(status) = param.value.get("status") {
            params["status"] = status.clone();
        }
        Ok(params)
    }

    /// Whether nothing is hidden in any object that an expression can read.
    fn may_quote(self, param: Option<&Known>) -> Result<bool> {
        let candidate = self.review.candidate;
        for known in param.into_iter().chain(self.review.namespace()) {
            let Known { resource, value, .. } = known;
            let shape = candidate.schemas.kind(&resource.api_version, &resource.kind).shape;
            let redaction =
                candidate.filters.redaction(Filtered { resource, versions: &[value], shape })?;
            if redaction.hides_part_of(value) {
                return Ok(false);
            }
        }
        Ok(!candidate.has_hidden_values())
    }

    fn objections(self, scope: &Scope, may_quote: bool) -> Vec<Objection> {
        let evaluator = &self.review.evaluator;
        let mut objections = Vec::new();
        let is_only_audited = !self.has_action("Deny") && !self.has_action("Warn");
        for validation in items(&self.spec()["validations"]).iter().filter(|_| !is_only_audited) {
            let source = text(&validation["expression"]);
            objections.extend(match evaluator.test(source, scope) {
                Ok(true) => None,
                Ok(false) => {
                    let expression = validation["messageExpression"].as_str().filter(|_| may_quote);
                    let computed = expression.and_then(|source| evaluator.message(source, scope));
                    let fixed = || match text(&validation["message"]).trim() {
                        "" => format!("{} is false.", as_code(source)),
                        message => as_prose(message),
                    };
                    Some(Objection::Failed(computed.unwrap_or_else(fixed)))
                }
                Err(Failure::Error(fault)) => {
                    self.error(&as_code(source), &fault, may_quote).map(Objection::Failed)
                }
                Err(Failure::Undecided(doubt)) => Some(Objection::Undecided(doubt)),
            });
        }
        for annotation in items(&self.spec()["auditAnnotations"]) {
            if let Some(Failure::Error(fault)) =
                evaluator.failure(text(&annotation["valueExpression"]), scope)
            {
                objections.extend(
                    self.error("an audit annotation", &fault, may_quote).map(Objection::Broken),
                );
            }
        }
        objections
    }

    /// None if the policy ignores errors.
    fn error(self, culprit: &str, fault: &Fault, may_quote: bool) -> Option<String> {
        self.fails_on_error()
            .then(|| format!("{culprit} ends in an error, since {}.", fault.clause(may_quote)))
    }

    fn conclude(self, objections: Vec<Objection>, standing: Standing) -> Assessment {
        let name = &self.policy.resource.name;
        let mut found = Assessment::default();
        for objection in objections.into_iter().filter(|_| self.review.heeds(standing)) {
            let (message, is_denied) = match objection {
                Objection::Failed(message) => (message, self.has_action("Deny")),
                Objection::Broken(message) => (message, true),
                Objection::Undecided(doubt) => {
                    found.warnings.push(not_checked(name, doubt.clause()));
                    continue;
                }
            };
            if is_denied {
                let message = format!(
                    "The policy {} denies {}: {message}",
                    as_code(name),
                    self.review.operation.object()
                );
                let refusal = Refusal::new(RefusalCode::PolicyDenied, message);
                found.refusals.push(Refusal { policy: Some(name.clone()), ..refusal });
            } else if self.has_action("Warn") {
                let doubt = if self.doubt.is_some() { ", if it applies" } else { "" };
                let message = format!("The policy {} warns{doubt}: {message}", as_code(name));
                found.warnings.push(Warning::new(WarningCode::PolicyWarning, message));
            }
        }
        if let Some(doubt) = self.doubt {
            let why = format!(
                "Whether a policy applies is not known, since {}. If it does",
                doubt.clause()
            );
            found.soften(WarningCode::NotChecked, &why);
        }
        found.heed(standing);
        found
    }
}
