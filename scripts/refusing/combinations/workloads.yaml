seed: rolling
apiVersion: apps/v1
kind: Deployment
spec: {replicas: 2}
edits:
- spec.strategy: {type: Recreate}
- spec.strategy: {type: Recreate, rollingUpdate: {}}
- spec.strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}
- spec.strategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 100%}}
- spec.strategy: {rollingUpdate: {maxSurge: "1"}}
- spec.minReadySeconds: 600
- {spec.minReadySeconds: 600, spec.progressDeadlineSeconds: 601}
- spec.selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}
- spec.selector: {matchExpressions: [{key: other, operator: DoesNotExist}]}
- spec.selector: {matchLabels: {}}
- spec.template.metadata.name: Not_A_Name
- spec.template.metadata.namespace: other
- metadata.generation: -1
- metadata.resourceVersion: a
- metadata.resourceVersion: "1"
- metadata.uid: a
- metadata.deletionTimestamp: "2030-01-01T00:00:00Z"
- metadata.deletionGracePeriodSeconds: 5
- metadata.creationTimestamp: "2030-01-01T00:00:00Z"
- metadata.finalizers: [cleanup]
- status: {replicas: -1}
---
seed: stored
apiVersion: apps/v1
kind: StatefulSet
spec:
  serviceName: web
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
edits:
- spec.serviceName: Not_A_Name
- spec.serviceName: null
- spec.template.spec.containers.0.volumeMounts: [{name: data, mountPath: /data}]
- spec.template.spec.containers.0.volumeMounts: [{name: none, mountPath: /data}]
- spec.template.spec.containers.0.volumeDevices: [{name: data, devicePath: /data}]
- spec.template.spec.volumes: [{name: data, emptyDir: {}}]
- spec.template.spec.volumes: [{name: data, hostPath: {path: ""}}]
- {spec.template.spec.volumes: [{name: data, emptyDir: {}}], spec.template.spec.containers.0.volumeDevices: [{name: data, devicePath: /data}]}
- spec.template.spec.containers.0.image: null
- spec.template.spec.hostname: Not_A_Name
- spec.template.spec.subdomain: Not_A_Name
- spec.volumeClaimTemplates.0.metadata.name: Not_A_Name
- spec.volumeClaimTemplates.0.metadata.name: null
- spec.volumeClaimTemplates.0.metadata.labels: {"a b": c}
- spec.volumeClaimTemplates.0.spec.accessModes: null
- spec.volumeClaimTemplates.0.spec.resources: null
- spec.volumeClaimTemplates.0.spec.resources.requests.storage: 2Gi
- spec.volumeClaimTemplates: [{metadata: {name: a}}, {metadata: {name: a}}]
- spec.updateStrategy: {type: OnDelete}
- spec.updateStrategy: {rollingUpdate: {maxUnavailable: 0}}
- spec.revisionHistoryLimit: -1
- spec.ordinals: {start: 2}
- spec.persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
---
seed: plain
apiVersion: apps/v1
kind: DaemonSet
edits:
- spec.updateStrategy: {type: OnDelete, rollingUpdate: {maxUnavailable: -1}}
- spec.updateStrategy: {rollingUpdate: {maxSurge: 1}}
- spec.updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
- spec.updateStrategy: {rollingUpdate: {maxSurge: 101%, maxUnavailable: 0}}
- metadata.annotations: {deprecated.daemonset.template.generation: a}
- metadata.annotations: {deprecated.daemonset.template.generation: "-1"}
- spec.template.spec.volumes: [{name: a, gcePersistentDisk: {pdName: a}}]
---
seed: several
apiVersion: apps/v1
kind: ReplicaSet
spec: {replicas: 2}
edits:
- spec.template.spec.volumes: [{name: a, gcePersistentDisk: {pdName: a}}]
- spec.template.spec.volumes: [{name: a, gcePersistentDisk: {pdName: a, readOnly: true}}]
---
seed: several
apiVersion: v1
kind: ReplicationController
spec: {replicas: 2}
edits:
- spec.template.spec.volumes: [{name: a, gcePersistentDisk: {pdName: a}}]
- spec.selector: null
- spec.selector: {}
- {spec.selector: null, spec.template.metadata.labels: null}
- {spec.selector: {app: other}, spec.template.metadata.labels: {app: other}}
- spec.selector: {app: other}
- spec.template: null
- spec.template.spec.restartPolicy: Never
- spec.template.spec.activeDeadlineSeconds: 5
---
seed: indexed
apiVersion: batch/v1
kind: Job
spec: {completionMode: Indexed, completions: 4, parallelism: 4}
edits:
- {spec.completions: 6, spec.parallelism: 6}
- spec.completions: 6
- {spec.completions: null, spec.parallelism: null}
- {spec.backoffLimitPerIndex: 1, spec.template.spec.restartPolicy: OnFailure}
- {spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 5}
- {spec.backoffLimitPerIndex: 1, spec.completions: 100001}
- {spec.backoffLimitPerIndex: 1, spec.completions: 100001, spec.maxFailedIndexes: 10000}
- spec.successPolicy: {rules: [{succeededIndexes: "0-3", succeededCount: 5}]}
- spec.successPolicy: {rules: [{succeededIndexes: "1-1"}]}
- spec.successPolicy: {rules: [{succeededIndexes: "2,1"}]}
- spec.successPolicy: {rules: [{succeededIndexes: ""}]}
- spec.podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [1]}}]}
- spec.podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: NotIn, values: [0]}}]}
- {spec.podFailurePolicy: {rules: []}, spec.podReplacementPolicy: TerminatingOrFailed}
- {spec.podFailurePolicy: {}, spec.template.spec.restartPolicy: OnFailure}
- metadata.name: a.b
- spec.selector: {matchLabels: {app: web}}
- {spec.selector: {matchLabels: {app: web}}, spec.manualSelector: true}
- spec.template.metadata.labels: {job-name: other}
- spec.suspend: true
- spec.managedBy: example.com/queue
- spec.template.spec.activeDeadlineSeconds: 5
---
seed: suspended
apiVersion: batch/v1
kind: Job
spec: {suspend: true}
edits:
- spec.template.spec.nodeSelector: {zone: a}
- spec.template.spec.affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}
- spec.template.spec.affinity: {podAffinity: {}}
- {spec.template.spec.tolerations: [{operator: Exists}], spec.suspend: false}
- spec.template.spec.containers.0.resources: {requests: {cpu: 1}}
- spec.template.metadata.labels: {other: a}
---
seed: nightly
apiVersion: batch/v1
kind: CronJob
edits:
- spec.schedule: "CRON_TZ=UTC 0 3 * * *"
- spec.schedule: "@every 90s"
- spec.schedule: "@every 1d"
- spec.schedule: "@reboot"
- spec.schedule: "@midnight"
- spec.schedule: "0 0 L * *"
- spec.schedule: "0 0 ? JAN-mar sun,SAT"
- spec.schedule: "*/0 * * * *"
- spec.schedule: "5/70 22-2 * * *"
- spec.schedule: "0 0 0 * * *"
- spec.schedule: "0 0 * * 1#2"
- spec.schedule: " 0  0 * * * "
- spec.timeZone: Local
- spec.timeZone: europe/berlin
- spec.timeZone: Etc/GMT+1
- spec.timeZone: "+01:00"
- spec.timeZone: EST
- spec.timeZone: PST
- spec.jobTemplate.spec.manualSelector: false
- spec.jobTemplate.spec.completionMode: Indexed
- spec.jobTemplate.spec.template.metadata.labels: {job-name: a, controller-uid: a}
- spec.jobTemplate.metadata: {labels: {"a b": c}}
- {spec.jobTemplate.spec.podFailurePolicy: {rules: []}, spec.jobTemplate.spec.podReplacementPolicy: TerminatingOrFailed}
---
seed: plain
apiVersion: apps/v1
kind: ControllerRevision
data: {a: b}
revision: 1
edits:
- data: a
- data: [a]
- data: 5
- data: {}
- data: {a: c}
- revision: 2
---
seed: plain
apiVersion: policy/v1
kind: PodDisruptionBudget
spec: {minAvailable: 1}
edits:
- spec.maxUnavailable: 1
- {spec.minAvailable: null, spec.maxUnavailable: 101%}
- spec.minAvailable: "1"
- spec.minAvailable: 1.5%
- spec.selector: {}
---
seed: plain
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
edits:
- spec.minReplicas: 0
- {spec.minReplicas: 0, spec.metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}]}
- spec.metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageValue: 1}}}]
- spec.metrics: [{type: Resource, resource: {name: cpu, target: {type: Value, value: 1}}}]
- spec.metrics: [{type: Pods, pods: {metric: {name: a, selector: {matchLabels: {"a b": c}}}, target: {type: Value, averageValue: 1}}}]
- spec.metrics: [{type: Object, object: {describedObject: {kind: a, name: a}, metric: {name: a}, target: {type: Value, value: 1, averageValue: 1}}}]
- spec.behavior: {scaleUp: {policies: []}}
- spec.behavior: {scaleDown: {selectPolicy: Disabled}}
- spec.scaleTargetRef.apiVersion: null
- spec.scaleTargetRef.apiVersion: v1
---
seed: plain
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: older}
spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
edits:
- metadata.annotations: {autoscaling.alpha.kubernetes.io/metrics: a}
- spec.minReplicas: 4
