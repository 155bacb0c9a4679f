resources: [../../template]
nameSuffix: -query
labels: [{pairs: {app.kubernetes.io/component: query}, includeSelectors: true}]
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: web, containerPort: 8080}}
  - target: {kind: Service}
    patch: |
      - {op: add, path: /spec/ports/-, value: {name: web, port: 8080, appProtocol: http}}
