# Every service and host named here is one that does not exist, so the server calls nothing.
seed: service
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
webhooks:
- name: check.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Exact
  timeoutSeconds: 5
  clientConfig: {caBundle: YQ==, service: {name: none, namespace: none, path: /check/pods, port: 8443}}
  namespaceSelector: {matchLabels: {team: shop}}
  objectSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}
  matchConditions: [{name: named, expression: "object.metadata.name != 'a'"}, {name: example.com/user, expression: "true"}]
  rules: [{apiGroups: [none.example.com, other.example.com], apiVersions: [v1, v2], operations: [CREATE, UPDATE], resources: [widgets, widgets/scale], scope: Namespaced}]
- {name: other.example.com, admissionReviewVersions: [v1], sideEffects: NoneOnDryRun, clientConfig: {url: "https://hook.invalid/check"}}
---
seed: url
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
webhooks:
- name: change.example.com
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: Fail
  matchPolicy: Equivalent
  reinvocationPolicy: IfNeeded
  timeoutSeconds: 30
  clientConfig: {url: "https://hook.invalid:8443/change"}
  namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [shop]}]}
  objectSelector: {matchLabels: {inject: "true"}}
  matchConditions: [{name: creating, expression: "request.operation == 'CREATE'"}]
  rules: [{apiGroups: [none.example.com], apiVersions: ["*"], operations: ["*"], resources: ["*", "*/status"], scope: "*"}]
---
seed: plain
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {matchLabels: {team: shop}}
    objectSelector: {matchLabels: {app: web}}
    resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets], resourceNames: [a, b], scope: Namespaced}]
    excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [DELETE], resources: ["*/*"]}]
  matchConditions: [{name: named, expression: "object.metadata.name != 'a'"}]
  variables: [{name: size, expression: object.spec.size}, {name: spare, expression: "1"}]
  validations: [{expression: object.spec.size < 5, message: Too big., messageExpression: "'Too big: ' + object.metadata.name", reason: Invalid}]
  auditAnnotations: [{key: size, valueExpression: string(object.spec.size)}]
---
{seed: linked, apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, spec: {paramKind: {apiVersion: example.com/v1, kind: Limit},
  matchConstraints: {resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]},
  variables: [{name: size, expression: object.spec.size}], validations: [{expression: variables.size < params.most}]}}
---
{seed: named, apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: none, validationActions: [Deny, Audit],
  paramRef: {name: limits, namespace: shop, parameterNotFoundAction: Deny},
  matchResources: {matchPolicy: Exact, namespaceSelector: {matchLabels: {team: shop}}, resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}}}
---
{seed: selected, apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: none, validationActions: [Warn],
  paramRef: {selector: {matchLabels: {app: web}}, parameterNotFoundAction: Allow}}}
---
{seed: local, apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.metrics.example.com}, spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}}
---
{seed: trusted, apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.metrics.example.com}, spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10,
  caBundle: YQ==, insecureSkipTLSVerify: false, service: {name: none, namespace: none, port: 443}}}
---
seed: client
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
spec:
  signerName: example.com/web
  expirationSeconds: 3600
  usages: [client auth, digital signature]
  username: ann
  uid: a
  groups: [shop]
  extra: {scopes: [a]}
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTk1FRUNBUUF3RGpFTU1Bb0dBMVVFQXd3RGQyVmlNQ293QlFZREsyVndBeUVBSEQ0T0VhQ2lhUDFLby85SApwY2dseWtzVWpCYU1lZHJ6UXpyejErWnNUT0tnQURBRkJnTXJaWEFEUVFEb3BiUW5aVUZvc3ZaSXJtSlptNDFRClBFcUlwbzRDa1paK0k4Tk5YQlR1V00ydFVxQkl2ZEMza3E2dzlycDgySkRYcXhCVzF0Q0NwN1U0dHNUVFJoNEMKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
---
seed: plain
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration: {name: workload-low}
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects:
    - {kind: ServiceAccount, serviceAccount: {name: web, namespace: shop}}
    - {kind: Group, group: {name: oncall}}
    - {kind: User, user: {name: ann}}
    resourceRules:
    - {verbs: [get, list], apiGroups: ["", apps], resources: [pods, deployments], namespaces: [shop, other]}
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true}
    nonResourceRules: [{verbs: [get, list], nonResourceURLs: [/healthz, /metrics/*]}]
---
{seed: queued, apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {nominalConcurrencyShares: 10, lendablePercent: 20, borrowingLimitPercent: 50,
  limitResponse: {type: Queue, queuing: {queues: 64, handSize: 6, queueLengthLimit: 50}}}}}
---
{seed: rejecting, apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
---
{seed: exempt, donor: true, apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Exempt, exempt: {nominalConcurrencyShares: 5, lendablePercent: 10}}}
