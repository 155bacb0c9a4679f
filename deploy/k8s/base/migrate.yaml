# Services refuse an old schema, so new pods restart until this has run.
apiVersion: batch/v1
kind: Job
metadata:
  name: windfall-migrate
spec:
  backoffLimit: 6
  ttlSecondsAfterFinished: 300 # a Job can't be changed, so it must be gone before the next release
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers: [{name: windfall, args: [migrate]}]
