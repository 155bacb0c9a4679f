# How its pod differs from a service's.
- {op: replace, path: /spec/template/spec/containers/0/args, value: [gateway]}
- op: replace
  path: /spec/template/spec/containers/0/env
  value: [{name: WINDFALL_GATEWAY_LISTEN, value: "0.0.0.0:8080"}]
# It needs no key and no password, so it doesn't get the Secret.
- {op: replace, path: /spec/template/spec/containers/0/envFrom, value: [{configMapRef: {name: windfall}}]}
- {op: replace, path: /spec/template/spec/containers/0/ports/0, value: {name: web, containerPort: 8080}}
- op: replace
  path: /spec/template/spec/containers/0/startupProbe
  value: {httpGet: {port: 50052, path: /healthz}, periodSeconds: 2, failureThreshold: 60}
- op: replace
  path: /spec/template/spec/containers/0/livenessProbe
  value: {httpGet: {port: 50052, path: /healthz}, timeoutSeconds: 5, failureThreshold: 6}
- op: replace
  path: /spec/template/spec/containers/0/readinessProbe
  value: {httpGet: {port: 50052, path: /healthz}, periodSeconds: 5, timeoutSeconds: 3}
