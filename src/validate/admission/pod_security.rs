//! The Pod Security Standards, at the level and version that a Namespace's labels ask for.

use super::pods::Holder;
use crate::data::value::{Value, text};
use crate::diagnostic::{RefusalCode, Result, WarningCode};
use crate::validate::at::At;
use crate::validate::findings::inspect;
use crate::validate::syntax::{is_among, is_digits};
use crate::validate::{Assessment, Candidate};
use crate::warning::Warning;

const LABEL_PREFIX: &str = "pod-security.kubernetes.io/";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Privileged,
    Baseline,
    Restricted,
}

#[derive(Clone, Copy)]
struct Standard {
    level: Level,
    /// The minor version of Kubernetes whose standard it is. None for the latest.
    pinned: Option<u8>,
}

/// One control of a standard, with the lowest level and the first minor version that have it.
struct Control(Level, u8, fn(Pod));

const CONTROLS: &[Control] = &[
    Control(Level::Baseline, 0, host_access),
    Control(Level::Baseline, 0, privileges),
    Control(Level::Baseline, 0, added_capabilities),
    Control(Level::Baseline, 0, volumes),
    Control(Level::Baseline, 0, app_armor),
    Control(Level::Baseline, 0, se_linux),
    Control(Level::Baseline, 0, unconfined_seccomp),
    Control(Level::Baseline, 0, sysctls),
    Control(Level::Baseline, 34, probed_hosts),
    Control(Level::Restricted, 0, non_root),
    Control(Level::Restricted, 8, escalation),
    Control(Level::Restricted, 19, chosen_seccomp),
    Control(Level::Restricted, 22, dropped_capabilities),
    Control(Level::Restricted, 23, root_user),
];

const BASELINE_CAPABILITIES: &str = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD \
    NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";

const RESTRICTED_VOLUMES: &str =
    "configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret";

/// Each with the first minor version that allows it.
const SAFE_SYSCTLS: &[(u8, &str)] = &[
    (0, "kernel.shm_rmid_forced"),
    (0, "net.ipv4.ip_local_port_range"),
    (0, "net.ipv4.ip_unprivileged_port_start"),
    (0, "net.ipv4.ping_group_range"),
    (0, "net.ipv4.tcp_syncookies"),
    (27, "net.ipv4.ip_local_reserved_ports"),
    (29, "net.ipv4.tcp_fin_timeout"),
    (29, "net.ipv4.tcp_keepalive_intvl"),
    (29, "net.ipv4.tcp_keepalive_probes"),
    (29, "net.ipv4.tcp_keepalive_time"),
    (32, "net.ipv4.tcp_rmem"),
    (32, "net.ipv4.tcp_wmem"),
];

impl Level {
    fn parse(text: &str) -> Option<Self> {
        [Self::Privileged, Self::Baseline, Self::Restricted]
            .into_iter()
            .find(|it| it.name() == text)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Privileged => "privileged",
            Self::Baseline => "baseline",
            Self::Restricted => "restricted",
        }
    }
}

/// Of a version such as `v1.30`.
fn parse_minor(text: &str) -> Option<u8> {
    let digits = text
        .strip_prefix("v1.")
        .filter(|it| is_digits(it) && (*it == "0" || !it.starts_with('0')))?;
    Some(digits.parse().unwrap_or(u8::MAX))
}

impl Standard {
    /// `mode` is `enforce` or `warn`. None for a level that there is not, such as a deployer's variable.
    fn of(labels: &Value, mode: &str) -> Option<Self> {
        let level = labels.get(&format!("{LABEL_PREFIX}{mode}"));
        Some(Self {
            level: level.map_or(Some(Level::Privileged), |level| Level::parse(text(level)))?,
            pinned: parse_minor(text(&labels[&format!("{LABEL_PREFIX}{mode}-version")])),
        })
    }

    /// As the server writes it, such as `baseline:v1.30`.
    fn name(self) -> String {
        let version = self.pinned.map_or("latest".into(), |minor| format!("v1.{minor}"));
        format!("{}:{version}", self.level.name())
    }

    fn check(self, pod: At) {
        let minor = self.pinned.map_or(pod.minor(), |pinned| pinned.min(pod.minor()));
        let pod =
            Pod { metadata: pod.field("metadata"), spec: pod.field("spec"), standard: self, minor };
        let controls = CONTROLS
            .iter()
            .filter(|Control(level, since, _)| *level <= self.level && *since <= minor);
        controls.for_each(|Control(_, _, check)| check(pod));
    }
}

pub fn check(holder: &Holder) -> Result<Assessment> {
    let Some(namespace) = holder.review.namespace() else { return Ok(Assessment::default()) };
    let judge = |standard: Standard| {
        holder.judge(&standard.name(), |root| standard.check(holder.pod(root)))
    };
    let labels = &namespace.value["metadata"]["labels"];
    let Some(enforced) = Standard::of(labels, "enforce") else {
        let message = "The Pod Security level of its Namespace cannot be read.";
        return Ok(Assessment::of_warnings(vec![Warning::new(WarningCode::NotChecked, message)]));
    };
    let mut found = judge(enforced)?;
    if let Some(warned) = Standard::of(labels, "warn").filter(|_| found.is_empty()) {
        found = judge(warned)?;
        found.soften(WarningCode::ServerWarning, "The Namespace's `warn` label is not met");
    }
    Ok(found)
}

/// The server refuses a Namespace whose labels it cannot read, unless it has them already.
pub fn namespace_labels(candidate: &Candidate) -> Result<Assessment> {
    if !candidate.resource.is("", "Namespace") {
        return Ok(Assessment::default());
    }
    inspect(candidate, candidate.stored, |root| {
        for (key, label) in root.path("metadata.labels").entries() {
            let is_kept = candidate
                .old
                .is_some_and(|old| old.stored["metadata"]["labels"][key] == *label.value());
            let demand = match key.strip_prefix(LABEL_PREFIX).filter(|_| !is_kept) {
                Some("audit" | "enforce" | "warn") if Level::parse(label.text()).is_none() => {
                    "must be privileged, baseline or restricted"
                }
                Some("audit-version" | "enforce-version" | "warn-version")
                    if !label.is("latest") && parse_minor(label.text()).is_none() =>
                {
                    "must be latest, or a version such as v1.30"
                }
                _ => continue,
            };
            label.refuse_value(RefusalCode::PodSecurity, demand);
        }
    })
}

#[derive(Clone, Copy)]
struct Pod<'a> {
    metadata: At<'a>,
    spec: At<'a>,
    standard: Standard,
    /// The version of the standard that applies, which is never later than the server.
    minor: u8,
}

impl<'a> Pod<'a> {
    fn containers(self) -> impl Iterator<Item = At<'a>> {
        let lists = ["initContainers", "containers", "ephemeralContainers"];
        lists.into_iter().flat_map(move |list| self.spec.field(list).items())
    }

    /// This path in each container's security context.
    fn in_containers(self, path: &'a str) -> impl Iterator<Item = At<'a>> {
        self.containers().map(move |container| container.field("securityContext").path(path))
    }

    /// The same, after the Pod's own.
    fn everywhere(self, path: &'a str) -> impl Iterator<Item = At<'a>> {
        [self.in_pod(path)].into_iter().chain(self.in_containers(path))
    }

    fn in_pod(self, path: &'a str) -> At<'a> {
        self.spec.field("securityContext").path(path)
    }

    fn is_restricted(self) -> bool {
        self.standard.level == Level::Restricted
    }

    /// Some controls are only for Linux.
    fn is_exempt_as_windows(self) -> bool {
        self.minor >= 25 && self.spec.path("os.name").is("windows")
    }

    /// The demand starts with a verb.
    fn demand(self, at: At, demand: &str) {
        let level = self.standard.level.name();
        at.refuse_value(
            RefusalCode::PodSecurity,
            format!("{demand} under Pod Security's {level} level"),
        );
    }

    fn forbid(
        self,
        places: impl IntoIterator<Item = At<'a>>,
        is_bad: impl Fn(At) -> bool,
        demand: &str,
    ) {
        places.into_iter().filter(|at| is_bad(*at)).for_each(|at| self.demand(at, demand));
    }
}

fn is_unconfined(profile_type: At) -> bool {
    profile_type.is_set() && !profile_type.is("RuntimeDefault") && !profile_type.is("Localhost")
}

const CONFINED: &str = "must make the seccomp profile RuntimeDefault or Localhost";

fn host_access(pod: Pod) {
    let namespaces = ["hostIPC", "hostNetwork", "hostPID"].map(|name| pod.spec.field(name));
    pod.forbid(namespaces, |it| it.is_true(), "must be false");
    let ports = pod.containers().flat_map(|container| container.field("ports").items());
    pod.forbid(
        ports.map(|port| port.field("hostPort")),
        |it| it.int().is_some_and(|port| port != 0),
        "cannot be set",
    );
}

fn privileges(pod: Pod) {
    pod.forbid(pod.in_containers("privileged"), |it| it.is_true(), "must be false");
    pod.forbid(pod.everywhere("windowsOptions.hostProcess"), |it| it.is_true(), "must be false");
    pod.forbid(
        pod.in_containers("procMount"),
        |it| it.is_set() && !it.is("Default"),
        "must be Default",
    );
}

fn added_capabilities(pod: Pod) {
    let added = pod.in_containers("capabilities.add").flat_map(At::items);
    if !pod.is_restricted() || pod.minor < 22 {
        let demand = "must be one that containers have by default";
        pod.forbid(added, |it| !is_among(BASELINE_CAPABILITIES, it.text()), demand);
    } else if !pod.is_exempt_as_windows() {
        pod.forbid(added, |it| !it.is("NET_BIND_SERVICE"), "can only be NET_BIND_SERVICE");
    }
}

fn dropped_capabilities(pod: Pod) {
    if !pod.is_exempt_as_windows() {
        let lacks_all = |dropped: At| !dropped.items().any(|it| it.is("ALL"));
        pod.forbid(
            pod.in_containers("capabilities.drop"),
            lacks_all,
            "must list the capabilities as ALL",
        );
    }
}

fn volumes(pod: Pod) {
    for (source, at) in pod.spec.field("volumes").items().flat_map(At::entries) {
        let is_allowed = match pod.is_restricted() {
            true => source == "name" || is_among(RESTRICTED_VOLUMES, source),
            false => source != "hostPath",
        };
        if !is_allowed {
            pod.demand(at, "cannot be a volume's source");
        }
    }
}

fn app_armor(pod: Pod) {
    pod.forbid(
        pod.everywhere("appArmorProfile.type"),
        is_unconfined,
        "must make the AppArmor profile RuntimeDefault or Localhost",
    );
    let is_other = |it: At| {
        !matches!(it.text(), "" | "runtime/default") && !it.text().starts_with("localhost/")
    };
    let profiles = annotations(pod, "container.apparmor.security.beta.kubernetes.io/");
    pod.forbid(profiles, is_other, "must be runtime/default or start with localhost/");
}

fn annotations<'a>(pod: Pod<'a>, start: &'a str) -> impl Iterator<Item = At<'a>> {
    let all = pod.metadata.field("annotations").entries();
    all.filter(move |(key, _)| key.starts_with(start)).map(|(_, annotation)| annotation)
}

fn se_linux(pod: Pod) {
    let is_allowed = |it: At| match it.text() {
        "" | "container_t" | "container_init_t" | "container_kvm_t" => true,
        "container_engine_t" => pod.minor >= 31,
        _ => false,
    };
    pod.forbid(
        pod.everywhere("seLinuxOptions.type"),
        |it| !is_allowed(it),
        "must be an SELinux type for containers, such as container_t,",
    );
    for path in ["seLinuxOptions.user", "seLinuxOptions.role"] {
        pod.forbid(pod.everywhere(path), |it| !it.is_empty(), "cannot be set");
    }
}

fn unconfined_seccomp(pod: Pod) {
    if pod.minor < 19 {
        let starts = [
            "seccomp.security.alpha.kubernetes.io/pod",
            "container.seccomp.security.alpha.kubernetes.io/",
        ];
        let profiles = starts.into_iter().flat_map(|start| annotations(pod, start));
        pod.forbid(profiles, |it| it.is("unconfined"), "must name a profile");
    } else if !(pod.is_restricted() && pod.is_exempt_as_windows()) {
        pod.forbid(pod.everywhere("seccompProfile.type"), is_unconfined, CONFINED);
    }
}

fn chosen_seccomp(pod: Pod) {
    if !pod.is_exempt_as_windows() {
        in_pod_or_every_container(pod, "seccompProfile.type", CONFINED);
    }
}

fn non_root(pod: Pod) {
    pod.forbid(pod.everywhere("runAsNonRoot"), |it| it.is_false(), "must be true");
    in_pod_or_every_container(pod, "runAsNonRoot", "must be true");
}

/// One setting on the Pod mends it for all of its containers.
fn in_pod_or_every_container<'a>(pod: Pod<'a>, path: &'a str, demand: &str) {
    if !pod.in_pod(path).is_set() && !pod.in_containers(path).all(At::is_set) {
        pod.demand(pod.in_pod(path), &format!("{demand}, here or in every container,"));
    }
}

fn root_user(pod: Pod) {
    pod.forbid(pod.everywhere("runAsUser"), |it| it.int() == Some(0), "must be another user");
}

fn escalation(pod: Pod) {
    if !pod.is_exempt_as_windows() {
        pod.forbid(
            pod.in_containers("allowPrivilegeEscalation"),
            |it| !it.is_false(),
            "must be false",
        );
    }
}

fn sysctls(pod: Pod) {
    let is_safe =
        |it: At| SAFE_SYSCTLS.iter().any(|&(since, name)| since <= pod.minor && it.is(name));
    let names = pod.in_pod("sysctls").items().map(|sysctl| sysctl.field("name"));
    pod.forbid(names, |it| !is_safe(it), "must be one of the safe sysctls");
}

fn probed_hosts(pod: Pod) {
    const HANDLERS: [&str; 5] = [
        "livenessProbe",
        "readinessProbe",
        "startupProbe",
        "lifecycle.postStart",
        "lifecycle.preStop",
    ];
    for handler in pod.containers().flat_map(|container| HANDLERS.map(|path| container.path(path)))
    {
        let hosts = ["httpGet.host", "tcpSocket.host"].map(|path| handler.path(path));
        pod.forbid(hosts, |it| !it.is_empty(), "cannot be set");
    }
}
