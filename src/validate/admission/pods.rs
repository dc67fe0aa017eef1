//! What a namespace asks of Pods and claims, held against them or against the templates for them.
//!
//! The server accepts a workload whose Pods it will refuse, so not even a dry run tells.

use super::context::{ADMISSION_GROUP, Standing};
use super::review::{Operation, Review};
use super::{limit_range, matching, pod_security, policy};
use crate::apiserver::kinds::template_spec_fields;
use crate::apiserver::{Body, without_gated_fields};
use crate::data::value::{Value, items, json};
use crate::diagnostic::{Result, WarningCode};
use crate::kube::Resource;
use crate::kube::schema::Origin;
use crate::redaction::Redaction;
use crate::validate::at::{At, Setting};
use crate::validate::{Assessment, Candidate};

/// The object that rules are held against, without the fields that the server drops.
pub struct Subject<'a> {
    pub review: &'a Review<'a>,
    object: &'a Value,
    /// The way to the Pod or the template for it.
    to_pod: &'a [&'a str],
}

impl Subject<'_> {
    /// Runs rules on the whole object. Their refusals are put down to `policy`.
    pub fn judge(
        &self,
        policy: &str,
        standing: Standing,
        rules: impl FnOnce(At),
    ) -> Result<Assessment> {
        let candidate = self.review.candidate;
        if !self.review.heeds(standing) {
            return Ok(Assessment::default());
        }
        let setting = Setting::of(candidate);
        rules(At::root(self.object, &setting));
        let mut found =
            setting.findings.explain(self.object, candidate.kind.shape, candidate.redaction)?;
        found.refusals.iter_mut().for_each(|refusal| refusal.policy = Some(policy.into()));
        found.heed(standing);
        Ok(found)
    }

    /// It has `metadata` and `spec`.
    pub fn pod<'a>(&'a self, root: At<'a>) -> At<'a> {
        self.to_pod.iter().fold(root, |at, name| at.field(name))
    }

    pub fn pod_spec(&self) -> &Value {
        &self.object.at(self.to_pod)["spec"]
    }
}

pub fn check(review: &Review) -> Result<Assessment> {
    let Candidate { resource, kind, stored, .. } = *review.candidate;
    let is_claim = resource.is("", "PersistentVolumeClaim");
    let to_pod = if is_claim || resource.is("", "Pod") {
        Some(&[][..])
    } else {
        way_to_template(review.candidate)
    };
    let Some(to_pod) = to_pod else { return Ok(Assessment::default()) };
    let object = without_gated_fields(stored, review.old(), kind.shape);
    let subject = Subject { review, object: &object, to_pod };

    if is_claim {
        return limit_range::check_claims(&subject, |root| vec![root]);
    }
    if to_pod.is_empty() {
        return pod(&subject);
    }
    let mut found = pod_security::check(&subject)?;
    found.append(limit_range::check_pod(&subject)?);
    found.append(limit_range::check_claims(&subject, |root| {
        root.path("spec.volumeClaimTemplates").items().collect()
    })?);
    match kind.origin {
        Origin::BuiltIn => found.soften(WarningCode::PodsRefused, "Its Pods would be refused"),
        _ => found.soften(
            WarningCode::NotChecked,
            "Pods that are just as its template says would be refused",
        ),
    }
    found.append(policies_on_template(&subject)?);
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
fn pod(subject: &Subject) -> Result<Assessment> {
    fn images(spec: &Value) -> Vec<&Value> {
        let containers = items(&spec["initContainers"]).iter().chain(items(&spec["containers"]));
        containers.map(|container| &container["image"]).collect()
    }
    let is_creation = subject.review.operation == Operation::Create;
    let mut found = Assessment::default();
    if is_creation || images(subject.pod_spec()) != images(&subject.review.old()["spec"]) {
        found.append(pod_security::check(subject)?);
    }
    if is_creation {
        found.append(limit_range::check_pod(subject)?);
    }
    Ok(found)
}

/// A controller adds to the Pod that it makes, and a policy may ask who makes it. So a policy for
/// Pods gives no certain verdict on a template.
fn policies_on_template(subject: &Subject) -> Result<Assessment> {
    let (review, workload) = (subject.review, subject.review.candidate);
    let has_policies = workload.context.all(ADMISSION_GROUP, policy::BINDING).next().is_some();
    if !has_policies || !review.heeds(Standing::Settled) {
        return Ok(Assessment::default());
    }
    let template = subject.object.at(subject.to_pod);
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
        name,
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
    // A policy for the workload too has had its say, and knows best where the template is.
    let is_for_workload =
        |criteria: &Value| matching::is_for_kind(review, items(&criteria["resourceRules"]));
    let mut found = policy::check_unless(&Review::new(&pod, Operation::Create), is_for_workload)?;
    for warning in &mut found.warnings {
        warning.message.insert_str(0, "For its Pods: ");
    }
    found.soften(WarningCode::NotChecked, "Its Pods are likely to be refused");
    Ok(found)
}
