# kubectl apply turns a TCP port into UDP when UDP is added on its number
mode: client-side
serverDefaults: true
recorded: &tcp
  apiVersion: v1
  kind: Service
  metadata: {name: dns, namespace: shop}
  spec:
    selector: {app: dns}
    ports:
      - {name: tcp, port: 53}
remote: *tcp
local:
  apiVersion: v1
  kind: Service
  metadata: {name: dns, namespace: shop}
  spec:
    selector: {app: dns}
    ports:
      - {name: tcp, port: 53}
      - {name: udp, port: 53, protocol: UDP}
