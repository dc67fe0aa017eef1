apiVersion: v1
kind: Namespace
metadata:
  name: driftgate-pusher
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: driftgate-pusher
  namespace: driftgate-pusher
---
# RBAC cannot say "all but Secrets", so the groups are listed.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: driftgate-pusher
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
  # Add the groups of the custom resources that you deploy, and of your policies' params.
  - apiGroups:
      - autoscaling.k8s.io
      - cert-manager.io
      - gateway.networking.k8s.io
      - keda.sh
    resources: ["*"]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: driftgate-pusher
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: driftgate-pusher}
subjects:
  - {kind: ServiceAccount, name: driftgate-pusher, namespace: driftgate-pusher}
