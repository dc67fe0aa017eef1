# More replicas and a default spelled out: no rollout
running:
  manifests:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - {name: web, image: "shop/web:1.4.0"}
desired:
  manifests:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 5
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          dnsPolicy: ClusterFirst
          containers:
            - {name: web, image: "shop/web:1.4.0"}
