apiVersion: pipecd.dev/v1beta1
kind: KubernetesApp
spec:
  name: web
  input:
    namespace: shop
  commitMatcher:
    quickSync: "^hotfix"
  pipeline:
    stages:
      - name: K8S_CANARY_ROLLOUT
      - name: K8S_PRIMARY_ROLLOUT
      - name: K8S_CANARY_CLEAN
