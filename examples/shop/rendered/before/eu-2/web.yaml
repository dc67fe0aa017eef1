apiVersion: v1
data:
  web.toml: |
    [server]
    listen = "0.0.0.0:8080"
    workers = 4

    [checkout]
    currency = "EUR"
    timeout_seconds = 30
    retries = 2
kind: ConfigMap
metadata:
  name: web-settings-ttmh97khfh
  namespace: shop
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app: web
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
  namespace: shop
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 50Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - image: registry.example.com/web:1.8.3
        name: web
        ports:
        - containerPort: 8080
        resources:
          limits:
            memory: 256Mi
        volumeMounts:
        - mountPath: /etc/web
          name: settings
      volumes:
      - configMap:
          name: web-settings-ttmh97khfh
        name: settings
