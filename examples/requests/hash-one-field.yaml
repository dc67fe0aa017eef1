# Hash one field of one object
watchFields: [status.readyReplicas]
resources:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: "shop/web:1.4.0"}]}
  status: {readyReplicas: 2}
