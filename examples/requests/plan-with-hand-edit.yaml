# An update that overwrites a hand edit, and a claim that is deleted
namespace: shop
running:
  manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: web}
      data: {LOG_LEVEL: info, TIMEOUT: 30s}
    - &claim
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: uploads}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
desired:
  manifests:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {LOG_LEVEL: info, TIMEOUT: 45s}
live:
  manifests:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: web, namespace: shop}
      data: {LOG_LEVEL: debug, TIMEOUT: 30s}
    - *claim
