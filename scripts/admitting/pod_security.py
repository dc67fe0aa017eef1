"""The family `pod-security`: Pods a step or two from a level, in Namespaces that enforce one."""

import json
import time
from collections.abc import Iterator

from oracle.api import Json

from . import workloads
from .case import Case
from .dice import Dice
from .stage import CACHE_SECONDS, Stage, Trial, resource

TRIALS_PER_NAMESPACE = 8
APP_ARMOR_FIELD_SINCE = 30
PREFIX = "pod-security.kubernetes.io"
# Those around each change of the standards, and one from the future.
VERSIONS = ["latest", *(f"v1.{minor}" for minor in (0, 7, 8, 18, 19, *range(21, 35), 99))]
PROFILES = [{"type": "RuntimeDefault"}, {"type": "Unconfined"}]
PROFILES += [{"type": "Localhost", "localhostProfile": "a"}]
WINDOWS_OPTIONS = [{}, {"hostProcess": False}, {"runAsUserName": "a"}]
SELINUX_TYPES = [
    "container_t",
    "container_init_t",
    "container_kvm_t",
    "container_engine_t",
    "spc_t",
]
SELINUX = [{"user": "a"}, {"role": "a"}, {"level": "s0"}, *({"type": t} for t in SELINUX_TYPES)]
CAPABILITIES = ["NET_BIND_SERVICE", "CHOWN", "SETUID", "MKNOD", "NET_RAW", "SYS_ADMIN", "chown"]
SYSCTLS = [
    *("kernel.shm_rmid_forced", "kernel.msgmax", "net.core.somaxconn", "net/ipv4/tcp_syncookies"),
    *(f"net.ipv4.ip_{name}" for name in ("local_port_range", "local_reserved_ports")),
    *(f"net.ipv4.tcp_{name}" for name in ("keepalive_time", "fin_timeout", "rmem", "wmem")),
]
VOLUMES: list[Json] = [
    {},
    {"emptyDir": {}},
    {"hostPath": {"path": "/a"}},
    {"configMap": {"name": "a"}},
    {"secret": {"secretName": "a"}},
    {"projected": {"sources": []}},
    {"downwardAPI": {}},
    {"csi": {"driver": "a"}},
    {"persistentVolumeClaim": {"claimName": "a"}},
    {"nfs": {"server": "a", "path": "/a"}},
    {"gitRepo": {"repository": "a"}},
    {"image": {"reference": "a"}},
]
ANNOTATIONS = [
    "container.apparmor.security.beta.kubernetes.io/app",
    "container.seccomp.security.alpha.kubernetes.io/app",
    "seccomp.security.alpha.kubernetes.io/pod",
]
HANDLERS = [
    {probe: {"port": 80} | host}
    for probe in ("httpGet", "tcpSocket")
    for host in ({}, {"host": "example.com"})
]


class Pods:
    """Each setting strays from the restricted level by a small chance."""

    def __init__(self, dice: Dice, minor: int) -> None:
        self.dice, self.minor = dice, minor
        self.stray = dice.choice([0.02, 0.04, 0.07])
        self.is_windows = dice.chance(0.06)

    def context(self, safe: Json, **choices: list[Json]) -> Json:
        choices |= {"runAsNonRoot": [True, False], "windowsOptions": WINDOWS_OPTIONS}
        choices |= {"runAsUser": [0, 1000], "seccompProfile": PROFILES, "seLinuxOptions": SELINUX}
        if self.minor >= APP_ARMOR_FIELD_SINCE:
            choices["appArmorProfile"] = PROFILES
        kept = {key: value for key, value in safe.items() if not self.dice.chance(self.stray)}
        return kept | self.dice.sparse(self.stray, **choices)

    def for_its_system(self, context: Json) -> Json:
        """Validation lets a Windows Pod have none of Linux's settings."""
        portable = ("runAsNonRoot", "windowsOptions")
        return {key: one for key, one in context.items() if key in portable or not self.is_windows}

    def container(self, name: str, inherited: Json) -> Json:
        dice = self.dice
        safe = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}} | inherited
        capabilities = {"drop": [dice.choice(["ALL", "ALL", "all", "NET_RAW"])]}
        capabilities |= dice.sparse(0.8, add=[dice.some(CAPABILITIES, 1, 2)])
        context = self.context(
            safe, allowPrivilegeEscalation=[True], procMount=["Default", "Unmasked"]
        )
        context |= dice.sparse(2 * self.stray, capabilities=[capabilities])
        if dice.chance(self.stray):
            context |= {"privileged": dice.chance(0.7), "allowPrivilegeEscalation": True}
        ports = [[{"containerPort": 80} | port] for port in ({}, {"hostPort": 0}, {"hostPort": 80})]
        extras = dice.sparse(self.stray, ports=ports)
        if name != "init":
            hooks = [{"preStop": handler} for handler in HANDLERS]
            extras |= dice.sparse(self.stray, livenessProbe=HANDLERS, lifecycle=hooks)
        return workloads.container(name, securityContext=self.for_its_system(context), **extras)

    def spec(self) -> Json:
        dice = self.dice
        either = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
        on_pod = {key: value for key, value in either.items() if dice.chance(0.6)}
        rest = {key: value for key, value in either.items() if key not in on_pod}
        spec: Json = {"containers": [self.container("app", rest)]}
        if dice.chance(0.25):
            spec["containers"].append(self.container("proxy", rest))
        if dice.chance(0.25):
            spec["initContainers"] = [self.container("init", rest)]
        context = self.context(on_pod)
        if dice.chance(3 * self.stray):
            context["sysctls"] = [{"name": dice.choice(SYSCTLS), "value": "1"}]
        if dice.chance(self.stray / 2):
            context["windowsOptions"], spec["hostNetwork"] = {"hostProcess": True}, True
        if dice.chance(0.25):
            spec["volumes"] = [{"name": "data"} | dice.choice(VOLUMES)]
        if self.is_windows:
            spec["os"] = {"name": "windows"}
        flags = dict.fromkeys(["hostNetwork", "hostPID", "hostIPC"], (True, True, False))
        spec |= dice.sparse(self.stray, **flags) | dice.sparse(0.08, hostUsers=[False])
        if "Unmasked" in json.dumps(spec) and dice.chance(0.8):
            spec["hostUsers"] = False
        context = self.for_its_system(context)
        return spec | ({"securityContext": context} if context else {})

    def annotations(self) -> Json:
        profiles = ["runtime/default", "unconfined", "localhost/a"]
        return self.dice.sparse(self.stray, **dict.fromkeys(ANNOTATIONS, profiles))


def random_labels(dice: Dice) -> dict[str, str]:
    levels = ["restricted"] * 6 + ["baseline"] * 5 + ["privileged"]
    labels = dice.sparse(0.95, enforce=levels) | dice.sparse(0.15, warn=levels, audit=levels)
    labels |= dice.sparse(0.65, **{"enforce-version": VERSIONS})
    return {f"{PREFIX}/{key}": value for key, value in labels.items()}


def play(dice: Dice, stage: Stage, size: int) -> Iterator[Case]:
    trials: list[Trial] = []
    namespaces = []
    for _ in range(0, size, TRIALS_PER_NAMESPACE):
        name, labels = dice.name("secured-"), random_labels(dice)
        stage.require(resource("v1", "Namespace", name))
        namespaces.append(resource("v1", "Namespace", name, metadata={"labels": labels}))
        topic = " ".join(value for key, value in labels.items() if "enforce" in key) or "open"
        for _ in range(TRIALS_PER_NAMESPACE):
            pods = Pods(dice, stage.minor)
            trials.append(
                workloads.trial(dice, topic, namespaces[-1:], pods.spec(), pods.annotations())
            )
    stage.store_earlier(trials)
    stage.require(*namespaces)
    time.sleep(CACHE_SECONDS)
    return stage.cases(trials)
