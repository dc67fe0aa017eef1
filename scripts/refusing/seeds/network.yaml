{seed: plain, apiVersion: v1, kind: Service, spec: {type: ClusterIP, selector: {app: web}, internalTrafficPolicy: Local, trafficDistribution: PreferClose, publishNotReadyAddresses: true,
  sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}},
  ports: [{name: http, port: 80, targetPort: http, protocol: TCP, appProtocol: http}, {name: dns, port: 53, targetPort: 5353, protocol: UDP}]}}
---
{seed: pinned, apiVersion: v1, kind: Service, metadata: {annotations: {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: Auto}},
  spec: {clusterIP: 10.96.0.80, clusterIPs: [10.96.0.80], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, externalIPs: [192.0.2.4], ports: [{port: 80}]}}
---
{seed: headless, apiVersion: v1, kind: Service, spec: {clusterIP: None, selector: {app: web}}}
---
{seed: dual, apiVersion: v1, kind: Service, spec: {clusterIP: None, ipFamilies: [IPv4, IPv6], ipFamilyPolicy: RequireDualStack, ports: [{port: 80}]}}
---
{seed: node-port, apiVersion: v1, kind: Service, spec: {type: NodePort, externalTrafficPolicy: Cluster, ports: [{name: a, port: 80, nodePort: 30080}, {name: b, port: 81, nodePort: 30081}]}}
---
{seed: balancer, apiVersion: v1, kind: Service, spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30090, allocateLoadBalancerNodePorts: false,
  loadBalancerClass: example.com/lb, loadBalancerIP: 192.0.2.5, loadBalancerSourceRanges: [192.0.2.0/24], selector: {app: web}, ports: [{port: 443}]}}
---
{seed: annotated, apiVersion: v1, kind: Service, metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24,10.0.0.0/8"}}, spec: {type: LoadBalancer, ports: [{port: 443}]}}
---
{seed: external, apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: db.example.com}}
---
seed: plain
apiVersion: v1
kind: Endpoints
subsets:
- addresses: [{ip: 192.0.2.1, hostname: web-0, nodeName: node-1, targetRef: {kind: Pod, name: web-0}}]
  notReadyAddresses: [{ip: "2001:db8::1"}]
  ports: [{name: http, port: 80, protocol: TCP, appProtocol: http}, {name: dns, port: 53, protocol: UDP}]
---
seed: ipv4
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
addressType: IPv4
endpoints:
- addresses: [192.0.2.1]
  conditions: {ready: true, serving: true, terminating: false}
  hostname: web-0
  nodeName: node-1
  zone: a
  targetRef: {kind: Pod, name: web-0}
  deprecatedTopology: {rack: a}
  hints: {forZones: [{name: a}], forNodes: [{name: node-1}]}
ports: [{name: http, port: 80, protocol: TCP, appProtocol: kubernetes.io/h2c}, {name: dns, port: 53}]
---
{seed: ipv6, apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv6, endpoints: [{addresses: ["2001:db8::1"]}]}
---
{seed: names, apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: FQDN, endpoints: [{addresses: [db.example.com]}]}
---
seed: rules
apiVersion: networking.k8s.io/v1
kind: Ingress
spec:
  ingressClassName: nginx
  tls: [{hosts: [shop.example.com, "*.example.com"], secretName: tls}]
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
      - {path: /api, pathType: Exact, backend: {service: {name: api, port: {name: http}}}}
  - host: "*.example.com"
    http: {paths: [{path: /files, pathType: ImplementationSpecific, backend: {resource: {apiGroup: example.com, kind: Bucket, name: files}}}]}
---
{seed: default, apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {annotations: {kubernetes.io/ingress.class: nginx}}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
---
{seed: namespaced, apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/ingress, parameters: {apiGroup: example.com, kind: Settings, name: a, scope: Namespace, namespace: shop}}}
---
{seed: cluster, apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/ingress, parameters: {kind: Settings, name: a}}}
---
seed: plain
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress:
  - from: [{podSelector: {matchLabels: {app: gateway}}, namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}}]
    ports: [{port: http, protocol: TCP}]
  egress:
  - to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}, {ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8:1::/48"]}}]
    ports: [{port: 5000, endPort: 5100, protocol: UDP}]
---
{seed: ipv4, apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.7}, spec: {parentRef: {group: example.com, resource: gateways, namespace: shop, name: web}}}
---
{seed: ipv6, apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: "2001:db8::7"}, spec: {parentRef: {resource: nodes, name: web}}}
---
{seed: single, apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [198.51.100.0/24]}}
---
{seed: dual, apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [198.51.100.0/24, "2001:db8::/112"]}}
