//! What a Pod may do to its node. The fields are known by their names wherever they stand, since
//! operators' kinds and charts' values spell them as a Pod does.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::way::{Turn, Way};
use super::{Finding, Holdings, told};
use crate::budget;
use crate::data::path::FieldPath;
use crate::data::value::{Value, items, text};
use crate::diagnostic::{Result, limits};
use crate::kube::Resource;
use crate::redaction::Screened;

const HOST_NAMESPACES: [&str; 3] = ["hostIPC", "hostNetwork", "hostPID"];
const SECURITY_CONTEXTS: [&str; 2] = ["securityContext", "containerSecurityContext"];
const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];
/// Under these, a Kyverno policy describes the Pods that it admits.
const POLICY_PATTERNS: [&str; 2] = ["pattern", "anyPattern"];
const EVERY_CAPABILITY: &str = "ALL";
/// What both containerd and CRI-O give a container that drops nothing.
const DEFAULT_CAPABILITIES: [&str; 9] = [
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "NET_BIND_SERVICE",
    "SETGID",
    "SETPCAP",
    "SETUID",
];

/// Each `FieldPath` is that of the container or the Pod that has the power.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Power<'a> {
    Privileged(FieldPath),
    Capability(FieldPath, String),
    HostNamespace(FieldPath, &'static str),
    /// A volume, whoever may come to mount it.
    HostPath(&'a Path),
    Mount(&'a Path, Mount<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Mount<'a> {
    container: &'a str,
    is_writable: bool,
}

pub struct Use<'a> {
    power: Power<'a>,
    /// It only adds back one of the default capabilities, after dropping them all.
    is_default_kept: bool,
    finding: Finding,
}

#[derive(Default)]
pub struct Powers<'a> {
    uses: Vec<Use<'a>>,
    held: HashSet<Power<'a>>,
    dropped: HashSet<Power<'a>>,
    way: Way<'a>,
}

impl<'a> Holdings<'a> for Powers<'a> {
    type Privilege = Use<'a>;

    fn of(object: Screened<'a>, _: &'a Resource) -> Result<Self> {
        let mut powers = Self::default();
        for name in ["spec", "template"] {
            powers.visit(Turn::Field(name), object.field(name))?;
        }
        Ok(powers)
    }

    fn listed(&self) -> &[Use<'a>] {
        &self.uses
    }

    fn covers(&self, used: &Use<'a>) -> bool {
        let holds = |power| self.held.contains(&power);
        match used.power {
            _ if self.held.contains(&used.power) => true,
            Power::Capability(ref container, _) => {
                let every = Power::Capability(container.clone(), EVERY_CAPABILITY.into());
                let is_default = used.is_default_kept && !self.dropped.contains(&every);
                holds(Power::Privileged(container.clone()))
                    || ((is_default || holds(every)) && !self.dropped.contains(&used.power))
            }
            Power::HostPath(path) => path.ancestors().any(|above| holds(Power::HostPath(above))),
            Power::Mount(path, mount) => path.ancestors().any(|above| {
                let writable = Mount { is_writable: true, ..mount };
                holds(Power::Mount(above, mount)) || holds(Power::Mount(above, writable))
            }),
            Power::Privileged(_) | Power::HostNamespace(..) => false,
        }
    }

    fn describe(used: &Use) -> Finding {
        used.finding.clone()
    }
}

impl<'a> Powers<'a> {
    fn visit(&mut self, turn: Turn<'a>, here: Screened<'a>) -> Result<()> {
        if !here.raw().is_object() && !here.raw().is_array() {
            return Ok(());
        }
        self.way.push(turn);
        self.note_namespaces(here)?;
        self.note_host_path(here, &[])?;
        for field in SECURITY_CONTEXTS {
            self.note_security_context(field, here.field(field))?;
        }
        for (name, field) in here.fields() {
            if name == "volumes" && field.raw().is_array() {
                self.note_volumes(here)?;
            } else if !POLICY_PATTERNS.contains(&name.as_str()) {
                self.visit(Turn::Field(name), field)?;
            }
        }
        for (position, item) in here.items().enumerate() {
            self.visit(Turn::item(position, item), item)?;
        }
        self.way.pop();
        Ok(())
    }

    fn note_namespaces(&mut self, pod: Screened<'a>) -> Result<()> {
        for field in HOST_NAMESPACES.into_iter().filter(|field| pod.raw()[field] == true) {
            let power = Power::HostNamespace(self.way.path(&[])?, field);
            self.note(power, &[field], "shares a namespace of the host, by", field.into())?;
        }
        Ok(())
    }

    fn note_volumes(&mut self, pod: Screened<'a>) -> Result<()> {
        let volumes = pod.field("volumes");
        if volumes.items().all(|volume| volume.get("hostPath").is_none()) {
            return Ok(());
        }
        let mounts = mounts_by_volume(pod);
        self.way.push(Turn::Field("volumes"));
        for (position, volume) in volumes.items().enumerate() {
            let mounts = mounts.get(text(&volume.raw()["name"])).map_or(&[][..], Vec::as_slice);
            self.way.push(Turn::item(position, volume));
            self.note_host_path(volume, mounts)?;
            self.way.pop();
        }
        self.way.pop();
        Ok(())
    }

    fn note_host_path(&mut self, volume: Screened<'a>, mounts: &[Mounted<'a>]) -> Result<()> {
        const FIELDS: &[&str] = &["hostPath", "path"];
        let written = volume.field("hostPath").field("path");
        let Some(path) = written.raw().as_str() else { return Ok(()) };
        let path = Path::new(limits::start_of(path));
        self.held.insert(Power::HostPath(path));
        if mounts.is_empty() {
            self.note(
                Power::HostPath(path),
                FIELDS,
                "mounts the host's path",
                told(written).into(),
            )?;
        }
        for &Mounted { container_name, is_writable } in mounts {
            let mount = Mount { container: text(container_name.raw()), is_writable };
            let access = if is_writable { "writable" } else { "read-only" };
            let detail = format!("{} {access} in {}", told(written), told(container_name));
            self.note(Power::Mount(path, mount), FIELDS, "mounts the host's path", detail)?;
        }
        Ok(())
    }

    fn note_security_context(&mut self, field: &str, context: Screened<'a>) -> Result<()> {
        for flag in [&["privileged"][..], &["windowsOptions", "hostProcess"]] {
            if *context.raw().at(flag) == true {
                let power = Power::Privileged(self.way.path(&[])?);
                self.note(power, &[&[field], flag].concat(), "runs", "privileged".into())?;
            }
        }
        let mut drops_all = false;
        for name in items(&context.raw()["capabilities"]["drop"]).iter().map(capability) {
            drops_all |= name == EVERY_CAPABILITY;
            self.dropped.insert(Power::Capability(self.way.path(&[])?, name));
        }
        for added in context.field("capabilities").field("add").items() {
            let name = capability(added.raw());
            let is_default_kept = drops_all && DEFAULT_CAPABILITIES.contains(&name.as_str());
            let power = Power::Capability(self.way.path(&[])?, name);
            let fields = [field, "capabilities", "add"];
            let used = self.note(power, &fields, "adds the capability", told(added).into())?;
            used.is_default_kept = is_default_kept;
        }
        Ok(())
    }

    fn note(
        &mut self,
        power: Power<'a>,
        fields: &[&str],
        opening: &'static str,
        detail: String,
    ) -> Result<&mut Use<'a>> {
        let finding = Finding { path: self.way.path(fields)?, opening, detail };
        self.held.insert(power.clone());
        budget::make_room_in(&self.uses, 1);
        Ok(self.uses.push_mut(Use { power, is_default_kept: false, finding }))
    }
}

#[derive(Clone, Copy)]
struct Mounted<'a> {
    container_name: Screened<'a>,
    is_writable: bool,
}

fn mounts_by_volume(pod: Screened<'_>) -> HashMap<&str, Vec<Mounted<'_>>> {
    let mut mounts: HashMap<&str, Vec<Mounted>> = HashMap::default();
    for container in CONTAINER_LISTS.into_iter().flat_map(|list| pod.field(list).items()) {
        for mount in items(&container.raw()["volumeMounts"]) {
            let is_writable = mount["readOnly"] != true;
            let mounted = Mounted { container_name: container.field("name"), is_writable };
            mounts.entry(text(&mount["name"])).or_default().push(mounted);
        }
    }
    mounts
}

/// Runtimes take a capability's name in any case, and some with its prefix.
fn capability(name: &Value) -> String {
    let name = text(name).to_ascii_uppercase();
    name.strip_prefix("CAP_").unwrap_or(&name).into()
}
