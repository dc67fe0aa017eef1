# In the shop's namespace, but on neither side of the plan.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  # The controller scales up to the minimum without any metrics.
  minReplicas: 3
  maxReplicas: 5
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reports, namespace: shop}
spec:
  selector:
    matchLabels: {app: reports}
  template:
    metadata:
      labels: {app: reports}
    spec:
      containers:
        - name: reports
          image: registry.example.com/reports:1
          envFrom:
            - configMapRef: {name: legacy}
---
# For this, controllers make endpoints.
apiVersion: v1
kind: Service
metadata: {name: reports, namespace: shop}
spec:
  selector: {app: reports}
  ports: [{port: 80}]
