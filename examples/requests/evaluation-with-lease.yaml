# A change, with five minutes to act on it
watchFields: [status.readyReplicas]
leaseSeconds: 300
resources:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  status: {readyReplicas: 3}
