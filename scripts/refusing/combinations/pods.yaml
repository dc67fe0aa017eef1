seed: annotated
kinds: [Pod, Deployment, StatefulSet, CronJob]
podSpec: {containers: [{name: app, image: shop/web}]}
edits:
- metadata.annotations: {scheduler.alpha.kubernetes.io/tolerations: "a"}
- metadata.annotations: {scheduler.alpha.kubernetes.io/tolerations: ""}
- metadata.annotations: {scheduler.alpha.kubernetes.io/tolerations: '[{"key": "a", "operator": "Exists"}]'}
- metadata.annotations: {scheduler.alpha.kubernetes.io/tolerations: '{"key": "a"}'}
- metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}
- metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "-05"}
- metadata.annotations: {controller.kubernetes.io/pod-deletion-cost: "1.5"}
- metadata.annotations: {kubernetes.io/config.mirror: a}
- metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}
- metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/}
- metadata.annotations: {container.apparmor.security.beta.kubernetes.io/other: unconfined}
- metadata.annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/../a}
- metadata.annotations: {kubernetes.io/ingress-bandwidth: fast}
- {metadata.annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}, spec.securityContext: {seccompProfile: {type: RuntimeDefault}}}
- {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}, spec.securityContext: {appArmorProfile: {type: RuntimeDefault}}}
- {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}, spec.containers.0.securityContext: {appArmorProfile: {type: RuntimeDefault}}}
---
seed: small
kinds: [Pod, Deployment, StatefulSet, Job, ReplicationController]
podSpec: {containers: [{name: app, image: shop/web}]}
edits:
- {spec.hostNetwork: true, spec.containers.0.ports: [{containerPort: 80, hostPort: 81}]}
- {spec.hostNetwork: true, spec.containers.0.ports: [{containerPort: 80}]}
- {spec.hostNetwork: true, spec.initContainers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 81}]}]}
- {spec.hostNetwork: true, spec.containers: [{name: app, image: a, ports: [{containerPort: 80}]}, {name: b, image: a, ports: [{containerPort: 80}]}]}
- spec.containers: [{name: app, image: a, ports: [{name: http, containerPort: 80}]}, {name: b, image: a, ports: [{name: http, containerPort: 81}]}]
- spec.containers.0.ports: [{containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}, {containerPort: 81, hostPort: 80}]
- spec.containers.0.ports: [{containerPort: 80, hostIP: nowhere}]
- {spec.containers.0.ports: [{containerPort: 80, hostPort: 80}], spec.initContainers: [{name: a, image: a, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}]}
- spec.initContainers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
- spec.initContainers: [{name: a, image: a, lifecycle: {}}]
- spec.initContainers: [{name: a, image: a, restartPolicy: Never}]
- spec.initContainers: [{name: a, image: a, restartPolicy: Always, livenessProbe: {exec: {command: [a]}, successThreshold: 2}}]
- spec.containers.0.lifecycle: {preStop: {sleep: {seconds: 31}}}
- spec.containers.0.lifecycle: {preStop: {sleep: {seconds: 0}}}
- spec.containers.0.lifecycle: {preStop: {sleep: {seconds: 5}, exec: {command: [a]}}}
- {spec.terminationGracePeriodSeconds: 0, spec.containers.0.lifecycle: {postStart: {sleep: {seconds: 1}}}}
- spec.terminationGracePeriodSeconds: -1
- spec.containers.0.livenessProbe: {httpGet: {port: missing, path: no-slash, host: "a b"}}
- spec.containers.0.livenessProbe: {grpc: {port: 80, service: "a b"}}
- spec.containers.0.resources: {requests: {cpu: 2}, limits: {cpu: 1500m}}
- spec.containers.0.resources: {requests: {cpu: 1001u}, limits: {cpu: 1500u}}
- spec.containers.0.resources: {requests: {cpu: 1900u}, limits: {cpu: 1100u}}
- spec.containers.0.resources: {requests: {memory: Mi}}
- spec.containers.0.resources: {requests: {memory: 100m}}
- spec.containers.0.resources: {requests: {memory: 1GB}}
- spec.containers.0.resources: {requests: {example.com/gpu: 1}}
- spec.containers.0.resources: {limits: {example.com/gpu: 500m}}
- spec.containers.0.resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}
- spec.containers.0.resources: {limits: {hugepages-2Mi: 4Mi}}
- spec.containers.0.resources: {limits: {hugepages-2Mi: 4Mi, hugepages-1Gi: 1Gi, memory: 1Gi}}
- spec.containers.0.resources: {limits: {storage: 1Gi}}
- spec.containers.0.resources: {claims: [{name: gpu}]}
- spec.resources: {claims: []}
- spec.resources: {requests: {cpu: 2}, limits: {cpu: 1}}
- {spec.resources: {limits: {cpu: 1}}, spec.containers.0.resources: {limits: {cpu: 2}}}
- {spec.resources: {requests: {cpu: 1}}, spec.containers.0.resources: {limits: {cpu: 2}}}
- {spec.resources: {limits: {cpu: 1}}, spec.initContainers: [{name: a, image: a, resources: {limits: {cpu: 2}}}]}
- spec.containers.0.env: [{name: A, value: "", valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
- spec.containers.0.env: [{name: A, valueFrom: {}}]
- spec.containers.0.env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]
- spec.containers.0.env: [{name: A, valueFrom: {fieldRef: {fieldPath: 'metadata.labels["a"]'}}}]
- spec.containers.0.env: [{name: A, valueFrom: {fieldRef: {fieldPath: status.phase}}}]
- spec.containers.0.env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024}}}]
- spec.containers.0.env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024Ki}}}]
- spec.containers.0.env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, containerName: none}}}]
- spec.containers.0.env: [{name: 1A, value: a}]
- spec.containers.0.envFrom: [{prefix: "1", configMapRef: {name: a}}]
- spec.containers.0.securityContext: {privileged: true, allowPrivilegeEscalation: false}
- spec.containers.0.securityContext: {capabilities: {add: [SYS_ADMIN]}, allowPrivilegeEscalation: false}
- spec.containers.0.securityContext: {runAsNonRoot: true, runAsUser: 0}
- {spec.hostUsers: false, spec.hostNetwork: true}
- {spec.hostUsers: false, spec.containers.0.securityContext: {procMount: Unmasked}}
- spec.containers.0.securityContext: {procMount: Unmasked}
- {spec.hostPID: true, spec.shareProcessNamespace: true}
- {spec.hostNetwork: true, spec.securityContext: {sysctls: [{name: net/core/somaxconn, value: "1"}]}}
- {spec.hostIPC: true, spec.securityContext: {sysctls: [{name: kernel.shmmax, value: "1"}]}}
- {spec.os: {name: windows}, spec.securityContext: {runAsUser: 1}}
- {spec.os: {name: windows}, spec.securityContext: {sysctls: [], supplementalGroups: []}}
- {spec.os: {name: windows}, spec.containers.0.securityContext: {privileged: false}}
- {spec.os: {name: linux}, spec.securityContext: {windowsOptions: {}}}
- {spec.os: {name: linux}, spec.nodeSelector: {kubernetes.io/os: windows}}
- {spec.hostNetwork: true, spec.hostname: a, spec.setHostnameAsFQDN: true}
- {spec.dnsPolicy: None, spec.dnsConfig: {searches: [a]}}
- spec.dnsConfig: {nameservers: ["010.0.0.1"]}
- spec.dnsConfig: {searches: [_a.example.com, "."]}
- spec.hostAliases: [{ip: "::ffff:10.0.0.1", hostnames: [a]}]
- {spec.serviceAccountName: a, spec.serviceAccount: Not_A_Name}
- spec.serviceAccount: Not_A_Name
- spec.imagePullSecrets: [{name: ""}, {name: Not_A_Name}]
- spec.imagePullSecrets: [{}]
- spec.imagePullSecrets: [{name: null}]
- spec.tolerations: [{operator: Exists, effect: NoSchedule, tolerationSeconds: 1}]
- spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [app], labelSelector: {matchLabels: {app: web}}}]
- spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [other], labelSelector: {matchLabels: {other: a}}}]
- spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [app]}]
- spec.affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, matchLabelKeys: [app], labelSelector: {matchLabels: {app: web}}}]}}
- spec.affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]}}
- spec.affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}
- spec.affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Gt, values: [many]}]}]}}}
- spec.affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: In, values: ["a b"]}]}}]}}
- {spec.volumes: [{name: a, emptyDir: {}}], spec.containers.0.volumeMounts: [{name: a, mountPath: "a:b"}, {name: a, mountPath: /a/../b}]}
- {spec.volumes: [{name: a, emptyDir: {}}], spec.containers.0.volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /a/}]}
- {spec.volumes: [{name: a, emptyDir: {}}], spec.containers.0.volumeMounts: [{name: a, mountPath: /a, mountPropagation: Bidirectional}]}
- spec.volumes: [{name: a, emptyDir: {medium: Disk}}]
- spec.volumes: [{name: a, gcePersistentDisk: {pdName: a}}]
- spec.volumes: [{name: a, configMap: {name: a, items: [{key: a, path: b}, {key: c, path: b}]}}]
- spec.volumes: [{name: a, configMap: {name: Not_A_Name, items: [{key: "a b", path: b}]}}]
- {spec.serviceAccountName: a, spec.volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: ..a}}]}}]}
- {spec.serviceAccountName: a, spec.volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: /a}}]}}]}
- {spec.serviceAccountName: a, spec.volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: ../a}}]}}]}
- {spec.serviceAccountName: a, spec.volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}, {secret: {name: a, items: [{key: a, path: a}]}}]}}]}
- spec.volumes: [{name: a, projected: {sources: [{configMap: {name: a, items: [{key: a, path: a}]}}, {secret: {name: a, items: [{key: a, path: a}]}}]}}]
- spec.volumes: [{name: a, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]}}]
- spec.volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, volumeAttributesClassName: Not_A_Name}}}}]
- spec.volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, dataSource: {kind: Secret, name: a}}}}}]
- spec.volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, dataSourceRef: {kind: Secret, name: a, namespace: b}}}}}]
- {spec.nodeName: a, spec.schedulingGates: [{name: a}]}
---
seed: running
kinds: [Pod]
podAnnotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}
podSpec:
  nodeName: node-1
  activeDeadlineSeconds: 100
  terminationGracePeriodSeconds: 5
  tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
  containers: [{name: app, image: shop/web, resources: {requests: {cpu: 1}}}]
  initContainers: [{name: setup, image: shop/setup}]
edits:
- spec.activeDeadlineSeconds: 50
- spec.activeDeadlineSeconds: 200
- spec.activeDeadlineSeconds: null
- spec.nodeName: ""
- spec.nodeName: null
- spec.tolerations.0.tolerationSeconds: 9
- spec.tolerations.0.key: b
- spec.tolerations: null
- spec.terminationGracePeriodSeconds: 1
- spec.containers.0.image: shop/other:latest
- spec.containers.0.resources.requests.cpu: 2
- spec.containers.0.resources.requests.cpu: 1000m
- spec.initContainers.0.image: shop/other
- metadata.annotations: null
- metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}
- metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default, container.apparmor.security.beta.kubernetes.io/setup: runtime/default}
---
seed: gated
kinds: [Pod]
podSpec:
  schedulingGates: [{name: a}, {name: b}]
  nodeSelector: {zone: a}
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
  containers: [{name: app, image: shop/web}]
edits:
- spec.schedulingGates: [{name: b}]
- spec.schedulingGates: [{name: a}, {name: c}]
- spec.nodeSelector: {zone: a, disk: fast}
- spec.nodeSelector: {zone: b}
- {spec.schedulingGates: null, spec.nodeSelector: {zone: a, disk: fast}}
- spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]
- spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Exists}]
- spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions: [{key: b, operator: Exists}]
- spec.affinity: null
