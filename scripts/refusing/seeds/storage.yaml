seed: cloned
apiVersion: v1
kind: PersistentVolumeClaim
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  resources: {requests: {storage: 2Gi}, limits: {storage: 4Gi}}
  storageClassName: fast
  volumeAttributesClassName: gold
  volumeMode: Filesystem
  selector: {matchLabels: {disk: ssd}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
  dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
---
{seed: copied, apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 2Gi}}, dataSource: {kind: PersistentVolumeClaim, name: old}}}
---
{seed: foreign, apiVersion: v1, kind: PersistentVolumeClaim, metadata: {annotations: {volume.beta.kubernetes.io/storage-class: fast}},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, dataSourceRef: {kind: PersistentVolumeClaim, name: old, namespace: other}}}
---
seed: bound
apiVersion: v1
kind: PersistentVolumeClaim
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, storageClassName: standing, volumeName: disk, volumeAttributesClassName: gold}
storedStatus: {phase: Bound, capacity: {storage: 2Gi}}
---
seed: csi
apiVersion: v1
kind: PersistentVolume
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  persistentVolumeReclaimPolicy: Delete
  storageClassName: fast
  volumeAttributesClassName: gold
  volumeMode: Block
  mountOptions: [noatime]
  claimRef: {kind: PersistentVolumeClaim, namespace: shop, name: data}
  csi:
    driver: csi.example.com
    volumeHandle: vol-1
    fsType: ext4
    readOnly: true
    volumeAttributes: {tier: a}
    controllerExpandSecretRef: &secret {name: csi, namespace: shop}
    controllerPublishSecretRef: *secret
    nodeExpandSecretRef: *secret
    nodePublishSecretRef: *secret
    nodeStageSecretRef: *secret
---
# Each of these becomes a PersistentVolume.
volumeSpecs:
  local:
    local: {path: /mnt/disk, fsType: ext4}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}]}}
  host: {hostPath: {path: /mnt/disk, type: DirectoryOrCreate}, persistentVolumeReclaimPolicy: Recycle}
  nfs: {nfs: {server: nfs.example.com, path: /share, readOnly: true}}
  aws: {awsElasticBlockStore: {volumeID: vol-1, partition: 1}}
  gce: {gcePersistentDisk: {pdName: disk, partition: 1}}
  azure-disk: {azureDisk: {diskName: disk, diskURI: "https://blob.invalid/disk.vhd"}}
  azure-file: {azureFile: {secretName: azure, secretNamespace: shop, shareName: share, readOnly: true}}
  ceph: {cephfs: {monitors: ["192.0.2.1:6789"], path: /share, user: admin, secretFile: /etc/key, readOnly: true, secretRef: &secret {name: disk, namespace: shop}}}
  cinder: {cinder: {volumeID: vol-1, fsType: ext4, readOnly: true, secretRef: *secret}}
  fc: {fc: {targetWWNs: [500a0982991b8dc5], lun: 2}}
  flex: {flexVolume: {driver: example.com/flex, fsType: ext4, options: {size: big}, readOnly: true, secretRef: *secret}}
  flocker: {flocker: {datasetName: data}}
  gluster: {glusterfs: {endpoints: gluster, endpointsNamespace: shop, path: share, readOnly: true}}
  iscsi:
    iscsi: {targetPortal: "192.0.2.1:3260", portals: ["192.0.2.2:3260"], iqn: "iqn.2001-04.com.example:disk", lun: 1, fsType: ext4, readOnly: true,
      initiatorName: "iqn.2001-04.com.example:web", iscsiInterface: default, chapAuthDiscovery: true, chapAuthSession: true, secretRef: *secret}
  photon: {photonPersistentDisk: {pdID: disk}}
  portworx: {portworxVolume: {volumeID: vol-1}}
  quobyte: {quobyte: {registry: "registry.invalid:7861", volume: share}}
  rbd: {rbd: {monitors: ["192.0.2.1:6789"], image: disk, pool: rbd, user: admin, keyring: /etc/keyring, fsType: ext4, readOnly: true, secretRef: *secret}}
  scaleio:
    scaleIO: {gateway: "https://gateway.invalid", system: a, volumeName: disk, protectionDomain: a, storagePool: a, storageMode: ThinProvisioned,
      sslEnabled: true, fsType: xfs, readOnly: true, secretRef: *secret}
  storageos: {storageos: {volumeName: disk, volumeNamespace: shop, fsType: ext4, readOnly: true, secretRef: *secret}}
  vsphere: {vsphereVolume: {volumePath: disk.vmdk}}
---
{seed: plain, apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: csi.example.com, parameters: {type: ssd}, reclaimPolicy: Retain, allowVolumeExpansion: true, mountOptions: [noatime],
  volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}, {key: rack, values: [a]}]}, {matchLabelExpressions: [{key: zone, values: [c]}]}]}
---
{seed: plain, apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: csi.example.com}, spec: {attachRequired: true, fsGroupPolicy: File, podInfoOnMount: true, requiresRepublish: true, seLinuxMount: true,
  storageCapacity: true, nodeAllocatableUpdatePeriodSeconds: 60, tokenRequests: [{audience: vault, expirationSeconds: 3600}, {audience: ""}], volumeLifecycleModes: [Persistent, Ephemeral]}}
---
{seed: plain, apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {drivers: [{name: csi.example.com, nodeID: node-1, topologyKeys: [example.com/zone, rack], allocatable: {count: 16}}, {name: other, nodeID: a}]}}
---
{seed: plain, apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, storageClassName: fast, capacity: 9Gi, maximumVolumeSize: 1Gi, nodeTopology: {matchLabels: {zone: a}}}
---
{seed: named, apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: csi.example.com, nodeName: node-1, source: {persistentVolumeName: disk}}}
---
{seed: inline, apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: csi.example.com, nodeName: node-1,
  source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: csi.example.com, volumeHandle: vol-1}}}}}
---
{seed: plain, apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: csi.example.com, parameters: {iops: "500"}}
