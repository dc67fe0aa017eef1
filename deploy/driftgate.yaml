apiVersion: v1
kind: Namespace
metadata:
  name: driftgate
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: driftgate
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: driftgate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: driftgate}
    spec:
      automountServiceAccountToken: false
      # They would set DRIFTGATE_* variables of their own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: driftgate}
      containers:
        - name: driftgate
          image: driftgate
          args: [serve, --tokens-file=/etc/driftgate/tokens.yaml, --log-format=json]
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: driftgate, key: database-url}
            - name: DRIFTGATE_HASH_KEY
              valueFrom:
                secretKeyRef: {name: driftgate, key: hash-key}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # Not /readyz: an outage of Postgres would take the stateless routes down with it.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Time for the Service to stop sending new connections.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/driftgate, readOnly: true}
      volumes:
        - name: tokens
          secret:
            secretName: driftgate
            items: [{key: tokens.yaml, path: tokens.yaml}]
---
apiVersion: v1
kind: Service
metadata:
  name: driftgate
spec:
  selector: {app.kubernetes.io/name: driftgate}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: driftgate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: driftgate}
