apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: shop/web:1.4.0
          env:
            - name: DB_HOST
              valueFrom:
                configMapKeyRef: {name: settings, key: db-host}
