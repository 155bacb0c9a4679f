apiVersion: v1
kind: Namespace
metadata:
  name: windfall
  labels: {pod-security.kubernetes.io/enforce: restricted}
