apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  database-host: postgres.shop
