apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
data:
  PROVIDER_KEY: {{ .Values.providerKey | b64enc }}
