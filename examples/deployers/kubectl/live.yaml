# Applied with --server-side, and then edited by hand.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: default
  managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1: {}
    - manager: kubectl-edit
      operation: Update
      apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1: {"f:data": {"f:currency": {}}}
data:
  currency: USD
