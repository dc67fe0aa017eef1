apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  db-host: postgres.shop
