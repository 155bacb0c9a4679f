# What the services, the gateway and the migration share. The patch's target decides its kind and name.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # or each Service would add WINDFALL_* variables of its own
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: windfall
          image: windfall:0.2.0
          envFrom:
            - configMapRef: {name: windfall}
            - secretRef: {name: windfall}
          resources:
            # No CPU limit: throttling in mid-transaction would hold row locks.
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      # A limit reserves nothing. This one lets an operator run a small audit in a service's pod.
      volumes: [{name: tmp, emptyDir: {sizeLimit: 8Gi}}]
