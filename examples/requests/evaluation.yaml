# Post it twice: first, then unchanged
watchFields: [status.readyReplicas]
labels: {commit: 9f3c2ab}
resources:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  status: {readyReplicas: 2}
