//! What a namespace asks of Pods and claims, held against them or against the templates for them.
//!
//! The server accepts a workload whose Pods it will refuse, so not even a dry run tells.

use super::limit_range::Range;
use super::review::{Operation, Review};
use super::{limit_range, pod_security, policy, webhooks};
use crate::apiserver::kinds::template_spec_fields;
use crate::apiserver::{Body, without_gated_fields};
use crate::data::value::{Value, items, json};
use crate::diagnostic::{Result, WarningCode};
use crate::kube::Resource;
use crate::kube::schema::Origin;
use crate::redaction::Redaction;
use crate::validate::at::At;
use crate::validate::findings::inspect;
use crate::validate::{Assessment, Candidate};

/// A Pod, a claim or a workload, without the fields that the server drops.
pub struct Holder<'a> {
    pub review: &'a Review<'a>,
    object: &'a Value,
    /// The way to the Pod or the template for it.
    to_pod: &'static [&'static str],
}

impl Holder<'_> {
    /// Runs rules on the whole object. Their refusals are put down to `policy`.
    pub fn judge(&self, policy: &str, rules: impl Fn(At)) -> Result<Assessment> {
        let mut found = inspect(self.review.candidate, self.object, rules)?;
        found.refusals.iter_mut().for_each(|refusal| refusal.policy = Some(policy.into()));
        Ok(found)
    }

    /// It has `metadata` and `spec`.
    pub fn pod<'a>(&self, root: At<'a>) -> At<'a> {
        root.below(self.to_pod)
    }

    /// A StatefulSet's, and those of ephemeral volumes.
    fn claim_templates<'a>(&self, root: At<'a>) -> Vec<At<'a>> {
        let volumes = self.pod(root).path("spec.volumes").items();
        let ephemeral = volumes
            .map(|volume| volume.path("ephemeral.volumeClaimTemplate"))
            .filter(|it| it.is_set());
        root.path("spec.volumeClaimTemplates").items().chain(ephemeral).collect()
    }

    pub fn pod_spec(&self) -> &Value {
        &self.object.at(self.to_pod)["spec"]
    }
}

pub fn containers_of(spec: &Value) -> impl Iterator<Item = &Value> {
    items(&spec["initContainers"]).iter().chain(items(&spec["containers"]))
}

/// `of_policies` is what the policies have found in the object itself.
pub fn check(review: &Review, of_policies: &Assessment) -> Result<Assessment> {
    let Candidate { resource, kind, stored, .. } = *review.candidate;
    let is_claim = resource.is("", "PersistentVolumeClaim");
    let to_pod = if is_claim || resource.is("", "Pod") {
        Some(&[][..])
    } else {
        way_to_template(review.candidate)
    };
    let Some(to_pod) = to_pod else { return Ok(Assessment::default()) };
    let object = without_gated_fields(stored, review.old(), kind.shape);
    let holder = Holder { review, object: &object, to_pod };

    if is_claim {
        return limit_range::check_claims(&holder, &Range::all(review)?, |root| vec![root]);
    }
    if to_pod.is_empty() {
        return pod(&holder);
    }
    let mut found = pod_security::check(&holder)?;
    let ranges = Range::all(review)?;
    found.append(limit_range::check_pod(&holder, &ranges)?);
    found.append(limit_range::check_claims(&holder, &ranges, |root| holder.claim_templates(root))?);
    let are_refused = !found.refusals.is_empty();
    match kind.origin {
        Origin::BuiltIn => found.of_pods = std::mem::take(&mut found.refusals),
        _ => found.soften(
            WarningCode::NotChecked,
            "Pods that are just as its template says would be refused",
        ),
    }
    if are_refused || review.candidate.context.has_bindings() {
        found.append(with_pod(&holder, |pod| doubts_about(pod, of_policies, are_refused))?);
    }
    Ok(found)
}

/// A custom kind is taken to run Pods if it has a template where a Deployment has.
fn way_to_template(candidate: &Candidate) -> Option<&'static [&'static str]> {
    const USUAL: &[&str] = &["spec", "template"];
    if candidate.kind.origin != Origin::BuiltIn {
        return candidate.stored.at(USUAL)["spec"]["containers"].is_array().then_some(USUAL);
    }
    let (_spec, to_template) = template_spec_fields(candidate.kind.shape)?.split_last()?;
    (!candidate.resource.is("", "PodTemplate")).then_some(to_template)
}

/// Of an update, Pod Security only minds a new image, and a LimitRange nothing.
fn pod(holder: &Holder) -> Result<Assessment> {
    fn images(spec: &Value) -> Vec<&Value> {
        containers_of(spec).map(|container| &container["image"]).collect()
    }
    let is_creation = holder.review.operation == Operation::Create;
    let mut found = Assessment::default();
    if is_creation || images(holder.pod_spec()) != images(&holder.review.old()["spec"]) {
        found.append(pod_security::check(holder)?);
    }
    if is_creation {
        found.append(limit_range::check_pod(holder, &Range::all(holder.review)?)?);
    }
    Ok(found)
}

/// A controller adds to the Pod that it makes, and a policy may ask who makes it. So a policy for
/// Pods gives no certain verdict on a template. `are_refused` is for Pod Security and LimitRanges,
/// whose verdict a webhook may yet change.
fn doubts_about(pod: &Review, of_workload: &Assessment, are_refused: bool) -> Result<Assessment> {
    let mut found = policy::check(pod)?;
    found.subtract(of_workload);
    found.refusals.retain(|it| of_workload.refusals.iter().all(|other| other.policy != it.policy));
    // Only the controller would get these.
    found.warnings.retain(|warning| warning.code != WarningCode::PolicyWarning);
    if are_refused {
        found.warnings.extend(webhooks::warnings(pod, webhooks::ONLY_MUTATING)?);
    }
    for warning in &mut found.warnings {
        warning.message.insert_str(0, "For each of its Pods: ");
    }
    found.soften(WarningCode::NotChecked, "Its Pods are likely to be refused");
    Ok(found)
}

/// Hands `judge` the creation of a Pod that is made from a workload's template.
fn with_pod(
    holder: &Holder,
    judge: impl FnOnce(&Review) -> Result<Assessment>,
) -> Result<Assessment> {
    let workload = holder.review.candidate;
    let template = holder.object.at(holder.to_pod);
    let name = format!("{}-", workload.resource.name);
    let mut manifest =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": name}});
    manifest["spec"] = template["spec"].clone();
    for field in ["annotations", "labels"] {
        manifest["metadata"][field] = template["metadata"][field].clone();
    }
    let kind = workload.schemas.kind("v1", "Pod");
    let Body { sent, stored, .. } = Body::new(manifest, kind.shape)?;
    let resource = Resource {
        api_version: "v1".into(),
        kind: "Pod".into(),
        name: name.into(),
        ..workload.resource.clone()
    };
    // A `redact` rule's paths do not lead into the Pod, so all of it is hidden if anything is.
    let redaction = Redaction::all_or_nothing(workload.has_hidden_values(), kind.shape);
    let pod = Candidate {
        resource: &resource,
        kind,
        manifest: &sent,
        sent: &sent,
        stored: &stored,
        old: None,
        last_applied: "",
        redaction: &redaction,
        ..*workload
    };
    judge(&Review::new(&pod, Operation::Create))
}
