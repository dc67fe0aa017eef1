# Would Kubernetes 1.31 accept this?
# It would. Misspell a field, or quote the port, to see a refusal.
kubernetesVersion: "1.31"
desired:
  manifests:
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      selector: {app: web}
      ports:
        - port: 80
