# Post it twice: first, then unchanged
watchFields: [status.readyReplicas]
labels: {commit: 9f3c2ab}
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
