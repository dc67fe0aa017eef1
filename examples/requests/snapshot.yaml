# A cluster with one ConfigMap and one Secret
# `driftgate snapshot` makes these from a real cluster. The Secret's value is dropped on receipt.
kubernetesVersion: "1.33"
covers:
  kinds: [ConfigMap, Deployment.apps, Secret]
  namespaces: [shop]
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: shop}
    data: {LOG_LEVEL: debug}
  - apiVersion: v1
    kind: Secret
    metadata: {name: database, namespace: shop}
    data: {password: ZXhhbXBsZQ==}
