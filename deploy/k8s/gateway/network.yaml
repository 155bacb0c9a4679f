# The base's policy already lets it call the services.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: windfall-http # not windfall, or an overlay's patches of the base's policy would match it too
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: windfall, app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector:
            matchLabels: {windfall/ingress: "true"}
