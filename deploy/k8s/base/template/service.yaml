apiVersion: apps/v1
kind: Deployment
metadata:
  name: windfall
spec: # no replicas, or each apply would undo the autoscaler's work
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  minReadySeconds: 5 # callers learn of a new pod from DNS, which caches
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      terminationGracePeriodSeconds: 45 # preStop, three steps of WINDFALL_DRAIN_SECONDS, and a margin
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: windfall}}
      containers:
        - name: windfall
          args: [serve, $(SERVICE)]
          env:
            - name: SERVICE
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['app.kubernetes.io/component']"}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: probes, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
          # The probes have a plaintext port of their own, because kubelet's can't do TLS.
          startupProbe:
            grpc: {port: 50052, service: live}
            periodSeconds: 2
            failureThreshold: 60
          # Not the databases' health: a restart would not bring MySQL back.
          livenessProbe:
            grpc: {port: 50052, service: live}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop: {sleep: {seconds: 5}} # serve on while DNS forgets this pod
---
apiVersion: v1
kind: Service
metadata:
  name: windfall
spec:
  clusterIP: None # a virtual IP would pin each caller's one connection to one pod
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
    - {name: metrics, port: 9464}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: windfall
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: windfall}
  minReplicas: 2
  maxReplicas: 8 # WINDFALL_KAFKA_PARTITIONS: further replicas would get no events
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 600m} # a process can use about one core
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: windfall
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app.kubernetes.io/name: windfall}}
