# Each podSpec becomes a Pod and the template of every workload, unless `kinds` names fewer.
seed: plain
podSpec:
  containers:
  - name: app
    image: shop/web:1.0
    imagePullPolicy: IfNotPresent
    command: [web]
    args: [--port, "8080"]
    workingDir: /srv
    stdin: true
    stdinOnce: true
    tty: true
    terminationMessagePath: /tmp/last
    terminationMessagePolicy: FallbackToLogsOnError
    ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: dns, containerPort: 53, protocol: UDP}]
  - {name: helper, image: shop/helper}
  initContainers: [{name: setup, image: shop/setup}]
  imagePullSecrets: [{name: registry}]
  serviceAccountName: web
  serviceAccount: web
  automountServiceAccountToken: false
  enableServiceLinks: false
  terminationGracePeriodSeconds: 20
---
seed: env
podSpec:
  containers:
  - name: app
    image: shop/web
    env:
    - {name: LEVEL, value: info}
    - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
    - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
    - {name: CPU, valueFrom: {resourceFieldRef: {containerName: app, resource: limits.cpu, divisor: 1m}}}
    - {name: RAM, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}
    - {name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: mode, optional: true}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: tokens, key: api.token, optional: false}}}
    envFrom:
    - {prefix: WEB_, configMapRef: {name: settings, optional: true}}
    - {secretRef: {name: tokens, optional: true}}
---
seed: probes
podSpec:
  containers:
  - name: app
    image: shop/web
    livenessProbe:
      httpGet: {host: localhost, path: /live, port: http, scheme: HTTPS, httpHeaders: [{name: X-Probe, value: live}]}
      initialDelaySeconds: 5
      periodSeconds: 10
      timeoutSeconds: 2
      successThreshold: 1
      failureThreshold: 3
      terminationGracePeriodSeconds: 10
    readinessProbe: {tcpSocket: {host: localhost, port: 8080}, successThreshold: 2}
    startupProbe: {grpc: {port: 9090, service: health}, failureThreshold: 30}
    lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {httpGet: {path: /stop, port: 8080}}}
  readinessGates: [{conditionType: example.com/ready}]
---
seed: sidecar
podSpec:
  initContainers:
  - name: proxy
    image: shop/proxy
    restartPolicy: Always
    ports: [{name: proxy, containerPort: 15000, hostPort: 15000}]
    livenessProbe: {exec: {command: [check]}}
    readinessProbe: {httpGet: {port: 15000}}
    startupProbe: {tcpSocket: {port: proxy}}
    lifecycle: {preStop: {tcpSocket: {port: 15000}}}
    resources: {limits: {cpu: 100m}}
  - {name: setup, image: shop/setup, env: [{name: A, value: b}], securityContext: {runAsUser: 0}}
  containers: [{name: app, image: shop/web}]
---
seed: sleep
since: 30
podSpec:
  terminationGracePeriodSeconds: 30
  containers: [{name: app, image: shop/web, lifecycle: {preStop: {sleep: {seconds: 5}}}}]
---
seed: resources
podSpec:
  containers:
  - name: app
    image: shop/web
    resources:
      requests: {cpu: 250m, memory: 256Mi, ephemeral-storage: 1Gi, example.com/gpu: "1", hugepages-2Mi: 4Mi}
      limits: {cpu: "1", memory: 512Mi, ephemeral-storage: 2Gi, example.com/gpu: "1", hugepages-2Mi: 4Mi}
    resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]
  - {name: helper, image: shop/helper, resources: {limits: {memory: 64Mi, hugepages-1Gi: 1Gi}}}
---
seed: pod-resources
podSpec:
  resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "2", memory: 2Gi}}
  containers: [{name: app, image: shop/web, resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}}}]
---
seed: claims
podSpec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}, {name: nic, resourceClaimName: nic}]
  containers: [{name: app, image: shop/web, resources: {claims: [{name: gpu, request: first}, {name: nic}]}}]
---
seed: claim-sources
until: 30
podSpec:
  resourceClaims: [{name: gpu, source: {resourceClaimTemplateName: gpu}}, {name: nic, source: {resourceClaimName: nic}}]
  containers: [{name: app, image: shop/web}]
---
seed: security
podSpec:
  os: {name: linux}
  shareProcessNamespace: true
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    supplementalGroupsPolicy: Strict
    seLinuxChangePolicy: Recursive
    seLinuxOptions: {user: system_u, role: system_r, type: container_t, level: "s0:c1"}
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
    sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel.shm_rmid_forced, value: "1"}]
  containers:
  - name: app
    image: shop/web
    securityContext:
      allowPrivilegeEscalation: false
      privileged: false
      readOnlyRootFilesystem: true
      runAsUser: 1001
      runAsGroup: 1001
      runAsNonRoot: true
      procMount: Default
      capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
      seLinuxOptions: {level: "s0:c2"}
      seccompProfile: {type: Localhost, localhostProfile: profiles/web.json}
      appArmorProfile: {type: Localhost, localhostProfile: web}
---
seed: user-namespace
podSpec:
  hostUsers: false
  containers: [{name: app, image: shop/web, securityContext: {procMount: Unmasked}}]
---
seed: annotated
podAnnotations:
  container.apparmor.security.beta.kubernetes.io/app: runtime/default
  seccomp.security.alpha.kubernetes.io/pod: runtime/default
  container.seccomp.security.alpha.kubernetes.io/app: localhost/web.json
  controller.kubernetes.io/pod-deletion-cost: "10"
  scheduler.alpha.kubernetes.io/tolerations: '[{"key":"a","operator":"Exists"}]'
podSpec:
  securityContext: {seccompProfile: {type: RuntimeDefault}}
  containers: [{name: app, image: shop/web, securityContext: {appArmorProfile: {type: RuntimeDefault}}}]
---
seed: windows
podSpec:
  os: {name: windows}
  securityContext: {windowsOptions: {gmsaCredentialSpecName: web, gmsaCredentialSpec: "{}", runAsUserName: 'SHOP\web'}}
  containers: [{name: app, image: shop/web, securityContext: {windowsOptions: {runAsUserName: ContainerUser, hostProcess: false}}}]
---
seed: host-process
podSpec:
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true}}
  containers:
  - {name: app, image: shop/web, securityContext: {windowsOptions: {hostProcess: true}}}
  - {name: helper, image: shop/helper}
---
seed: host
podSpec:
  hostNetwork: true
  hostPID: true
  hostIPC: true
  nodeName: node-1
  dnsPolicy: ClusterFirstWithHostNet
  volumes: [{name: root, hostPath: {path: /var/lib, type: Directory}}]
  containers:
  - name: app
    image: shop/web
    ports: [{containerPort: 9100, hostPort: 9100, hostIP: 192.0.2.1}, {containerPort: 9101, hostPort: 9101}]
    securityContext: {privileged: true, capabilities: {add: [CAP_SYS_ADMIN]}}
    volumeMounts: [{name: root, mountPath: /host, mountPropagation: Bidirectional}]
---
seed: network
podSpec:
  hostname: web
  subdomain: shop
  setHostnameAsFQDN: true
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [shop.example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.9, hostnames: [db.example.com]}]
  containers:
  - {name: app, image: shop/web, ports: [{containerPort: 80, hostPort: 8080}]}
  - {name: helper, image: shop/helper, ports: [{containerPort: 81, hostPort: 8081}]}
---
seed: scheduling
podSpec:
  nodeSelector: {kubernetes.io/os: linux}
  schedulerName: packer
  schedulingGates: [{name: example.com/quota}, {name: second}]
  tolerations:
  - {key: dedicated, operator: Equal, value: shop, effect: NoSchedule}
  - {key: example.com/flaky, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
  - {operator: Exists}
  topologySpreadConstraints:
  - maxSkew: 1
    minDomains: 2
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
    matchLabelKeys: [pod-template-hash]
    nodeAffinityPolicy: Honor
    nodeTaintsPolicy: Ignore
  - {maxSkew: 2, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
  containers: [{name: app, image: shop/web}]
---
seed: classes
podSpec:
  priorityClassName: standing
  priority: 100
  preemptionPolicy: Never
  runtimeClassName: standing
  overhead: {cpu: 100m}
  containers: [{name: app, image: shop/web}]
---
seed: deadline
kinds: [Pod, PodTemplate, Job, CronJob]
podSpec: {activeDeadlineSeconds: 600, restartPolicy: OnFailure, containers: [{name: app, image: shop/web}]}
---
seed: node-affinity
podSpec:
  schedulingGates: [{name: wait}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["4"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}, {key: rack, operator: In, values: [a]}]}}
  containers: [{name: app, image: shop/web}]
---
seed: pod-affinity
podSpec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: zone
        labelSelector: {matchExpressions: [{key: role, operator: In, values: [cache]}]}
        namespaces: [shop]
        namespaceSelector: {matchLabels: {team: shop}}
        matchLabelKeys: [app]
        mismatchLabelKeys: [tenant]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: rack}}]
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: zone, labelSelector: {}}}]
  containers: [{name: app, image: shop/web}]
---
seed: volumes
podSpec:
  volumes:
  - {name: settings, configMap: {name: settings, defaultMode: 420, optional: true, items: [{key: a, path: conf/a, mode: 256}]}}
  - {name: tokens, secret: {secretName: tokens, defaultMode: 256, optional: true, items: [{key: b, path: b}]}}
  - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
  - {name: disk, persistentVolumeClaim: {claimName: disk, readOnly: true}}
  - {name: spare, persistentVolumeClaim: {claimName: spare}}
  containers:
  - name: app
    image: shop/web
    volumeMounts:
    - {name: settings, mountPath: /etc/web, subPath: conf, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: None}
    - {name: scratch, mountPath: /tmp, subPathExpr: $(POD)}
    volumeDevices: [{name: disk, devicePath: /dev/disk}, {name: spare, devicePath: /dev/spare}]
---
seed: projected
podSpec:
  volumes:
  - name: all
    projected:
      defaultMode: 420
      sources:
      - configMap: {name: settings, optional: true, items: [{key: a, path: a}]}
      - secret: {name: tokens, optional: true, items: [{key: b, path: b, mode: 256}]}
      - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
      - serviceAccountToken: {audience: vault, expirationSeconds: 3600, path: token}
  - name: info
    downwardAPI:
      defaultMode: 420
      items:
      - {path: labels, mode: 256, fieldRef: {apiVersion: v1, fieldPath: metadata.labels}}
      - {path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu, divisor: 1m}}
  serviceAccountName: web
  containers: [{name: app, image: shop/web}]
---
seed: ephemeral
podSpec:
  volumes:
  - name: cache
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {use: cache}, annotations: {note: a}}
        spec: {accessModes: [ReadWriteOnce], storageClassName: fast, volumeMode: Block, resources: {requests: {storage: 1Gi}}}
  - {name: inline, csi: {driver: csi.example.com, fsType: ext4, readOnly: true, volumeAttributes: {a: b}, nodePublishSecretRef: {name: csi}}}
  - {name: share, nfs: {server: nfs.example.com, path: /share, readOnly: true}}
  - {name: git, gitRepo: {repository: "https://git.invalid/web", revision: main, directory: src}}
  containers: [{name: app, image: shop/web, volumeDevices: [{name: cache, devicePath: /dev/cache}]}]
---
seed: cloud-volumes
podSpec:
  volumes:
  - {name: aws, awsElasticBlockStore: {volumeID: vol-1, fsType: ext4, partition: 1, readOnly: true}}
  - {name: gce, gcePersistentDisk: {pdName: disk, fsType: ext4, partition: 1, readOnly: true}}
  - {name: azure, azureDisk: {diskName: disk, diskURI: "https://blob.invalid/disk.vhd", cachingMode: None, fsType: ext4, kind: Shared, readOnly: true}}
  - {name: managed, azureDisk: {diskName: disk, diskURI: /subscriptions/a/disks/b, kind: Managed}}
  - {name: files, azureFile: {secretName: azure, shareName: share, readOnly: true}}
  - {name: cinder, cinder: {volumeID: vol-1, fsType: ext4, readOnly: true, secretRef: {name: cinder}}}
  - {name: photon, photonPersistentDisk: {pdID: disk, fsType: ext4}}
  - {name: vsphere, vsphereVolume: {volumePath: disk.vmdk, fsType: ext4, storagePolicyID: a, storagePolicyName: gold}}
  - {name: portworx, portworxVolume: {volumeID: vol-1, fsType: ext4, readOnly: true}}
  containers: [{name: app, image: shop/web}]
---
seed: block-volumes
podSpec:
  volumes:
  - name: iscsi
    iscsi: {targetPortal: "192.0.2.1:3260", portals: ["192.0.2.2:3260"], iqn: "iqn.2001-04.com.example:disk", lun: 1, fsType: ext4, readOnly: true,
      initiatorName: "iqn.2001-04.com.example:web", iscsiInterface: default, chapAuthDiscovery: true, chapAuthSession: true, secretRef: {name: chap}}
  - {name: fc, fc: {targetWWNs: [500a0982991b8dc5], lun: 2, fsType: ext4, readOnly: true}}
  - {name: wwid, fc: {wwids: [3600508b400105e21]}}
  - {name: rbd, rbd: {monitors: ["192.0.2.1:6789"], image: disk, pool: rbd, user: admin, keyring: /etc/keyring, fsType: ext4, readOnly: true, secretRef: {name: ceph}}}
  - name: scaleio
    scaleIO: {gateway: "https://gateway.invalid", system: a, volumeName: disk, protectionDomain: a, storagePool: a, storageMode: ThinProvisioned,
      sslEnabled: true, fsType: xfs, readOnly: true, secretRef: {name: scaleio}}
  containers: [{name: app, image: shop/web}]
---
seed: shared-volumes
podSpec:
  volumes:
  - {name: ceph, cephfs: {monitors: ["192.0.2.1:6789"], path: /share, user: admin, secretFile: /etc/key, readOnly: true, secretRef: {name: ceph}}}
  - {name: flex, flexVolume: {driver: example.com/flex, fsType: ext4, options: {size: big}, readOnly: true, secretRef: {name: flex}}}
  - {name: flocker, flocker: {datasetName: data}}
  - {name: flocker-id, flocker: {datasetUUID: 1b7e}}
  - {name: gluster, glusterfs: {endpoints: gluster, path: share, readOnly: true}}
  - {name: quobyte, quobyte: {registry: "registry.invalid:7861", volume: share, user: web, group: web, tenant: shop, readOnly: true}}
  - {name: storageos, storageos: {volumeName: disk, volumeNamespace: shop, fsType: ext4, readOnly: true, secretRef: {name: storageos}}}
  containers: [{name: app, image: shop/web}]
---
seed: gated
podSpec:
  hostnameOverride: web.example.com
  os: {name: linux}
  volumes:
  - {name: scratch, emptyDir: {}}
  - name: trust
    projected:
      sources:
      - clusterTrustBundle: {signerName: example.com/ca, labelSelector: {matchLabels: {live: "true"}}, optional: true, path: ca.pem}
      - clusterTrustBundle: {name: bundle, path: other.pem}
      - podCertificate: {signerName: example.com/ca, keyType: ED25519, maxExpirationSeconds: 3600, credentialBundlePath: bundle.pem}
      - podCertificate: {signerName: example.com/ca, keyType: ED25519, keyPath: key.pem, certificateChainPath: chain.pem}
  containers: [{name: app, image: shop/web, lifecycle: {stopSignal: SIGUSR1}}]
---
# A server with its default gates refuses these, so they are only grafted into other seeds.
seed: refused
donor: true
kinds: [Pod]
podSpec:
  volumes: [{name: model, image: {reference: "shop/model:1", pullPolicy: Always}}]
  containers:
  - &everything
    name: debug
    image: shop/debug
    imagePullPolicy: Always
    command: [sh]
    args: [-i]
    workingDir: /
    stdin: true
    stdinOnce: true
    tty: true
    terminationMessagePath: /tmp/last
    terminationMessagePolicy: File
    env: [{name: A, valueFrom: {fileKeyRef: {volumeName: scratch, path: env, key: A, optional: true}}}]
    envFrom: [{secretRef: {name: tokens}}]
    ports: [{containerPort: 80}]
    lifecycle: {preStop: {exec: {command: [stop]}}}
    livenessProbe: {exec: {command: [check]}}
    readinessProbe: {exec: {command: [check]}}
    startupProbe: {exec: {command: [check]}}
    resources: {limits: {cpu: "1"}}
    resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
    securityContext: {runAsUser: 0}
    volumeDevices: [{name: disk, devicePath: /dev/disk}]
    volumeMounts: [{name: model, mountPath: /model}]
  ephemeralContainers: [{<<: *everything, name: second, targetContainerName: app}]
