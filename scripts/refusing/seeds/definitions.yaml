seed: versions
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  preserveUnknownFields: false
  names: {kind: Widget, listKind: WidgetList, plural: widgets, singular: widget, shortNames: [wd], categories: [all]}
  conversion: {strategy: None}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Size, type: integer, format: int32, description: The size., priority: 1, jsonPath: .spec.size}]
    selectableFields: [{jsonPath: .spec.colour}]
    subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .status.selector}}
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}, colour: {type: string}}}}}}
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    deprecationWarning: Use v1.
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
seed: converted
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1, v1beta1]
      clientConfig:
        service: {name: none, namespace: none, path: /convert, port: 443}
        caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJMakNCNGFBREFnRUNBaFFKK2Z0MnBkTE5Pd0N5VzB0MlBpM3N2R2JXc3pBRkJnTXJaWEF3RERFS01BZ0cKQTFVRUF3d0JZVEFnRncweU5qRXlNall5TVRJd05ETmFHQTh5TVRJMk1USXdNakl4TWpBME0xb3dEREVLTUFnRwpBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBRkNoQlRoczFsT2NWVlZnTjlDbUJ6VXJNMmNweElobWxRMlY0RDNTCkpyNm5vMU13VVRBZEJnTlZIUTRFRmdRVTdJVktLYUVkSmhJdGV4RU9sRlV0ekNieFhTQXdId1lEVlIwakJCZ3cKRm9BVTdJVktLYUVkSmhJdGV4RU9sRlV0ekNieFhTQXdEd1lEVlIwVEFRSC9CQVV3QXdFQi96QUZCZ01yWlhBRApRUUNaUEtPVGNxL1VUSkJDYUtuM3Q5UVIxZ0FGZCtQVkV3WkJjbGlMRWl0TTR3cFlPcWhicFhtSWhucEtYYjdXCmRiZ2xvOHNWK0hwV0g4NkI2ZE5CNEpVTQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
seed: protected
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.k8s.io, annotations: {api-approved.kubernetes.io: "https://review.invalid/1"}}
spec:
  group: shop.k8s.io
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://hook.invalid/convert"}}}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
# Each of these becomes the properties of a definition's schema.
schemaProperties:
  scalars:
    apiVersion: {type: string}
    kind: {type: string}
    metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
    size: {type: integer, format: int32, minimum: 1, maximum: 9, exclusiveMinimum: true, exclusiveMaximum: true, multipleOf: 2, default: 4}
    colour: {type: string, enum: [red, blue], default: red, nullable: true, title: Colour, description: A colour., example: red}
    host: {type: string, pattern: "^[a-z]+$", minLength: 1, maxLength: 20, default: web, externalDocs: {description: More., url: "https://docs.invalid"}}
  lists:
    tags: {type: array, minItems: 1, maxItems: 5, uniqueItems: false, x-kubernetes-list-type: set, items: {type: string}, default: [a]}
    routes:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [host, port]
      items: {type: object, required: [host], properties: {host: {type: string}, port: {type: integer, default: 80}}}
    pairs: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}
  maps:
    labels: {type: object, minProperties: 1, maxProperties: 5, x-kubernetes-map-type: granular, additionalProperties: {type: string}}
    template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
    policy: {type: object, default: {mode: safe}, required: [mode], properties: {mode: {type: string}}}
  choices:
    port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
    source:
      type: object
      properties: {file: {type: string}, url: {type: string}}
      oneOf: [{required: [file]}, {required: [url]}]
      allOf: [{properties: {file: {minLength: 1}}}]
      not: {required: [file, url]}
  rules:
    range:
      type: object
      properties: {low: {type: integer}, high: {type: integer}}
      x-kubernetes-validations:
      - {rule: self.low <= self.high, message: Out of order., messageExpression: "'Out of order.'", reason: FieldValueInvalid, fieldPath: .low}
    zone:
      type: string
      maxLength: 20
      x-kubernetes-validations: [{rule: self == oldSelf}]
---
since: 30
schemaProperties:
  optional:
    zone: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "!oldSelf.hasValue() || self != ''", optionalOldSelf: true}]}
---
seed: refused
donor: true
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  versions:
  - schema:
      openAPIV3Schema: {$ref: "#/definitions/a", $schema: "https://schema.invalid", id: a, additionalItems: {type: string}, definitions: {a: {type: string}},
        dependencies: {a: [b]}, patternProperties: {^a: {type: string}}, uniqueItems: true}
