apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: web
spec:
  interval: 10m
  url: oci://registry.example/charts/web
  ref: {tag: 1.4.0}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: web}
