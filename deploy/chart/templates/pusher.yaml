{{- if .Values.pusher.enabled }}
{{- $pusher := .Values.pusher }}
{{- $name := print (include "driftgate.name" .) "-pusher" }}
{{- $labels := include "driftgate.labels" (list . "driftgate-pusher") }}
{{- $own := printf "http://%s.%s.svc" (include "driftgate.name" .) .Release.Namespace }}
{{- $url := $pusher.url | default (ternary $own "" .Values.service.enabled) | required "Set pusher.url to the service's URL." }}
{{- $cluster := required "Set pusher.cluster to this cluster's name." $pusher.cluster }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
spec:
  replicas: 1
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      {{- with $pusher.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "driftgate.pod" (list . $pusher) | nindent 6 }}
      containers:
        - name: pusher
          {{- include "driftgate.container" (list . $pusher) | nindent 10 }}
          args:
            - snapshot
            - {{ print "--push=" $url | quote }}
            - {{ print "--cluster=" $cluster | quote }}
            - {{ print "--every=" $pusher.every | quote }}
            {{- if $pusher.secrets }}
            - --secrets
            {{- end }}
            {{- range $pusher.args }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- if $pusher.tokenSecret }}
            - name: DRIFTGATE_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote $pusher.tokenSecret }}, key: token}
            {{- else }}
            - {name: DRIFTGATE_TOKEN_FILE, value: /var/run/secrets/driftgate/token}
            {{- end }}
            {{- range $pusher.env }}
            - {{ toJson . }}
            {{- end }}
          volumeMounts:
            {{- if not $pusher.tokenSecret }}
            - {name: token, mountPath: /var/run/secrets/driftgate, readOnly: true}
            {{- end }}
            {{- range $pusher.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- if not $pusher.tokenSecret }}
        # With an audience of its own, so that the service cannot use it on the API server.
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: {{ quote $pusher.audience }}, expirationSeconds: 3600}
        {{- end }}
        {{- range $pusher.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
