# Watch how many replicas are ready
templateResourceRefs:
  - identifier: Web
    resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
    watchFields: [status.readyReplicas, status.updatedReplicas]
resources:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop, resourceVersion: "4711"}
  spec:
    replicas: 3
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: "shop/web:1.4.0"}]}
  status: {readyReplicas: 2, updatedReplicas: 3, observedGeneration: 12}
