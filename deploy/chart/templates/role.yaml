{{- if .Values.pusher.enabled }}
{{- $name := print (include "driftgate.name" .) "-pusher" }}
{{- $labels := include "driftgate.labels" (list . "driftgate-pusher") }}
{{- /* Releases in two namespaces may have the same name. */}}
{{- $role := print $name ":" .Release.Namespace | quote }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ $labels }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels: {{ $labels }}
{{- /* The rules of deploy/pusher/role.yaml. scripts/check-deploy compares them. */}}
rules:
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [get, list]
  - apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - autoscaling
      - batch
      - certificates.k8s.io
      - discovery.k8s.io
      - flowcontrol.apiserver.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
    resources: ["*"]
    verbs: [get, list]
  - apiGroups:
      - autoscaling.k8s.io
      - cert-manager.io
      - gateway.networking.k8s.io
      - keda.sh
    resources: ["*"]
    verbs: [get, list]
  {{- with .Values.pusher.apiGroups }}
  - {apiGroups: {{ toJson . }}, resources: ["*"], verbs: [get, list]}
  {{- end }}
  {{- if .Values.pusher.secrets }}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  labels: {{ $labels }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
