# Needs an overlay, for the image and the Secret named windfall. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - services/credit
  - services/redpacket
  - services/strategy
  - services/activity
  - services/rebate
  - services/award
  - services/query
  - migrate.yaml
  - audit.yaml
  - network.yaml

labels:
  - pairs: {app.kubernetes.io/name: windfall}
    includeTemplates: true

configMapGenerator:
  - name: windfall
    literals:
      - "WINDFALL_PEERS=credit=windfall-credit:50051,redpacket=windfall-redpacket:50051,\
        strategy=windfall-strategy:50051,activity=windfall-activity:50051,\
        rebate=windfall-rebate:50051,award=windfall-award:50051,query=windfall-query:50051"
      - WINDFALL_LISTEN=0.0.0.0:50051
      - WINDFALL_PROBE_LISTEN=0.0.0.0:50052
      - WINDFALL_WEB_LISTEN=0.0.0.0:8080
      - WINDFALL_METRICS_LISTEN=0.0.0.0:9464

components: [pod]

patches:
  - path: audit-pod.yaml
    target: {kind: CronJob}
