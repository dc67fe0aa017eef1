{{- define "driftgate.name" -}}
{{ contains "driftgate" .Release.Name | ternary .Release.Name (print .Release.Name "-driftgate") | trunc 56 | trimSuffix "-" }}
{{- end }}

{{- /* The others take the root, and the part's name or its values. */}}
{{- define "driftgate.labels" -}}
{app.kubernetes.io/name: {{ index . 1 }}, app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}}
{{- end }}

{{- define "driftgate.pod" -}}
{{- $part := index . 1 -}}
{{- /* Service links would set DRIFTGATE_* variables of their own. */ -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with $part.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with $part.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "driftgate.container" -}}
{{- $image := (first .).Values.image -}}
{{- $repository := required "Set image.repository to where you pushed the image." $image.repository -}}
image: {{ print $repository ":" ($image.tag | default (first .).Chart.AppVersion) | quote }}
resources: {{ toJson (index . 1).resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
