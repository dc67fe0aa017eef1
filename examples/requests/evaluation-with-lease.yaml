# A change, with a lease to act on it
# This lease is short, so that you can try again; a bot's must outlast its deploy.
# For another one, let it end and change `readyReplicas`.
watchFields: [status.readyReplicas]
leaseSeconds: 10
resources:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: "shop/web:1.4.0"}]}
  status: {readyReplicas: 3}
