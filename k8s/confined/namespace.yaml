# No stricter level admits the workers' unconfined profiles. Every exception is still reported.
apiVersion: v1
kind: Namespace
metadata:
  name: drover
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: restricted
    pod-security.kubernetes.io/audit: restricted
