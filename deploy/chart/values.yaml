image:
  # Required. Where the image was pushed, such as ghcr.io/your-org/driftgate.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  # Names of Secrets.
  pullSecrets: []

service:
  enabled: false
  replicas: 3
  # Required. An existing Secret with the keys database-url and hash-key.
  secret: ""
  # The entries of the tokens file, which hold digests and claims but no token.
  tokens: []
  # The files that those entries name as jwksFile: each name with its JSON.
  jwks: {}
  # In place of those two: an existing Secret with the key tokens.yaml, and a key for each JWKS file.
  tokensSecret: ""
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}
  # These are added to the container and the Pod, as for a flag or a database's certificate authority.
  args: []
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

pusher:
  enabled: false
  # Required. The name that the snapshots are stored under.
  cluster: ""
  # The service's URL. Required unless this release has the service too.
  url: ""
  every: 60s
  # Of the ServiceAccount token that it signs in with.
  audience: driftgate
  # In place of that token: an existing Secret with the key token.
  tokenSecret: ""
  # More API groups to read: those of your custom resources, and of your policies' params.
  apiGroups: []
  # Read Secrets too, without their values. The role can then read every Secret.
  secrets: false
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  # As for the service.
  args: []
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
