# The HTTP API and the console. To run them, list this folder beside the base in your overlay.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../base/template, network.yaml]
components: [../base/pod]
nameSuffix: -gateway
labels:
  - pairs: {app.kubernetes.io/name: windfall, app.kubernetes.io/component: gateway}
    includeSelectors: true

patches:
  - path: pod.yaml
    target: {kind: Deployment}
  - target: {kind: Service}
    patch: |
      - {op: remove, path: /spec/clusterIP}
      - {op: replace, path: /spec/ports/0, value: {name: web, port: 8080, appProtocol: http}}
