# A workload with no template or selector of its own is given a small one.
{seed: rolling, apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3, minReadySeconds: 5, progressDeadlineSeconds: 300, revisionHistoryLimit: 5, paused: true,
  selector: {matchLabels: {app: web}, matchExpressions: [{key: track, operator: NotIn, values: [canary]}]},
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}}}
---
{seed: no-surge, apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}}}
---
{seed: recreate, apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Recreate}}}
---
{seed: surge, apiVersion: apps/v1, kind: DaemonSet, metadata: {annotations: {deprecated.daemonset.template.generation: "1"}}, spec: {minReadySeconds: 5, revisionHistoryLimit: 5,
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}}}
---
{seed: rolling, apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 2}}}}
---
{seed: on-delete, apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}}}
---
{seed: sized, apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 5, selector: {matchExpressions: [{key: app, operator: Exists}]}}}
---
{seed: sized, apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 5}}
---
seed: stored
apiVersion: apps/v1
kind: StatefulSet
spec:
  serviceName: web
  replicas: 3
  minReadySeconds: 5
  revisionHistoryLimit: 5
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, labels: {use: data}}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: shop/web, volumeMounts: [{name: data, mountPath: /data}]}]}
---
{seed: on-delete, apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {type: OnDelete}}}
---
{seed: plain, apiVersion: apps/v1, kind: ControllerRevision, revision: 2, data: {spec: {a: 1}}}
---
seed: indexed
apiVersion: batch/v1
kind: Job
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 5
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 2}, {succeededCount: 4}]}
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: app, operator: In, values: [1, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
    - {action: FailJob, onExitCodes: {operator: NotIn, values: [0, 3]}}
---
{seed: wide, apiVersion: batch/v1, kind: Job, spec: {completionMode: Indexed, completions: 100001, parallelism: 10, backoffLimitPerIndex: 1, maxFailedIndexes: 10}}
---
{seed: limited, apiVersion: batch/v1, kind: Job, spec: {completions: 3, parallelism: 2, backoffLimit: 4, activeDeadlineSeconds: 600, ttlSecondsAfterFinished: 60,
  completionMode: NonIndexed, suspend: true, managedBy: example.com/queue, podReplacementPolicy: TerminatingOrFailed}}
---
{seed: manual, apiVersion: batch/v1, kind: Job, spec: {manualSelector: true, selector: {matchLabels: {app: web}}}}
---
seed: nightly
apiVersion: batch/v1
kind: CronJob
spec:
  schedule: 15 2 * * 1-5
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 2
  failedJobsHistoryLimit: 2
  suspend: false
  jobTemplate:
    metadata: {labels: {app: web}, annotations: {note: a}}
    spec: {backoffLimit: 2, completionMode: Indexed, completions: 4, successPolicy: {rules: [{succeededIndexes: 0-1}]}}
---
{seed: plain, apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, maxReplicas: 9, targetCPUUtilizationPercentage: 70,
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
---
seed: resources
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 9
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: ContainerResource, containerResource: {name: memory, container: app, target: {type: AverageValue, averageValue: 1Gi}}}
  behavior:
    scaleUp: {selectPolicy: Max, stabilizationWindowSeconds: 0, tolerance: "0.05", policies: [{type: Pods, value: 4, periodSeconds: 60}]}
    scaleDown: {selectPolicy: Min, stabilizationWindowSeconds: 300, policies: [{type: Percent, value: 10, periodSeconds: 60}]}
---
seed: custom
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: web}
  maxReplicas: 9
  metrics:
  - {type: Pods, pods: {metric: {name: requests, selector: {matchLabels: {verb: get}}}, target: {type: AverageValue, averageValue: 1k}}}
  - type: Object
    object: {describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web}, metric: {name: hits}, target: {type: Value, value: 2k}}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: "30"}}}
---
{seed: available, apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}}
---
{seed: unavailable, apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}}
