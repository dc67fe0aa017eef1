seed: inner
apiVersion: v1
kind: Service
spec: {selector: {app: web}, ports: [{name: http, port: 80}]}
edits:
- spec.clusterIP: None
- spec.clusterIPs: [None]
- {spec.clusterIP: None, spec.ports: null}
- {spec.clusterIP: None, spec.ports: [{port: 80, targetPort: 81}]}
- {spec.clusterIP: None, spec.type: NodePort}
- {spec.clusterIP: None, spec.externalIPs: [192.0.2.1]}
- {spec.type: ExternalName, spec.externalName: a.example.com.}
- {spec.type: ExternalName, spec.externalName: 192.0.2.1}
- {spec.type: ExternalName, spec.externalName: a, spec.externalTrafficPolicy: Local}
- {spec.type: ExternalName, spec.externalName: a, spec.ports: [{port: 80, nodePort: 30080}]}
- spec.externalName: Not_A_Name
- {spec.type: LoadBalancer, spec.ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}
- {spec.type: LoadBalancer, spec.ports: [{port: 10250}]}
- {spec.type: LoadBalancer, spec.loadBalancerIP: nowhere}
- {spec.type: LoadBalancer, spec.loadBalancerSourceRanges: [10.0.0.1/8]}
- {spec.type: LoadBalancer, spec.loadBalancerClass: example.com/a}
- {spec.type: LoadBalancer, metadata.annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "10.0.0.0/8;"}}
- {spec.type: NodePort, spec.ports: [{name: a, port: 53, nodePort: 30053}, {name: b, port: 54, protocol: UDP, nodePort: 30053}]}
- {spec.type: NodePort, spec.ports: [{name: a, port: 53, nodePort: 30053}, {name: b, port: 54, nodePort: 30053}]}
- {spec.externalIPs: [192.0.2.1], spec.externalTrafficPolicy: Local}
- spec.externalIPs: [224.0.0.1]
- spec.externalIPs: [224.0.1.1]
- spec.externalIPs: [169.254.0.1]
- spec.sessionAffinityConfig: {clientIP: {timeoutSeconds: 0}}
- {spec.sessionAffinity: ClientIP, spec.sessionAffinityConfig: {}}
- spec.ports: [{port: 80}, {name: b, port: 81}]
- spec.ipFamilyPolicy: PreferDualStack
- metadata.name: 1web
---
seed: addressed
apiVersion: v1
kind: Service
spec: {clusterIP: 10.96.0.50, clusterIPs: [10.96.0.50], selector: {app: web}, ports: [{name: http, port: 80}]}
edits:
- spec.clusterIPs: [10.96.0.51]
- spec.clusterIPs: [None]
- spec.clusterIP: 10.96.0.51
- spec.clusterIP: ""
- spec.clusterIP: null
- {spec.clusterIP: null, spec.clusterIPs: null}
- {spec.type: ExternalName, spec.externalName: a}
- {spec.type: ExternalName, spec.externalName: a, spec.clusterIP: null, spec.clusterIPs: null}
---
seed: balanced
apiVersion: v1
kind: Service
spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30100, loadBalancerClass: example.com/a, loadBalancerSourceRanges: [10.0.0.0/8], ports: [{port: 80, nodePort: 30101}]}
edits:
- spec.type: ClusterIP
- {spec.type: ClusterIP, spec.loadBalancerSourceRanges: null}
- {spec.type: NodePort, spec.loadBalancerSourceRanges: null}
- spec.externalTrafficPolicy: Cluster
- spec.healthCheckNodePort: 30102
- spec.healthCheckNodePort: null
- spec.loadBalancerClass: null
- spec.ports.0.nodePort: 30100
---
seed: plain
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
addressType: IPv4
endpoints: [{addresses: [10.0.0.1]}]
edits:
- endpoints.0.addresses: [10.0.0.1, 10.0.0.1]
- endpoints.0.addresses: ["::ffff:10.0.0.1"]
- endpoints.0.addresses: ["010.0.0.1"]
- endpoints.0.addresses: [127.0.0.1]
- {addressType: IPv6, endpoints.0.addresses: ["2001:DB8:0::1"]}
- {addressType: IPv6, endpoints.0.addresses: ["::ffff:10.0.0.1"]}
- {addressType: IPv6, endpoints.0.addresses: ["fe80::1"]}
- {addressType: FQDN, endpoints.0.addresses: [a.example.com.]}
- {addressType: FQDN, endpoints.0.addresses: [10.0.0.1]}
- endpoints.0.deprecatedTopology: {"a b": c}
- endpoints.0.zone: "a b"
- endpoints.0.hints: {forZones: [{name: ""}]}
- endpoints: null
- ports: [{port: 0}]
- ports: [{port: 70000}]
- ports: [{port: 80}, {port: 81}]
- ports: [{name: a, port: 80}, {name: b, port: 80}]
---
seed: plain
apiVersion: v1
kind: Endpoints
subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]
edits:
- subsets.0.ports: null
- subsets.0.ports: [{name: a, port: 80}, {name: a, port: 81}]
- subsets.0.addresses: [{ip: 0.0.0.0}]
---
seed: plain
apiVersion: networking.k8s.io/v1
kind: Ingress
spec: {rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}
edits:
- spec.rules.0.host: "*"
- spec.rules.0.host: a.*.example.com
- {spec.rules.0.host: "*.example.com", spec.rules.0.http.paths.0.path: a}
- spec.rules.0.http.paths.0.path: /a/./b
- spec.rules.0.http.paths.0.path: /a(/|$)(.*)
- {spec.rules.0.http.paths.0.path: "", spec.rules.0.http.paths.0.pathType: ImplementationSpecific}
- spec.tls: [{hosts: [""]}]
- spec.tls: [{hosts: [10.0.0.1]}]
- {spec.ingressClassName: a, metadata.annotations: {kubernetes.io/ingress.class: b}}
- {spec.ingressClassName: a, metadata.annotations: {kubernetes.io/ingress.class: a}}
---
seed: plain
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
spec: {podSelector: {}}
edits:
- spec.policyTypes: [Ingress, Ingress]
- spec.ingress: [{from: [{ipBlock: {cidr: 10.0.0.1/8, except: [10.0.0.0/8]}}]}]
- spec.ingress: [{from: [{ipBlock: {cidr: 10.0.0.1/8, except: ["::/64"]}}]}]
- spec.ingress: [{from: [{ipBlock: {cidr: 10.0.0.1/8}}]}]
- spec.egress: [{ports: [{port: http, endPort: 90}]}]
- spec.egress: [{ports: [{port: 90, endPort: 90}]}]
---
seed: plain
apiVersion: v1
kind: LimitRange
metadata: {namespace: limited}
spec: {limits: [{type: Container}]}
edits:
- spec.limits.0.max: {cpu: null}
- {spec.limits.0.min: {cpu: 1}, spec.limits.0.max: {cpu: null}}
- spec.limits.0.min: {cpu: -1}
- {spec.limits.0.min: {cpu: 2}, spec.limits.0.default: {cpu: 1}}
- {spec.limits.0.max: {cpu: 1}, spec.limits.0.defaultRequest: {cpu: 2}}
- {spec.limits.0.min: {cpu: 1}, spec.limits.0.max: {cpu: 2}, spec.limits.0.maxLimitRequestRatio: {cpu: 2}}
- {spec.limits.0.min: {cpu: 1}, spec.limits.0.max: {cpu: 2}, spec.limits.0.maxLimitRequestRatio: {cpu: 2001m}}
- {spec.limits.0.min: {cpu: 0}, spec.limits.0.max: {cpu: 0}, spec.limits.0.maxLimitRequestRatio: {cpu: 2}}
- {spec.limits.0.min: {example.com/gpu: 1}, spec.limits.0.max: {example.com/gpu: 2}}
- {spec.limits.0.default: {hugepages-2Mi: 4Mi}, spec.limits.0.defaultRequest: {hugepages-2Mi: 2Mi}}
- spec.limits.0.max: {storage: 1Gi}
- spec.limits: [{type: PersistentVolumeClaim, default: {storage: 1Gi}}]
- spec.limits: [{type: PersistentVolumeClaim, min: {storage: 2Gi}, max: {storage: 1Gi}}]
- spec.limits: [{type: PersistentVolumeClaim, min: {storage: 1Gi, cpu: 1}}]
- spec.limits: [{type: Pod, default: {}}]
- spec.limits: [{type: Pod, defaultRequest: {cpu: 1}}]
- spec.limits: [{type: example.com/a, max: {pods: 1}}]
- spec.limits: null
---
seed: plain
apiVersion: v1
kind: ResourceQuota
metadata: {namespace: limited}
spec: {hard: {pods: 1}, scopes: [Terminating, BestEffort]}
edits:
- spec.scopes: [BestEffort, Terminating]
- spec.scopes: [Terminating]
- spec.hard: {cpu: 1}
- spec.hard: {count/pods: 1500m}
- spec.hard: {requests.example.com/gpu: 1500m}
- {spec.scopes: [PriorityClass], spec.hard: {requests.ephemeral-storage: 1}}
- spec.scopeSelector: {matchExpressions: [{scopeName: NotBestEffort, operator: Exists}]}
---
seed: bound
apiVersion: v1
kind: PersistentVolumeClaim
spec: {accessModes: [ReadWriteOnce], storageClassName: standing, volumeName: a, resources: {requests: {storage: 2Gi}}}
storedStatus: {phase: Bound, capacity: {storage: 1Gi}}
edits:
- spec.resources.requests.storage: 3Gi
- spec.resources.requests.storage: 1500Mi
- spec.resources.requests.storage: 1Gi
- spec.resources.limits: {storage: 1}
- spec.volumeName: ""
- spec.volumeName: null
- spec.storageClassName: null
- spec.volumeAttributesClassName: a
- metadata.annotations: {volume.beta.kubernetes.io/storage-class: standing}
- spec.dataSource: {kind: Secret, name: a}
- spec.dataSourceRef: {kind: Secret, name: a}
---
seed: annotated
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {annotations: {volume.beta.kubernetes.io/storage-class: standing}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
edits:
- metadata.annotations: {volume.beta.kubernetes.io/storage-class: other}
- metadata.annotations: null
- spec.storageClassName: standing
- spec.storageClassName: other
- {spec.storageClassName: standing, metadata.annotations: null}
---
seed: plain
apiVersion: v1
kind: PersistentVolume
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, gcePersistentDisk: {pdName: a}}
edits:
- spec.flexVolume: {driver: a}
- spec.volumeAttributesClassName: a
- spec.volumeAttributesClassName: Not_A_Name
- spec.nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: ["a b"]}]}]}}
- {spec.gcePersistentDisk: null, spec.hostPath: {path: //}, spec.persistentVolumeReclaimPolicy: Recycle}
- spec.capacity.storage: 0
---
seed: plain
apiVersion: storage.k8s.io/v1
kind: CSIDriver
spec: {}
edits:
- spec.volumeLifecycleModes: [Ephemeral]
- spec.volumeLifecycleModes: [Persistent, Persistent]
- spec.tokenRequests: [{audience: ""}, {audience: ""}]
- spec.tokenRequests: [{audience: a, expirationSeconds: 599}]
- {spec.requiresRepublish: true, spec.storageCapacity: true, spec.seLinuxMount: true}
- spec.podInfoOnMount: true
- spec.fsGroupPolicy: File
- spec.attachRequired: false
- metadata.name: Disk.example.com
- metadata.name: a-name-of-more-than-sixty-three-bytes-which-no-volume-could-ask-for.example.com
---
seed: plain
apiVersion: v1
kind: Secret
data: {a: YQ==}
edits:
- stringData: {"a b": c}
- {type: kubernetes.io/tls, stringData: {tls.crt: "", tls.key: ""}}
- {type: kubernetes.io/tls, stringData: {tls.crt: a}}
- {type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: ""}}
- {type: kubernetes.io/basic-auth, stringData: {password: ""}}
- {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "[]"}}
- {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: ""}}
- {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "null"}}
- {type: bootstrap.kubernetes.io/token}
- data.a: "YQ==\n"
- data.a: YQ
- data: {..a: YQ==}
---
seed: fixed
apiVersion: v1
kind: ConfigMap
immutable: true
data: {a: b}
edits:
- immutable: false
- immutable: null
- data.a: c
- binaryData: {}
- metadata.labels: {a: b}
---
seed: plain
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
value: 5
edits:
- value: -2000000000
- value: 1000000001
- value: null
- metadata.name: system-web
- preemptionPolicy: Never
- globalDefault: true
---
seed: plain
apiVersion: node.k8s.io/v1
kind: RuntimeClass
handler: a
edits:
- handler: a.b
- overhead: {podFixed: {hugepages-2Mi: 2Mi}}
- overhead: {podFixed: {example.com/gpu: 500m}}
- overhead: {podFixed: {pods: 1}}
- scheduling: {tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 1}, {key: a, effect: NoExecute, tolerationSeconds: 2}]}
- scheduling: {tolerations: [{key: a}, {key: a, operator: Equal}]}
---
seed: plain
apiVersion: v1
kind: Node
spec: {}
edits:
- metadata.annotations: {scheduler.alpha.kubernetes.io/taints: a}
- metadata.annotations: {scheduler.alpha.kubernetes.io/preferAvoidPods: a}
- spec.podCIDRs: [10.0.0.0/24, 10.0.1.0/24]
- spec.configSource: {configMap: {name: a}}
- status: {capacity: {cpu: -1}}
---
seed: plain
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {kind: Role, name: a}
edits:
- subjects: [{kind: ServiceAccount, name: a, namespace: Not_A_Name}]
- subjects: [{kind: User, name: a, namespace: b}]
- subjects: [{kind: User, name: a, apiGroup: ""}]
- subjects: [{kind: ServiceAccount, name: "system:serviceaccount:a:b"}]
- roleRef.apiGroup: rbac.authorization.k8s.io/v1
- metadata.name: "system:A b"
---
seed: plain
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
webhooks:
- name: change.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: "https://hook.invalid"}
  rules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]
edits:
- webhooks.0.sideEffects: Some
- webhooks.0.admissionReviewVersions: [v2, v1]
- webhooks.0.rules.0.resources: [widgets, "*"]
- webhooks.0.rules.0.resources: ["*", widgets]
- webhooks.0.rules.0.resources: [widgets/*, widgets/scale]
- webhooks.0.rules.0.resources: [widgets/scale, widgets/*]
- webhooks.0.clientConfig.url: "https://hook.invalid?"
- webhooks.0.clientConfig.caBundle: Cg==
- webhooks.0.matchConditions: [{name: a, expression: "object.spec.a"}]
- webhooks.0.matchConditions: [{name: a, expression: "params.a == 1"}]
- webhooks.0.matchConditions: [{name: a, expression: "request.user == 'a'"}]
- webhooks.0.matchConditions: [{name: a, expression: "!('system:nodes' in request.userInfo.groups)"}]
- webhooks.0.matchConditions: [{name: a, expression: "!(request.resource.group == 'a' && request.resource.resource == 'leases')"}]
- webhooks.0.matchConditions: [{name: a, expression: "!authorizer.group('a').resource('b').check('c').allowed()"}]
- webhooks.0.matchConditions: [{name: a, expression: "object.?metadata.?labels['a'].orValue('') == 'b'"}]
- webhooks.0.matchConditions: [{name: a, expression: "1 + 'a' == 2"}]
- webhooks.0.matchConditions: [{name: a, expression: "nothing(object)"}]
---
seed: plain
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
spec: {type: Limited, limited: {limitResponse: {type: Reject}}}
edits:
- spec.limited.nominalConcurrencyShares: 0
- spec.limited.limitResponse: {type: Queue}
- spec.limited.limitResponse: {type: Queue, queuing: {}}
- spec.limited.limitResponse: {type: Queue, queuing: {queues: 4}}
- spec.limited.limitResponse: {type: Queue, queuing: {queues: 1024, handSize: 7}}
- spec.limited.limitResponse: {type: Queue, queuing: {queues: 1024, handSize: 6}}
- spec.limited.limitResponse: {type: Reject, queuing: {}}
- spec: {type: Exempt}
---
seed: plain
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: a}}]}}}
edits:
- spec.metadata: {name: a}
- spec.metadata: {labels: {"a b": c}}
- spec.metadata: {finalizers: [example.com/a]}
- spec.spec.devices.requests.0.exactly: {deviceClassName: a, allocationMode: All, count: 1}
- spec.spec.devices.requests.0.firstAvailable: [{name: a, deviceClassName: a}]
- spec.spec.devices.constraints: [{requests: [none], matchAttribute: example.com/a}]
- spec.spec.devices.constraints: [{requests: [gpu, gpu], matchAttribute: example.com/a}]
- spec.spec.devices.constraints: [{matchAttribute: a}]
- spec.spec.devices.config: [{requests: [gpu/a], opaque: {driver: a.example.com, parameters: {}}}]
- spec.spec.devices.config: [{opaque: {driver: a.example.com, parameters: [a]}}]
- spec.spec.devices.requests.0.exactly.selectors: [{cel: {expression: "device.driver"}}]
- spec.spec.devices.requests.0.exactly.selectors: [{cel: {expression: "device.capacity['a'].b.compareTo(quantity('1Gi')) >= 0"}}]
- spec.spec: {}
