resources:
  - claim.yaml
