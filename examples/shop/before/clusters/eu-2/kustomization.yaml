namespace: shop
resources:
  - ../../release
  - ../../../uploads
