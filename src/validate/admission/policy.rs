//! ValidatingAdmissionPolicies, each through its bindings.

use super::context::{ADMISSION_GROUP, BINDING, Known, POLICY};
use super::matching::{self, Conditions};
use super::params::{self, Params};
use super::review::Review;
use super::seen::Seen;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::redaction::REDACTED;
use crate::validate::evaluate::{Doubt, Failure, Fault, Scope};
use crate::validate::findings::{as_code, as_prose};
use crate::validate::{Assessment, Candidate, Refusal};
use crate::warning::Warning;

pub fn check(review: &Review) -> Result<Assessment> {
    let (context, resource) = (review.candidate.context, review.candidate.resource);
    let mut found = Assessment::default();
    // No policy can keep a policy from being mended.
    if resource.is(ADMISSION_GROUP, &resource.kind) && resource.kind.contains("AdmissionPolicy") {
        return Ok(found);
    }
    for binding in context.list(ADMISSION_GROUP, BINDING, None) {
        let Some(policy) = context.policy(POLICY, text(&binding.value["spec"]["policyName"]))
        else {
            continue;
        };
        if let Some(matched) =
            matching::of_binding(review, &policy.value["spec"], &binding.value["spec"])
        {
            let doubt = matched.doubt.or(doubt_about(policy)).or(doubt_about(binding));
            let bound = Bound { review, policy, binding, param: None, doubt };
            found.append(bound.check(&*review.seen_in(matched.api_version)?)?);
        }
    }
    found.drop_repeats();
    Ok(found)
}

fn doubt_about(known: &Known) -> Option<Doubt> {
    known.has_placeholders.then_some(Doubt::Placeholders)
}

/// For a binding whose policy the request lacks. It is said here, and not of each object it may match.
pub fn unbound(candidate: &Candidate) -> Option<Warning> {
    let name = text(&candidate.stored["spec"]["policyName"]);
    let message = "Its policy is not in the request, so no object is held to that.";
    (candidate.resource.is(ADMISSION_GROUP, BINDING)
        && candidate.context.policy(POLICY, name).is_none())
    .then(|| Warning::new(WarningCode::NotChecked, message).at("spec.policyName"))
}

/// What one expression holds against the request.
enum Objection<'a> {
    /// With the entry of `validations` that is false.
    False(&'a Value),
    Error(Culprit<'a>, Fault),
    Undecided(Culprit<'a>, Doubt),
    /// The server cannot set the binding up. With the reason, as a clause.
    Unusable(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Culprit<'a> {
    Condition,
    /// With its source.
    Validation(&'a str),
    AuditAnnotation,
}

/// What a message may be made from, which is nothing that is hidden.
#[derive(Clone, Copy)]
struct Quoting {
    policy: bool,
    /// All that an expression can read.
    values: bool,
}

/// A policy and one of its bindings, which both match the request.
#[derive(Clone, Copy)]
struct Bound<'a> {
    review: &'a Review<'a>,
    policy: &'a Known<'a>,
    binding: &'a Known<'a>,
    param: Option<&'a Known<'a>>,
    /// Why the server may not come to the same verdict.
    doubt: Option<Doubt>,
}

impl<'a> Bound<'a> {
    fn spec(self) -> &'a Value {
        &self.policy.value["spec"]
    }

    fn has_action(self, action: &str) -> bool {
        items(&self.binding.value["spec"]["validationActions"]).iter().any(|it| it == action)
    }

    fn check(self, seen: &Seen) -> Result<Assessment> {
        let binding = &self.binding.value["spec"];
        let mut found = Assessment::default();
        let fault = match params::find(self.review, self.spec(), binding) {
            Params::Unused => return self.evaluate(seen),
            Params::Found(params) if !params.is_empty() => {
                for param in params {
                    let doubt = self.doubt.or(doubt_about(param));
                    found.append(Self { param: Some(param), doubt, ..self }.evaluate(seen)?);
                }
                return Ok(found);
            }
            Params::NotCovered => {
                found.warnings.push(self.not_checked("the snapshot does not cover its params"));
                return Ok(found);
            }
            Params::Found(_) if !self.binding.is_from_cluster => {
                found.warnings.push(self.not_checked("its params are not in the request"));
                return Ok(found);
            }
            Params::Found(_) if binding["paramRef"]["parameterNotFoundAction"] == "Allow" => {
                return Ok(found);
            }
            Params::Found(_) => {
                "it finds no params. If the cluster has them, add them to the context"
            }
            Params::Misconfigured(clause) => clause,
        };
        self.conclude(vec![Objection::Unusable(fault)], &Scope::new())
    }

    fn evaluate(mut self, seen: &Seen) -> Result<Assessment> {
        let params = self.param.map(|param| self.as_params(param)).transpose()?.unwrap_or_default();
        let mut scope = seen.scope(&params);
        match matching::conditions(self.review, self.spec(), &scope) {
            Conditions::Met => {}
            Conditions::Unmet => return Ok(Assessment::default()),
            Conditions::Broken(fault) => {
                return self.conclude(vec![Objection::Error(Culprit::Condition, fault)], &scope);
            }
            Conditions::Undecided(doubt) => self.doubt = self.doubt.or(Some(doubt)),
        }
        scope.set("namespaceObject", &seen.namespace_object, &Value::Null);
        for variable in items(&self.spec()["variables"]) {
            let (name, source) = (text(&variable["name"]), text(&variable["expression"]));
            self.review.evaluator.define(name, source, &mut scope);
        }
        self.conclude(self.objections(&scope), &scope)
    }

    fn as_params(self, param: &Known) -> Result<Value> {
        let mut params = param.stored(self.review.candidate.schemas)?;
        if let Some(namespace) = &param.resource.namespace {
            params["metadata"]["namespace"] = namespace.as_str().into();
        }
        if let Some(status) = param.value.get("status") {
            params["status"] = status.clone();
        }
        Ok(params)
    }

    fn objections(self, scope: &Scope) -> Vec<Objection<'a>> {
        let evaluator = &self.review.evaluator;
        let mut objections = Vec::new();
        let is_only_audited = !self.has_action("Deny") && !self.has_action("Warn");
        for validation in items(&self.spec()["validations"]).iter().filter(|_| !is_only_audited) {
            let source = text(&validation["expression"]);
            objections.push(match evaluator.test(source, scope) {
                Ok(true) => continue,
                Ok(false) => Objection::False(validation),
                Err(Failure::Error(fault)) => Objection::Error(Culprit::Validation(source), fault),
                Err(Failure::Undecided(doubt)) => {
                    Objection::Undecided(Culprit::Validation(source), doubt)
                }
            });
            if evaluator.is_spent() {
                break;
            }
        }
        for annotation in items(&self.spec()["auditAnnotations"]) {
            if let Some(Failure::Error(fault)) =
                evaluator.failure(text(&annotation["valueExpression"]), scope)
            {
                objections.push(Objection::Error(Culprit::AuditAnnotation, fault));
            }
        }
        objections
    }

    fn conclude(self, mut objections: Vec<Objection>, scope: &Scope) -> Result<Assessment> {
        if self.spec()["failurePolicy"] == "Ignore" {
            objections.retain(|it| !matches!(it, Objection::Error(..) | Objection::Unusable(_)));
        }
        let mut found = Assessment::default();
        if objections.is_empty() {
            return Ok(found);
        }
        let (name, quoting) = (&self.policy.resource.name, self.quoting()?);
        for objection in objections {
            let message = self.message(&objection, scope, quoting);
            let denies_anyway = matches!(
                objection,
                Objection::Unusable(_) | Objection::Error(Culprit::AuditAnnotation, _)
            );
            if let Objection::Undecided(..) = objection {
                found.warnings.push(self.not_checked(&message));
            } else if denies_anyway || self.has_action("Deny") {
                let request = self.review.operation.object();
                let message = format!("The policy {} denies {request}: {message}", as_code(name));
                let refusal = Refusal::new(RefusalCode::PolicyDenied, message);
                found.refusals.push(Refusal { policy: Some(name.to_string()), ..refusal });
            } else if self.has_action("Warn") {
                let verb = if self.doubt.is_some() { "may warn" } else { "warns" };
                let message = format!("The policy {} {verb}: {message}", as_code(name));
                found.warnings.push(Warning::new(WarningCode::PolicyWarning, message));
            }
        }
        if let Some(doubt) = self.doubt {
            found.soften(
                WarningCode::NotChecked,
                &format!("This is not certain, since the policy {}", doubt.predicate()),
            );
        }
        Ok(found)
    }

    fn quoting(self) -> Result<Quoting> {
        let policy = !self.review.hides_part_of(self.policy)?;
        let mut values = policy && !self.review.candidate.has_hidden_values();
        // A Pod gets their defaults.
        let Candidate { context, namespace, .. } = *self.review.candidate;
        let limit_ranges = context.list("", "LimitRange", Some(namespace));
        for known in self.param.into_iter().chain(self.review.namespace()).chain(limit_ranges) {
            values = values && !self.review.hides_part_of(known)?;
        }
        Ok(Quoting { policy, values })
    }

    fn message(self, objection: &Objection, scope: &Scope, quoting: Quoting) -> String {
        let name_of = |culprit| match culprit {
            Culprit::Validation(source) if quoting.policy => as_code(source),
            Culprit::Validation(_) => "an expression".into(),
            Culprit::Condition => "a match condition".into(),
            Culprit::AuditAnnotation => "an audit annotation".into(),
        };
        match objection {
            Objection::False(_) if !quoting.policy => REDACTED.into(),
            Objection::False(validation) => {
                let expression =
                    validation["messageExpression"].as_str().filter(|_| quoting.values);
                let computed =
                    expression.and_then(|source| self.review.evaluator.message(source, scope));
                computed.unwrap_or_else(|| match text(&validation["message"]).trim() {
                    "" => format!("{} is false.", as_code(text(&validation["expression"]))),
                    message => as_prose(message),
                })
            }
            Objection::Error(culprit, fault) => {
                format!(
                    "{} ends in an error, since {}.",
                    name_of(*culprit),
                    fault.clause(quoting.values)
                )
            }
            Objection::Undecided(culprit, doubt) => {
                format!("{} {}", name_of(*culprit), doubt.predicate())
            }
            Objection::Unusable(clause) => {
                format!(
                    "its binding {} cannot be used, since {clause}.",
                    as_code(&self.binding.resource.name)
                )
            }
        }
    }

    fn not_checked(self, clause: &str) -> Warning {
        let message = format!(
            "The policy {} is not checked, since {clause}.",
            as_code(&self.policy.resource.name)
        );
        Warning::new(WarningCode::NotChecked, message)
    }
}
