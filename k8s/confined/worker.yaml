# The worker still has no capability, is not root, and cannot write to its image.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: drover-worker
spec:
  template:
    spec:
      # Kubernetes unmasks /proc only in a pod that has a user namespace of its own.
      hostUsers: false
      containers:
        - name: worker
          env:
            # A worker that cannot confine its agents then exits, and says why.
            - { name: DROVER_CONFINE, value: "true" }
          securityContext:
            # Linux mounts no /proc for a sandbox while a part of the container's is covered.
            procMount: Unmasked
            # The runtimes' own profiles forbid a new user namespace, and mounts.
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
