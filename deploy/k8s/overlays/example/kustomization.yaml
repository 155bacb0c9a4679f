# A cluster whose MySQL, Redis, Kafka and ZooKeeper run in a namespace called data. Copy it, and edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: windfall
resources:
  - ../../base
  - namespace.yaml
  # The HTTP API and the console are off until you list this too.
  # - ../../gateway

images:
  - {name: windfall, newName: registry.example.com/windfall, newTag: 0.2.0}

configMapGenerator:
  - name: windfall
    behavior: merge
    literals:
      - WINDFALL_KAFKA=kafka.data:9092
      - WINDFALL_ZOOKEEPER=zookeeper.data:2181

# Its name gets a hash of its content, so a new key rolls the pods.
secretGenerator:
  - name: windfall
    envs: [secrets.env]

patches:
  - target: {kind: NetworkPolicy, name: windfall}
    patch: |
      - op: add
        path: /spec/egress/2/to
        value: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}}]
  # A rain of red packets comes faster than an autoscaler can act.
  - target: {kind: HorizontalPodAutoscaler, name: windfall-redpacket}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 4}
