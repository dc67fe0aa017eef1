"""Values on either side of the rules that Kubernetes has, and the fields that each suits."""

import base64
import re

from oracle.api import Json


def dotted(length: int) -> str:
    """A DNS name of this length whose labels are all short enough."""
    return (("a" * 49 + ".") * (length // 50 + 1))[: length - 1] + "a"


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


# fmt: off
CHARACTERS = [
    "Not_Valid", "UPPER", "two words", "-dash", "dash-", "a.b", "a_b", "a/b", "a/b/c", "a:b", "/root",
    "../up", "..", ".", "*", "50%", "café", "9lives", "123", " lead", "trail ", " ", "a,b", "a=b",
    "example.com/a", "a.example.com", "line\nbreak", "other",
]
LENGTHS = [*("a" * n for n in (15, 16, 63, 64, 129, 257, 1025, 4097)), dotted(253), dotted(254)]
KEYS = [
    "", "Not_Valid", "two words", "-dash", "a:b", "a/b/c", "/a", "a/", "café", ".", "..", "..a", ".a", "9",
    "example.com/a", "Example.com/A", "kubernetes.io/a", "a.k8s.io/b", "a" * 32, "a" * 33, "a" * 63, "a" * 64,
    dotted(253), dotted(254), f"{dotted(253)}/a", f"{dotted(254)}/a",
]
RESOURCES = [
    "cpu", "memory", "storage", "ephemeral-storage", "pods", "gpu", "hugepages-2Mi", "hugepages-x",
    "example.com/gpu", "requests.cpu", "limits.memory", "requests.example.com/gpu", "kubernetes.io/a",
    "count/pods", "services.nodeports", "configmaps", "requests.storage", "requests.hugepages-2Mi",
]
ANNOTATIONS = [
    "kubernetes.io/config.mirror", "controller.kubernetes.io/pod-deletion-cost", "kubernetes.io/ingress.class",
    "container.apparmor.security.beta.kubernetes.io/none", "seccomp.security.alpha.kubernetes.io/pod",
    "scheduler.alpha.kubernetes.io/preferAvoidPods", "service.beta.kubernetes.io/load-balancer-source-ranges",
]
BOUNDARIES = [0, 1, 2, 100, 101, 255, 256, 65535, 65536]
NEGATIVE = [-1, -(2**31), -(2**31) - 1]
HUGE = [100_001, 2**31 - 1, 2**31, 2**32 + 1, 2**63 - 1, 2**63]
QUANTITIES: list[Json] = [
    "0", 0, "1", 3, 0.5, "1m", "1500m", "0.0001", "1n", "3Mi", "1Ki", "1k", "1K", "1e3", "1E", "9Ei", "100Gi", "1.5Gi",
    "1GB", "1gi", "1 Gi", " 1", "+1", ".5", "1.", ".", "Mi", "1e", "1.2.3", "lots", "-1", "-1Mi", "50%",
]
INT_OR_STRING: list[Json] = [
    0, 1, -1, 101, 65535, 65536, 2**31, "0%", "1%", "100%", "101%", "-1%", "1.5%", "%", "1", "8080", "http",
    "HTTP", "a--b", "a-1", "-a", "a" * 15, "a" * 16, 1.5,
]
TIMES = [
    "2025-01-02T03:04:05Z", "2025-01-02T03:04:05.000000Z", "2025-01-02T03:04:05.5Z", "2025-01-02T03:04:05+02:00",
    "2025-01-02", "2025-02-30T03:04:05Z", "2025-01-02 03:04:05", "2025-01-02T03:04:05", "0001-01-01T00:00:00Z", "now",
]
BYTES = [
    "YQ==", "YQ", "YQ=\n=", "not base64!", "-_-_", encoded("{}"), encoded("[]"), encoded("{"),
    encoded("-----BEGIN CERTIFICATE REQUEST-----\nYQ==\n-----END CERTIFICATE REQUEST-----\n"),
]
ANYTHING: list[Json] = ["a", "red", 1, 4, 1.5, True, [], ["a", "a"], [1], {}, {"a": 1}, {"mode": 1}]
ADDRESSES = [
    "192.0.2.8", "2001:db8::8", "2001:DB8:0::8", "0.0.0.0", "::", "127.0.0.1", "::1", "169.254.1.1", "fe80::1",
    "fe80::1%eth0", "224.0.0.1", "ff02::1", "239.1.1.1", "255.255.255.255", "192.0.2.256", "192.0.2", "192.0.02.8",
    "::ffff:192.0.2.8", "192.0.2.8:80", "192.0.2.0/24", "None", "localhost",
]
RANGES = [
    "0.0.0.0/0", "::/0", "10.0.0.0/8", "10.2.0.0/16", "10.2.0.1/16", "10.0.0.0/33", "10.0.0.0", "010.0.0.0/8",
    "10.0.0.0/08", " 10.2.0.0/16", "192.0.2.1/32", "2001:db8::/64", "2001:DB8::/64", "2001:db8::1/64",
    "2001:db8::/129", "::ffff:10.0.0.0/104",
]
HOSTS = [
    "*.example.com", "*", "a.*.com", "*a.example.com", "example.com.", "Example.com", "a..com", "_srv.example.com",
    "192.0.2.1", "example.com:80", "example", "a.b", "a.b.c", "a" * 64 + ".example.com", ".",
]
PATHS = [
    "/", "/a", "a", "a/b", "/a/", "//a", "/a//b", "/a/../b", "a/..", "/a/..", "/a/./b", "/a/.", "..a", "a..b", "./a",
    "/a%2fb", "/a b", "/a*", "/*/a", "/a/*", "/A_b", "C:\\a", "/a:b", "/tmp", "/dev/disk",
]
URLS = [
    "http://a.invalid", "https://a.invalid", "https://", "https://u:p@a.invalid", "https://a.invalid?q=1",
    "https://a.invalid#f", "https://a.invalid:x", "https://a b.invalid", "https://a.invalid/%zz", "a.invalid",
]
SCHEDULES = [
    "* * * * *", "*/5 * * * *", "*/0 * * * *", "60 * * * *", "0 24 * * *", "0 0 0 * *", "0 0 31 2 *", "0 0 32 * *",
    "0 0 * 13 *", "0 0 * * 7", "0 0 * JAN mon-FRI", "0 0 ? * ?", "0 0 L * *", "5-1 * * * *", "1-5/2,9 * * * *",
    "1/2/3 * * * *", "1,,2 * * * *", "* * * *", "* * * * * *", " 0  0 * * * ", "@daily", "@midnight", "@reboot",
    "@every 1h30m", "@every 1d", "@Daily", "TZ=UTC 0 0 * * *", "CRON_TZ=UTC 0 0 * * *",
]
ZONES = [
    "UTC", "utc", "Local", "Etc/GMT+5", "America/Argentina/Salta", "US/Pacific", "EST", "PST", "CET",
    "europe/paris", "Europe/Nowhere", "Europe", "+02:00", "Europe//Paris", "Asia/Calcutta",
]
FIELD_PATHS = [
    "metadata.name", "metadata.uid", "metadata.labels", "metadata.annotations", "metadata.labels['a b']",
    "metadata.annotations['Example.com/A']", "metadata.labels[a]", "metadata.name['a']", "spec.nodeName", "spec.host",
    "spec.serviceAccountName", "spec.restartPolicy", "status.podIP", "status.podIPs", "status.hostIPs", "status.phase",
    ".high", ".none", "['low']",
]
JSON_PATHS = [
    ".spec.size", "spec.size", ".spec", ".spec.none", ".status.size", ".metadata.name", ".spec.colour[0]", ".spec['colour']",
]
EXPRESSIONS = [
    "true", "1", "'a'", "null", "1 +", "(true", "none == 1", "1 == 'a'", "none(1)", "self == oldSelf", "self.none == 1",
    "object.a == 1", "params.a == 1", "variables.none", "request.none == 1", "device.none == 1", "true &&\ntrue",
]
QUALIFIED = [
    "example.com/a", "example.com/a/b", "example/a", "Example.com/a", "example.com/", "example.com/A_b", "example.com/a b",
    "kubernetes.io/a", "kubernetes.io/legacy-unknown", "kubernetes.io/kube-apiserver-client", "foregroundDeletion",
    "kubernetes", f"example.com/{'a' * 51}", f"example.com/{'a' * 52}", f"example.com/{'a' * 64}", f"{dotted(250)}/a",
]
NAMES = [
    "system-a", "system:a", "system-node-critical", "exempt", "catch-all", "a" * 52, "a" * 53, "a" * 61, "a" * 62,
    dotted(63), dotted(64), "a..b", "a--b", "192.0.2.9", "2001:DB8::9", "app", "in",
]

STRINGS_BY_FIELD = {
    r"(^ip|IPs?|addresses|nameservers)$": ADDRESSES,
    r"(?i)cidrs?$|except|SourceRanges": RANGES,
    r"host(name)?s?$|searches|externalName|addresses|Webhook\.name|[dD]river(Name)?$|Spec\.group": HOSTS,
    r"^path$|[a-z]Path(Expr)?$|directory|localhostProfile|URLs": PATHS,
    r"^url$|URI": URLS,
    r"^schedule$": SCHEDULES,
    r"timeZone": ZONES,
    r"fieldPath": FIELD_PATHS,
    r"jsonPath|(Replicas|Selector)Path": JSON_PATHS,
    r"[eE]xpression$|^rule$": EXPRESSIONS,
    r"signerName|controller$|managedBy|finalizers|provisioner|Attribute$|Class$|appProtocol|[kK]eys?$|conditionType": QUALIFIED,
    r"ObjectMeta\.(name|generateName)|Variable\.name": NAMES,
    r"^resource(Name)?$|MetricSource\.name": [*RESOURCES, "limits.cpu", "limits.hugepages-2Mi", "limits.ephemeral-storage"],
    r"^resources$": ["*", "*/*", "widgets/*", "*/scale", "widgets", "a/b/c"],
    r"[aA]piVersions?$|ReviewVersions|^version$": ["v1", "v2", "apps/v1", "apps/", "/v1", "a/b/c", "V1", "1.2", "1.2.3-rc.1+a", "v1.2.3", "01.2.3"],
    r"succeededIndexes": ["0", "4", "5", "0-4", "3-1", "1,1", "2,1", "0-2,2", "1-1", "1-2-3", "0,", "-1", "+1", "01"],
    r"Sysctl\.name": ["kernel.shmmax", "kernel/shmmax", "net.ipv4.ip_forward", "fs.mqueue.a", "vm.a", "net..a", "Net.a", "net.*"],
    r"runAsUserName": ["a\\b\\c", "\\a", "a\\", "a.example.com\\b", "a@b", "...", "a" * 104, "a" * 105, "a" * 16 + "\\b", ".a\\b"],
    r"iqn|initiatorName": ["iqn.2001-04.com.example", "iqn.bad", "eui.0123456789abcdef", "eui.01", "naa." + "0" * 32, "naa.01"],
    r"^pattern$": ["(", "[a", "a{2,1}", "(?=a)", "\\1", "\\d+", "a{1001}", "(?i)WEB", "\\p{L}+", "^b"],
    r"^registry$": ["a:1,b:2", "a", "a:1,b", "[::1]:1"],
    r"ObjectMeta\.annotations": ["a" * 140_000, "a" * 262_200, "-1", "+1", "01", "unconfined", "localhost/../a", "[]"],
    r"ConfigMap\.data|stringData": ["a" * 300_000, "a" * 1_048_577, "{}", "[]"],
    r"^image$": ["shop/web@sha256:0", "Shop/Web", "shop/web:1 "],
}
# Enumerations that the server's OpenAPI documents leave out.
WORDS_BY_FIELD = {
    r"operator": ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Equal"],
    r"JSONSchemaProps\.type|ColumnDefinition\.type": ["object", "array", "string", "integer", "number", "boolean", "date", "null"],
    r"^format$": ["int32", "int64", "float", "byte", "date", "date-time", "password", "uuid", "ipv4", "duration"],
    r"list-type|map-type": ["atomic", "set", "map", "granular"],
    r"^scope$": ["Cluster", "Namespaced", "Namespace", "*"],
    r"^kind$": ["User", "Group", "ServiceAccount", "Role", "ClusterRole", "PersistentVolumeClaim", "Event", "Node", "WidgetList"],
    r"apiGroups?$": ["rbac.authorization.k8s.io", "apps", "*"],
    r"^verbs$": ["*", "get", "watch", "proxy", "escalate"],
    r"MetricSpec\.type": ["Resource", "ContainerResource", "Pods", "Object", "External"],
    r"MetricTarget\.type": ["Utilization", "Value", "AverageValue"],
    r"HPAScalingPolicy\.type|selectPolicy": ["Pods", "Percent", "Max", "Min", "Disabled"],
    r"LimitRangeItem\.type": ["Pod", "Container", "PersistentVolumeClaim"],
    r"Secret\.type": ["Opaque", "bootstrap.kubernetes.io/token", *(f"kubernetes.io/{name}" for name in (
        "tls", "basic-auth", "ssh-auth", "dockercfg", "dockerconfigjson", "service-account-token"))],
    r"flowcontrol.*\.type": ["Limited", "Exempt", "Queue", "Reject", "ByUser", "ByNamespace"],
    r"Event\.type": ["Normal", "Warning"],
    r"^reason$": ["Invalid", "Forbidden", "Unauthorized", "RequestEntityTooLarge", "FieldValueRequired", "FieldValueDuplicate"],
    r"restartPolicy": ["Always", "Never", "OnFailure", "NotRequired", "RestartContainer"],
    r"^strategy$": ["None", "Webhook"],
    r"PodOS\.name": ["linux", "windows"],
    r"^medium$": ["Memory", "HugePages", "HugePages-2Mi"],
    r"^status$": ["True", "False", "Unknown"],
    r"^when(Deleted|Scaled)|ChangePolicy": ["Retain", "Delete", "Recursive", "MountOption", "Always"],
    r"recursiveReadOnly": ["Enabled", "Disabled", "IfPossible"],
    r"trafficDistribution": ["PreferClose", "PreferSameZone", "PreferSameNode"],
    r"fsGroupPolicy|LifecycleModes": ["None", "File", "ReadWriteOnceWithFSType", "Persistent", "Ephemeral"],
    r"validationActions|NotFoundAction": ["Deny", "Warn", "Audit", "Allow"],
    r"^add$": ["SYS_ADMIN", "CAP_SYS_ADMIN"],
}
NUMBERS_BY_FIELD = {
    r"[mM]ode$": [511, 512, 644],
    r"Seconds$": [9, 10, 30, 31, 599, 600, 1800, 1801, 3600, 3601, 86400, 86401, 2**32],
    r"[nN]odePort": [30080, 30085, 30090],
    r"hostPort|containerPort|\.port$|endPort": [53, 80, 81, 4999, 8080],
    r"[pP]riority|Precedence|PriorityClass\.value": [1000, 1001, 10_000, 10_001, 20_000, 20_001, 10**9, 10**9 + 1],
    r"parallelism|completions|Indexes|Count$|Replicas$|handSize|queues": [3, 4, 5, 6, 9, 10, 11, 64, 65, 10_001, 100_000, 10**7 + 1],
}
# fmt: on


def suited(table: dict[str, list[Json]], owner: str, name: str) -> list[Json]:
    """The values of every pattern that fits the field, alone or after its type."""
    return [
        value
        for pattern, values in table.items()
        if re.search(pattern, name) or re.search(pattern, f"{owner}.{name}")
        for value in values
    ]
