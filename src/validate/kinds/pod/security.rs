//! Security contexts, host namespaces, and what each operating system rules out.

use super::Pod;
use crate::validate::at::At;
use crate::validate::rule::Rule::{self, *};
use crate::validate::rule::Type;
use crate::validate::syntax::*;

const ID: &[Rule] = &[Between(0, i32::MAX as i64)];
const PROFILE_TYPE: &[Rule] = &[Required, OneOf(&["RuntimeDefault", "Localhost", "Unconfined"])];

pub const TYPES: &[Type] = &[
    Type::named("core.v1.PodSecurityContext").fields(&[
        ("fsGroup", ID),
        ("fsGroupChangePolicy", &[OneOf(&["Always", "OnRootMismatch"])]),
        ("runAsGroup", ID),
        ("runAsUser", ID),
        // `MountOption` needs a gate that is off by default.
        ("seLinuxChangePolicy", &[OneOf(&["Recursive"])]),
        ("supplementalGroups", &[Each(ID)]),
        ("supplementalGroupsPolicy", &[OneOf(&["Merge", "Strict"])]),
        ("sysctls", &[UniqueBy("name")]),
    ]),
    Type::named("core.v1.SecurityContext")
        .fields(&[
            ("procMount", &[OneOf(&["Default", "Unmasked"])]),
            ("runAsGroup", ID),
            ("runAsUser", ID),
        ])
        .and(escalation),
    Type::named("core.v1.AppArmorProfile")
        .fields(&[("localhostProfile", &[MaxBytes(4095), Is(UNPADDED)]), ("type", PROFILE_TYPE)])
        .and(profile),
    Type::named("core.v1.SeccompProfile")
        .fields(&[("localhostProfile", &[Is(PATH_BELOW)]), ("type", PROFILE_TYPE)])
        .and(profile),
    Type::named("core.v1.Sysctl").fields(&[("name", &[Required, Is(SYSCTL)])]),
    Type::named("core.v1.WindowsSecurityContextOptions").fields(&[
        ("gmsaCredentialSpec", &[NotEmpty, MaxBytes(64 << 10)]),
        ("gmsaCredentialSpecName", &[Is(DNS_SUBDOMAIN)]),
        ("runAsUserName", &[Is(WINDOWS_ACCOUNT)]),
    ]),
];

const UNPADDED: Syntax = Syntax {
    test: |text| !text.is_empty() && text.trim() == text,
    demand: "cannot be empty, or start or end with a space",
};

const SYSCTL: Syntax = Syntax {
    test: |text| is_dns_subdomain(&text.replace('/', ".").replace('_', "-")),
    demand: "must be lower-case words with `.` or `/` between them, such as `net.core.somaxconn`",
};

const WINDOWS_ACCOUNT: Syntax = Syntax {
    test: |text| match text.split_once('\\') {
        _ if text.contains(|c: char| c.is_ascii_control()) => false,
        Some((domain, user)) => is_windows_domain(domain) && is_windows_user(user),
        None => is_windows_user(text),
    },
    demand: "must be a Windows user's name, after an optional domain and `\\`",
};

fn is_windows_user(user: &str) -> bool {
    let has_word = user.contains(|c| c != '.' && c != ' ');
    has_word && user.len() <= 104 && !user.contains(|c| r#""/\:;|=,+*?<>@[]"#.contains(c))
}

fn is_windows_domain(domain: &str) -> bool {
    let is_net_bios = (1..=15).contains(&domain.chars().count())
        && !domain.starts_with('.')
        && !domain.contains(|c| r#"/:*?"<>|"#.contains(c));
    let is_dns = domain.to_ascii_lowercase().split('.').all(is_dns_label);
    domain.len() < 256 && (is_net_bios || is_dns)
}

fn profile(profile: At) {
    let path = profile.field("localhostProfile");
    if !profile.field("type").is("Localhost") {
        path.forbid("unless `type` is Localhost");
    } else if !path.is_set() {
        path.require("when `type` is Localhost");
    }
}

fn escalation(context: At) {
    let escalation = context.field("allowPrivilegeEscalation");
    let mut added = context.path("capabilities.add").items();
    let has_all = context.field("privileged").is_true() || added.any(|it| it.is("CAP_SYS_ADMIN"));
    if escalation.is_false() && has_all {
        escalation
            .invalid("is not allowed in a container that is privileged or adds CAP_SYS_ADMIN");
    }
}

pub(super) fn check(pod: Pod) {
    host_namespaces(pod);
    sysctls(pod.spec);
    host_processes(pod);
    match pod.spec.path("os.name").text() {
        "linux" => linux(pod),
        "windows" => windows(pod),
        _ => {}
    }
}

fn host_namespaces(pod: Pod) {
    let spec = pod.spec;
    if spec.field("hostPID").is_true() && spec.field("shareProcessNamespace").is_true() {
        spec.field("shareProcessNamespace").forbid("together with `hostPID`");
    }
    if spec.field("hostUsers").is_false() {
        for name in ["hostNetwork", "hostPID", "hostIPC"] {
            spec.field(name).forbid("when `hostUsers` is false");
        }
        for container in pod.containers().filter(|_| spec.minor() >= 34) {
            container.field("volumeDevices").forbid("when `hostUsers` is false");
        }
        return;
    }
    for mount in pod.containers().map(|container| container.path("securityContext.procMount")) {
        if mount.is("Unmasked") {
            mount.invalid("is allowed only when the Pod has `hostUsers: false`");
        }
    }
}

/// A Pod may not set the parameters of a namespace that it shares with the host.
fn sysctls(spec: At) {
    const OF_IPC: &[&str] = &[
        "kernel.sem",
        "kernel.msg",
        "kernel.msgmax",
        "kernel.msgmnb",
        "kernel.msgmni",
        "kernel.shm",
        "kernel.shm_rmid_forced",
        "kernel.shmall",
        "kernel.shmmax",
        "kernel.shmmni",
    ];
    for name in spec.path("securityContext.sysctls").items().map(|sysctl| sysctl.field("name")) {
        let dotted = name.text().replace('/', ".");
        let is_of_ipc = OF_IPC.contains(&dotted.as_str()) || dotted.starts_with("fs.mqueue.");
        if dotted.starts_with("net.") && spec.field("hostNetwork").is_true() {
            name.invalid("cannot be a network parameter when `hostNetwork` is true");
        } else if is_of_ipc && spec.field("hostIPC").is_true() {
            name.invalid("cannot be an IPC parameter when `hostIPC` is true");
        }
    }
}

fn host_processes(pod: Pod) {
    const FLAG: &str = "securityContext.windowsOptions.hostProcess";
    let of_pod = pod.spec.path(FLAG);
    let flags = pod.containers().map(|container| container.path(FLAG));
    let is_on_host = |flag: At| if flag.is_set() { flag.is_true() } else { of_pod.is_true() };
    let has_one = flags.clone().any(is_on_host);
    for flag in flags {
        if flag.is_set() && of_pod.is_set() && flag.value() != of_pod.value() {
            flag.invalid("must equal the Pod's `hostProcess`");
        } else if has_one && !is_on_host(flag) {
            flag.invalid("must be true for every container if it is for one");
        }
    }
    if has_one && !pod.spec.field("hostNetwork").is_true() {
        pod.spec.field("hostNetwork").invalid("must be true in a Pod with `hostProcess`");
    }
}

fn linux(pod: Pod) {
    for holder in pod.containers().chain([pod.spec]) {
        holder.path("securityContext.windowsOptions").forbid("when `os.name` is linux");
    }
}

fn windows(pod: Pod) {
    const CONDITION: &str = "when `os.name` is windows";
    const ALLOWED: [&str; 2] = ["runAsNonRoot", "windowsOptions"];
    for name in ["hostIPC", "hostPID", "hostUsers", "resources", "shareProcessNamespace"] {
        pod.spec.field(name).forbid(CONDITION);
    }
    for holder in pod.containers().chain([pod.spec]) {
        for (name, field) in holder.field("securityContext").entries() {
            if !ALLOWED.contains(&name) {
                field.forbid(CONDITION);
            }
        }
    }
}
