# What the cluster has before the shop is deployed.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {registry: own}
---
apiVersion: v1
kind: Namespace
metadata: {name: policies}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: registry, namespace: policies}
data: {prefix: registry.example.com/}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: own-registry}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
  validations:
    - expression: object.spec.template.spec.containers.all(c, c.image.startsWith(params.data.prefix))
      messageExpression: "'images must come from ' + params.data.prefix"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: own-registry}
spec:
  policyName: own-registry
  validationActions: [Deny]
  paramRef: {name: registry, namespace: policies, parameterNotFoundAction: Allow}
  matchResources:
    namespaceSelector:
      matchLabels: {registry: own}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example.com}
spec:
  group: shop.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: self.min <= self.max, message: min must not exceed max}
              properties:
                min: {type: integer}
                max: {type: integer}
                template: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
# The group that a user would add to the pusher's role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: read-widgets}
rules:
  - {apiGroups: [shop.example.com], resources: ["*"], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: read-widgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: read-widgets}
subjects:
  - {kind: ServiceAccount, name: driftgate-pusher, namespace: driftgate-pusher}
