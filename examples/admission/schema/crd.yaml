apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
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
              required: [minWorkers, maxWorkers]
              properties:
                minWorkers: {type: integer, minimum: 0}
                maxWorkers: {type: integer, maximum: 50}
                retention: {type: string, format: duration, default: 24h}
