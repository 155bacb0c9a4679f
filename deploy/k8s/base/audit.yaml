# Each Job fails unless the books are proven. See docs/audit.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: windfall-audit
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels: {app.kubernetes.io/component: audit}
        spec:
          restartPolicy: Never
          containers:
            - name: windfall
              args: [audit, --wait, "60", --checkpoint, /checkpoint/audit.sqlite]
              volumeMounts: [{name: checkpoint, mountPath: /checkpoint}]
          volumes: [{name: checkpoint, persistentVolumeClaim: {claimName: windfall-audit}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: windfall-audit
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: windfall-full-audit
spec:
  schedule: "47 3 * * 0"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels: {app.kubernetes.io/component: audit}
        spec:
          restartPolicy: Never
          containers: [{name: windfall, args: [audit, --wait, "60"]}]
