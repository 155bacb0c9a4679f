# One service. Each folder of ../services gives it a name.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [service.yaml]
labels:
  - pairs: {app.kubernetes.io/name: windfall}
    includeSelectors: true
