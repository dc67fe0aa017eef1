namespace: shop
resources:
  - ../../release
