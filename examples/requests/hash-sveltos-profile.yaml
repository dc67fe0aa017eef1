# A Sveltos profile as it is, and the cluster that it is instantiated for
profile:
  apiVersion: config.projectsveltos.io/v1beta1
  kind: ClusterProfile
  metadata: {name: shop}
  spec:
    clusterSelector:
      matchLabels: {env: prod}
    templateResourceRefs:
      - identifier: Settings
        resource: {apiVersion: v1, kind: ConfigMap, name: "{{ .Cluster.metadata.name }}-settings"}
        watchFields: [data.currency]
profileCluster:
  apiVersion: lib.projectsveltos.io/v1beta1
  kind: SveltosCluster
  metadata: {name: eu-1, namespace: fleet}
resources:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: eu-1-settings, namespace: fleet}
  data: {currency: EUR}
