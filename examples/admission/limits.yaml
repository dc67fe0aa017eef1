apiVersion: v1
kind: LimitRange
metadata:
  name: small
  namespace: shop
spec:
  limits:
    - type: Container
      max: {memory: 1Gi}
