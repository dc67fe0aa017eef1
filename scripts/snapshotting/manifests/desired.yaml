# The image breaks the policy, the replicas fight the autoscaler, the Widget breaks its CRD's rule,
# and the ConfigMap legacy is gone.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: "elsewhere.example.com/web:2"}
---
apiVersion: shop.example.com/v1
kind: Widget
metadata: {name: basket, namespace: shop}
spec: {min: 9, max: 5}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {mode: quiet}
