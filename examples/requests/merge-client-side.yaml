# kubectl apply loses the TCP port when UDP is added on the same number
mode: client-side
serverDefaults: true
recorded: &tcp
  apiVersion: v1
  kind: Service
  metadata: {name: dns, namespace: shop}
  spec:
    selector: {app: dns}
    ports:
      - {name: tcp, port: 53, protocol: TCP}
remote: *tcp
local:
  apiVersion: v1
  kind: Service
  metadata: {name: dns, namespace: shop}
  spec:
    selector: {app: dns}
    ports:
      - {name: tcp, port: 53, protocol: TCP}
      - {name: udp, port: 53, protocol: UDP}
