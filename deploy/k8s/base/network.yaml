# Whatever no policy allows is denied.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: windfall
spec:
  podSelector: &suite
    matchLabels: {app.kubernetes.io/name: windfall}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector: *suite
        - namespaceSelector:
            matchLabels: {windfall/caller: "true"}
    - ports: [{port: 9464}]
      from:
        - namespaceSelector:
            matchLabels: {windfall/monitoring: "true"}
  egress:
    - ports: [{port: 50051}]
      to: [{podSelector: *suite}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # MySQL, Redis, Kafka, ZooKeeper and OTLP. Only an overlay knows where they are.
    - ports: [{port: 3306}, {port: 6379}, {port: 9092}, {port: 2181}, {port: 4317}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: windfall-webhooks
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: windfall, app.kubernetes.io/component: award}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: windfall-pages-and-index
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: windfall, app.kubernetes.io/component: query}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector:
            matchLabels: {windfall/ingress: "true"}
  egress:
    - ports: [{port: 9200}]
