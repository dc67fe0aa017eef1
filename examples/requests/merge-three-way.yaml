# A hand edit is overwritten, and a key added by hand stays
recorded:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web, namespace: shop}
  data: {LOG_LEVEL: info, TIMEOUT: 30s, LEGACY_CART: "on"}
local:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web, namespace: shop}
  data: {LOG_LEVEL: info, TIMEOUT: 45s}
remote:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: web, namespace: shop, resourceVersion: "4711"}
  data: {LOG_LEVEL: debug, TIMEOUT: 30s, LEGACY_CART: "on", TRACING: "on"}
