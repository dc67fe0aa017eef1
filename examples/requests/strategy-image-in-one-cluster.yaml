# A new image in one of two clusters
targetsFrom: "cluster-*"
running:
  files:
    cluster-eu/deployment.yaml: &old
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1.4.0"}
    cluster-us/deployment.yaml: *old
desired:
  files:
    cluster-eu/deployment.yaml:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1.5.0"}
    cluster-us/deployment.yaml: *old
