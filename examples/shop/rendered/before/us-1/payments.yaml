---
# Source: payments/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata:
  name: payments
  namespace: shop
data:
  PROVIDER_KEY: bm90LWEtcmVhbC1rZXk=

---
# Source: payments/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: payments
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: payments
  template:
    metadata:
      labels:
        app: payments
    spec:
      containers:
        - name: server
          image: registry.example.com/payments:3.2.0
          envFrom:
            - secretRef:
                name: payments
