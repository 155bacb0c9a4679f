# What the audits share. It is pod.yaml for a CronJob, with room in /tmp for a count of all the records.
# That is a volume of its own, as a node's disk may be small.
apiVersion: batch/v1
kind: CronJob
metadata: {name: any}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001 # so that the image's user can write to the volumes
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: windfall
              image: windfall:0.2.0
              envFrom:
                - configMapRef: {name: windfall}
                - secretRef: {name: windfall}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts: [{name: tmp, mountPath: /tmp}]
          volumes:
            - name: tmp
              ephemeral:
                volumeClaimTemplate:
                  spec:
                    accessModes: [ReadWriteOnce]
                    resources:
                      requests: {storage: 100Gi}
