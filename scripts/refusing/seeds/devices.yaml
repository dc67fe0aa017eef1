{seed: plain, apiVersion: resource.k8s.io/v1, kind: DeviceClass, spec: {extendedResourceName: example.com/gpu, selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}],
  config: [{opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]}}
---
seed: exact
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
spec:
  devices:
    requests:
    - name: gpu
      exactly:
        deviceClassName: gpu.example.com
        allocationMode: ExactCount
        count: 2
        adminAccess: true
        selectors: [{cel: {expression: 'device.attributes["gpu.example.com"].model == "a"'}}]
        capacity: {requests: {memory: 1Gi}}
        tolerations: [{key: flaky, operator: Equal, value: a, effect: NoExecute, tolerationSeconds: 60}]
    - {name: nic, exactly: {deviceClassName: nic, allocationMode: All}}
    constraints: [{requests: [gpu, nic], matchAttribute: example.com/numa}]
    config: [{requests: [gpu], opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]
---
seed: alternatives
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
spec:
  metadata: {labels: {app: web}, annotations: {note: a}}
  spec:
    devices:
      requests:
      - name: gpu
        firstAvailable:
        - name: large
          deviceClassName: large
          allocationMode: ExactCount
          count: 1
          selectors: [{cel: {expression: "true"}}]
          capacity: {requests: {memory: 1Gi}}
          tolerations: [{key: flaky, operator: Exists}]
        - {name: small, deviceClassName: small, allocationMode: All}
      constraints: [{requests: [gpu/large], matchAttribute: example.com/numa}]
---
{seed: distinct, donor: true, apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: {devices: {constraints: [{distinctAttribute: example.com/numa}]}}}
---
seed: node
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: rack/node-1, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes: {model: {string: a}, cores: {int: 8}, example.com/fast: {bool: true}, firmware: {version: 1.2.3}}
    capacity: {memory: {value: 8Gi}}
  - {name: gpu-1}
---
{seed: selected, apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {driver: gpu.example.com, pool: {name: a, generation: 0, resourceSliceCount: 2},
  nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}}
---
seed: gated
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
spec:
  driver: gpu.example.com
  allNodes: true
  perDeviceNodeSelection: true
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  sharedCounters: [{name: shared, counters: {memory: {value: 8Gi}}}]
  devices:
  - name: gpu-0
    allNodes: true
    nodeName: node-1
    nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}
    allowMultipleAllocations: true
    bindsToNode: true
    bindingConditions: [Attached]
    bindingFailureConditions: [Failed]
    consumesCounters: [{counterSet: shared, counters: {memory: {value: 1Gi}}}]
    taints: [{key: flaky, value: a, effect: NoSchedule, timeAdded: "2025-01-02T03:04:05Z"}]
    capacity: {memory: {value: 8Gi, requestPolicy: {default: 1Gi, validValues: [1Gi], validRange: {min: 1Gi, max: 4Gi, step: 1Gi}}}}
