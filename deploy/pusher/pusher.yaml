apiVersion: apps/v1
kind: Deployment
metadata:
  name: driftgate-pusher
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: driftgate-pusher}
  template:
    metadata:
      labels: {app.kubernetes.io/name: driftgate-pusher}
    spec:
      serviceAccountName: driftgate-pusher
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pusher
          image: driftgate
          args: [snapshot, --push=$(DRIFTGATE_URL), --cluster=$(CLUSTER), --every=60s]
          env:
            - name: DRIFTGATE_URL
              valueFrom:
                secretKeyRef: {name: driftgate-pusher, key: url}
            - name: CLUSTER
              valueFrom:
                secretKeyRef: {name: driftgate-pusher, key: cluster}
            - name: DRIFTGATE_TOKEN
              valueFrom:
                secretKeyRef: {name: driftgate-pusher, key: token}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
