# One setting changes
running:
  manifests:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {TIMEOUT: 30s}
desired:
  manifests:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data: {TIMEOUT: 45s}
