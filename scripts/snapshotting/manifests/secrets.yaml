# Each place where a Secret's value can be. The variables are filled with random values.
apiVersion: v1
kind: Namespace
metadata: {name: vault}
---
apiVersion: v1
kind: Secret
metadata: {name: edited, namespace: vault}
data: {password: "$password_base64", user: "$user_base64"}
---
apiVersion: v1
kind: Secret
metadata:
  name: untouched
  namespace: vault
  annotations: {example.com/previous: "$annotation"}
stringData: {key: "$untouched"}
---
apiVersion: shop.example.com/v1
kind: Widget
metadata: {name: wrapper, namespace: vault}
spec:
  min: 1
  max: 1
  template:
    apiVersion: v1
    kind: Secret
    metadata: {name: inner}
    data: {key: "$in_resource_base64"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: bundle, namespace: vault}
data:
  secret.yaml: |
    apiVersion: v1
    kind: Secret
    metadata: {name: inner}
    stringData: {key: "$in_text"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: public, namespace: vault}
data: {text: "$public_text"}
binaryData: {bytes: "$public_bytes_base64"}
