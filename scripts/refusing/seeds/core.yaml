seed: owned
apiVersion: v1
kind: ConfigMap
metadata:
  generateName: web-
  labels: {app: web, example.com/tier: front}
  annotations: {example.com/note: any text}
  finalizers: [example.com/keep, orphan]
  ownerReferences:
  - {apiVersion: apps/v1, kind: Deployment, name: web, uid: 5d0c7a52-1b7e-4c0e-9a55-3f6b2c8d9e10, controller: true, blockOwnerDeletion: true}
  - {apiVersion: v1, kind: Service, name: web, uid: 6d0c7a52-1b7e-4c0e-9a55-3f6b2c8d9e10, controller: false}
data: {level: info, app.yaml: "port: 80"}
binaryData: {logo.png: YQ==}
---
{seed: sealed, apiVersion: v1, kind: ConfigMap, immutable: true, data: {level: info}, binaryData: {logo: YQ==}}
---
seed: exported
donor: true
apiVersion: v1
kind: ConfigMap
metadata:
  uid: 7d0c7a52-1b7e-4c0e-9a55-3f6b2c8d9e10
  resourceVersion: "7"
  generation: 3
  selfLink: /api/v1/configmaps/web
  creationTimestamp: "2025-01-02T03:04:05Z"
  deletionTimestamp: "2025-01-02T03:04:05Z"
  deletionGracePeriodSeconds: 30
  managedFields: [{manager: helm, operation: Update, apiVersion: v1, time: "2025-01-02T03:04:05Z", subresource: status, fieldsType: FieldsV1, fieldsV1: {"f:metadata": {}}}]
---
{seed: opaque, apiVersion: v1, kind: Secret, type: Opaque, data: {token: YQ==}, stringData: {user: web}}
---
{seed: sealed, apiVersion: v1, kind: Secret, immutable: true, data: {token: YQ==}, stringData: {user: web}}
---
{seed: tls, apiVersion: v1, kind: Secret, type: kubernetes.io/tls, data: {tls.crt: YQ==, tls.key: Yg==}}
---
{seed: docker, apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"auths":{}}'}}
---
{seed: old-docker, apiVersion: v1, kind: Secret, type: kubernetes.io/dockercfg, data: {.dockercfg: e30=}}
---
{seed: basic, apiVersion: v1, kind: Secret, type: kubernetes.io/basic-auth, stringData: {username: web}}
---
{seed: ssh, apiVersion: v1, kind: Secret, type: kubernetes.io/ssh-auth, data: {ssh-privatekey: YQ==}}
---
{seed: token, apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: web}}}
---
{seed: plain, apiVersion: v1, kind: ServiceAccount, automountServiceAccountToken: false, imagePullSecrets: [{name: registry}], secrets: [{name: token}]}
---
{seed: plain, apiVersion: v1, kind: Namespace, metadata: {labels: {team: shop}}, spec: {finalizers: [kubernetes, example.com/keep]}}
---
{seed: guarded, apiVersion: v1, kind: Namespace, metadata: {labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.29}}}
---
seed: plain
apiVersion: v1
kind: Node
spec:
  podCIDR: 10.1.0.0/24
  podCIDRs: [10.1.0.0/24, "2001:db8::/64"]
  providerID: cloud://a
  externalID: a
  unschedulable: true
  taints: [{key: dedicated, value: shop, effect: NoSchedule}, {key: dedicated, effect: NoExecute, timeAdded: "2025-01-02T03:04:05Z"}]
  configSource: {configMap: {name: kubelet, namespace: shop, kubeletConfigKey: config}}
---
{seed: bare, apiVersion: v1, kind: Node, spec: {}}
---
{seed: pinned, donor: true, apiVersion: v1, kind: Node, spec: {configSource: {configMap: {name: a, namespace: a, kubeletConfigKey: a, uid: a, resourceVersion: "1"}}}}
---
seed: containers
apiVersion: v1
kind: LimitRange
metadata: {namespace: limited}
spec:
  limits:
  - {type: Container, min: {cpu: 100m}, max: {cpu: "2", memory: 1Gi}, default: {cpu: "1"}, defaultRequest: {cpu: 500m}, maxLimitRequestRatio: {cpu: "4"}}
  - {type: Pod, min: {memory: 1Mi}, max: {memory: 2Gi}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 9Gi}}
---
{seed: devices, apiVersion: v1, kind: LimitRange, metadata: {namespace: limited}, spec: {limits: [
  {type: Container, default: {example.com/gpu: "1", hugepages-2Mi: 2Mi}, defaultRequest: {example.com/gpu: "1"}}, {type: example.com/own, max: {example.com/a: "1"}}]}}
---
{seed: counts, apiVersion: v1, kind: ResourceQuota, metadata: {namespace: limited}, spec: {hard: {pods: "10", services: "5", count/jobs.batch: "5", requests.storage: 9Gi, limits.memory: 9Gi, requests.example.com/gpu: "2"}}}
---
{seed: scoped, apiVersion: v1, kind: ResourceQuota, metadata: {namespace: limited}, spec: {hard: {pods: "10", requests.cpu: "4"}, scopes: [NotBestEffort, Terminating],
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}, {scopeName: NotTerminating, operator: Exists}]}}}
---
{seed: best-effort, apiVersion: v1, kind: ResourceQuota, metadata: {namespace: limited}, spec: {hard: {pods: "10"}, scopes: [BestEffort]}}
---
seed: old
apiVersion: v1
kind: Event
involvedObject: {apiVersion: v1, kind: Pod, name: web, namespace: shop, uid: a, resourceVersion: "1", fieldPath: spec}
reason: Started
message: It started.
type: Normal
count: 2
firstTimestamp: "2025-01-02T03:04:05Z"
lastTimestamp: "2025-01-02T03:04:06Z"
source: {component: kubelet, host: node-1}
---
{seed: new, apiVersion: v1, kind: Event, involvedObject: {kind: Pod, name: web, namespace: shop}, related: {kind: Node, name: node-1}, action: Start, reason: Started, message: a,
  eventTime: "2025-01-02T03:04:05.000000Z", reportingComponent: example.com/a, reportingInstance: a, series: {count: 2, lastObservedTime: "2025-01-02T03:04:06.000000Z"}}
---
{seed: plain, apiVersion: events.k8s.io/v1, kind: Event, regarding: {kind: Pod, name: web, namespace: shop}, related: {kind: Node, name: node-1}, action: Start, reason: Started, note: a, type: Normal,
  eventTime: "2025-01-02T03:04:05.000000Z", reportingController: example.com/a, reportingInstance: a, series: {count: 2, lastObservedTime: "2025-01-02T03:04:06.000000Z"}}
---
{seed: deprecated, donor: true, apiVersion: events.k8s.io/v1, kind: Event, deprecatedCount: 2, deprecatedSource: {component: a},
  deprecatedFirstTimestamp: "2025-01-02T03:04:05Z", deprecatedLastTimestamp: "2025-01-02T03:04:05Z"}
---
{seed: held, apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {holderIdentity: a, leaseDurationSeconds: 15, leaseTransitions: 1, strategy: OldestEmulationVersion, preferredHolder: b,
  acquireTime: "2025-01-02T03:04:05.000000Z", renewTime: "2025-01-02T03:04:06.000000Z"}}
---
{seed: plain, apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1000, description: a, globalDefault: false, preemptionPolicy: Never}
---
{seed: plain, apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: runsc, overhead: {podFixed: {cpu: 100m, memory: 64Mi}},
  scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Equal, value: a, effect: NoSchedule}, {key: b, operator: Exists}]}}
---
{seed: plain, apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: ["", apps], resources: [pods, deployments/scale], resourceNames: [web], verbs: [get, list]}]}
---
{seed: plain, apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}, {nonResourceURLs: [/metrics], verbs: [get]}]}
---
{seed: aggregated, apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, aggregationRule: {clusterRoleSelectors: [{matchLabels: {view: "true"}}]}}
---
{seed: plain, apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web},
  subjects: [{kind: ServiceAccount, name: web}, {kind: User, apiGroup: rbac.authorization.k8s.io, name: ann@example.com}]}
---
{seed: plain, apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view},
  subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: Group, name: "system:nodes"}]}
