# Server-side apply takes a key back from kubectl edit
mode: server-side
fieldManager: pipeline
local:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web, namespace: shop}
  data: {LOG_LEVEL: info, TIMEOUT: 45s}
remote:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: web
    namespace: shop
    managedFields:
      - manager: pipeline
        operation: Apply
        apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1: {"f:data": {"f:TIMEOUT": {}}}
      - manager: kubectl-edit
        operation: Update
        apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1: {"f:data": {"f:LOG_LEVEL": {}}}
  data: {LOG_LEVEL: debug, TIMEOUT: 30s}
