# Argo CD has not yet synced the commit that changed the currency.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: default
  annotations:
    argocd.argoproj.io/tracking-id: shop:/ConfigMap:default/settings
  managedFields:
    - manager: argocd-controller
      operation: Apply
      apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        "f:data": {"f:currency": {}}
        "f:metadata": {"f:annotations": {"f:argocd.argoproj.io/tracking-id": {}}}
data:
  currency: USD
