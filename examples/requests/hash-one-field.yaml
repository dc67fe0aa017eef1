# Hash one field of one object
watchFields: [status.readyReplicas]
resources:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  status: {readyReplicas: 2}
