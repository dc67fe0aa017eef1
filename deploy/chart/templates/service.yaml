{{- if not (or .Values.service.enabled .Values.pusher.enabled) }}
{{- fail "Set service.enabled, pusher.enabled or both." }}
{{- end }}
{{- if .Values.service.enabled }}
{{- $service := .Values.service }}
{{- $name := include "driftgate.name" . }}
{{- $labels := include "driftgate.labels" (list . "driftgate") }}
{{- $secret := required "Set service.secret to a Secret with the keys database-url and hash-key." $service.secret }}
{{- if and $service.tokensSecret (or $service.tokens $service.jwks) }}
{{- fail "service.tokensSecret takes the place of service.tokens and service.jwks. Set one or the other." }}
{{- end }}
{{- if not $service.tokensSecret }}
{{- if not $service.tokens }}
{{- fail "Set service.tokens or service.tokensSecret, or nobody can sign in." }}
{{- end }}
{{- range $service.tokens }}
{{- if and .jwksFile (not (isAbs .jwksFile)) (not (hasKey $service.jwks .jwksFile)) }}
{{- fail (printf "The token %s names the jwksFile %s, which service.jwks lacks." .name .jwksFile) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
data:
  tokens.yaml: |
    {{- toYaml $service.tokens | nindent 4 }}
  {{- range $file, $keys := $service.jwks }}
  {{ quote $file }}: {{ kindIs "string" $keys | ternary $keys (toJson $keys) | quote }}
  {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
spec:
  replicas: {{ $service.replicas }}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      {{- with $service.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      {{- include "driftgate.pod" (list . $service) | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $labels }}
      containers:
        - name: driftgate
          {{- include "driftgate.container" (list . $service) | nindent 10 }}
          args: {{ concat (list "serve" "--tokens-file=/etc/driftgate/tokens.yaml" "--log-format=json") $service.args | toJson }}
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: database-url}
            - name: DRIFTGATE_HASH_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: hash-key}
            {{- range $service.env }}
            - {{ toJson . }}
            {{- end }}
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
          {{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
          lifecycle:
            # Time for the Service to stop sending new connections. Older versions refuse `sleep`.
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          volumeMounts:
            - {name: tokens, mountPath: /etc/driftgate, readOnly: true}
            {{- range $service.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: tokens
          {{- if $service.tokensSecret }}
          secret: {secretName: {{ quote $service.tokensSecret }}}
          {{- else }}
          configMap: {name: {{ $name }}}
          {{- end }}
        {{- range $service.volumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ $labels }}
{{- end }}
