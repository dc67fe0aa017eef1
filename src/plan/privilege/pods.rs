//! What a Pod may do to its node. The fields are known by their names wherever they stand, since
//! operators' kinds and charts' values spell them as a Pod does.

use std::path::Path;

use foldhash::HashSet;

use super::{Gain, Holdings, told};
use crate::budget;
use crate::data::path::{FieldPath, Step};
use crate::data::value::{Value, items, text};
use crate::diagnostic::Result;
use crate::diagnostic::limits::{self, MAX_PATH_BYTES};
use crate::redaction::Screened;

const HOST_NAMESPACES: [&str; 3] = ["hostIPC", "hostNetwork", "hostPID"];
const SECURITY_CONTEXTS: [&str; 2] = ["securityContext", "containerSecurityContext"];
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
    HostPath(&'a Path),
}

pub struct Use<'a> {
    power: Power<'a>,
    /// It only adds back one of the default capabilities, after dropping them all.
    is_default_kept: bool,
    gain: Gain,
}

#[derive(Default)]
pub struct Powers<'a> {
    uses: Vec<Use<'a>>,
    held: HashSet<Power<'a>>,
    /// The containers that drop no capability.
    with_defaults: HashSet<FieldPath>,
    /// The fields and items that lead to where the walk is.
    way: Vec<Turn<'a>>,
    path_bytes: usize,
}

enum Turn<'a> {
    Field(&'a str),
    Item { position: usize, name: Option<&'a str> },
}

impl<'a> Holdings<'a> for Powers<'a> {
    type Privilege = Use<'a>;

    fn of(object: Screened<'a>) -> Result<Self> {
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
        match &used.power {
            Power::Capability(container, _) => {
                self.held.contains(&used.power)
                    || holds(Power::Privileged(container.clone()))
                    || holds(Power::Capability(container.clone(), EVERY_CAPABILITY.into()))
                    || (used.is_default_kept && self.with_defaults.contains(container))
            }
            Power::HostPath(path) => path.ancestors().any(|above| holds(Power::HostPath(above))),
            other => self.held.contains(other),
        }
    }

    fn describe(used: &Use) -> Gain {
        used.gain.clone()
    }
}

impl<'a> Powers<'a> {
    fn visit(&mut self, turn: Turn<'a>, here: Screened<'a>) -> Result<()> {
        if !here.raw().is_object() && !here.raw().is_array() {
            return Ok(());
        }
        self.way.push(turn);
        self.note_host(here)?;
        self.note_container(here)?;
        for (name, field) in here.fields() {
            self.visit(Turn::Field(name), field)?;
        }
        for (position, item) in here.items().enumerate() {
            self.visit(Turn::Item { position, name: item.field("name").visible_text() }, item)?;
        }
        self.way.pop();
        Ok(())
    }

    fn note_host(&mut self, here: Screened<'a>) -> Result<()> {
        for field in HOST_NAMESPACES {
            if here.raw()[field] == true {
                let power = Power::HostNamespace(self.path(&[])?, field);
                self.note(power, &[field], format!("shares a namespace of the host, by {field}"))?;
            }
        }
        let host_path = here.field("hostPath").field("path");
        if let Some(path) = host_path.raw().as_str() {
            let power = Power::HostPath(Path::new(limits::start_of(path)));
            let what = format!("mounts the host's path {}", told(host_path));
            self.note(power, &["hostPath", "path"], what)?;
        }
        Ok(())
    }

    fn note_container(&mut self, here: Screened<'a>) -> Result<()> {
        let mut drops_any = false;
        for field in SECURITY_CONTEXTS {
            let Some(context) = here.get(field) else { continue };
            for flag in [&["privileged"][..], &["windowsOptions", "hostProcess"]] {
                if *context.raw().at(flag) == true {
                    let power = Power::Privileged(self.path(&[])?);
                    self.note(power, &[&[field], flag].concat(), "runs privileged".into())?;
                }
            }
            let dropped = items(&context.raw()["capabilities"]["drop"]);
            let drops_all = dropped.iter().any(|name| capability(name) == EVERY_CAPABILITY);
            drops_any |= !dropped.is_empty();
            for added in context.field("capabilities").field("add").items() {
                let name = capability(added.raw());
                let is_default_kept = drops_all && DEFAULT_CAPABILITIES.contains(&name.as_str());
                let power = Power::Capability(self.path(&[])?, name);
                let what = format!("adds the capability {}", told(added));
                self.note(power, &[field, "capabilities", "add"], what)?.is_default_kept =
                    is_default_kept;
            }
        }
        if !drops_any && here.raw()["image"].is_string() {
            let container = self.path(&[])?;
            self.with_defaults.insert(container);
        }
        Ok(())
    }

    fn note(&mut self, power: Power<'a>, fields: &[&str], what: String) -> Result<&mut Use<'a>> {
        let gain = Gain { path: self.path(fields)?, what };
        self.held.insert(power.clone());
        budget::make_room_in(&self.uses, 1);
        Ok(self.uses.push_mut(Use { power, is_default_kept: false, gain }))
    }

    /// Where the walk is, and then these fields.
    fn path(&mut self, fields: &[&str]) -> Result<FieldPath> {
        let step = |turn: &Turn| match *turn {
            Turn::Field(name) => Step::Field(name.into()),
            Turn::Item { name: Some(name), .. } => Step::Keys(vec![("name".into(), name.into())]),
            Turn::Item { position, name: None } => Step::Index(position),
        };
        let path =
            FieldPath(self.way.iter().map(step).chain(FieldPath::of_fields(fields).0).collect());
        self.path_bytes += path.bytes();
        limits::check(self.path_bytes, "bytes of field paths for one object", MAX_PATH_BYTES)?;
        Ok(path)
    }
}

/// Runtimes take a capability's name in any case, and some with its prefix.
fn capability(name: &Value) -> String {
    let name = text(name).to_ascii_uppercase();
    name.strip_prefix("CAP_").unwrap_or(&name).into()
}
