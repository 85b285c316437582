# A StatefulSet for its names alone: a worker's id names a Kafka topic. Its disk may be lost.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: drover-worker
spec:
  replicas: 2
  serviceName: drover-worker
  # Otherwise one drained worker, which is unready, would hold up all scaling.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      # DROVER_DRAIN_TIMEOUT, 45 s to close, and a margin.
      terminationGracePeriodSeconds: 360
      automountServiceAccountToken: false
      # A Service named "drover" would otherwise set DROVER_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: worker
      containers:
        - name: worker
          image: drover
          args: [worker]
          envFrom:
            - configMapRef: { name: drover-settings }
            - secretRef: { name: drover-kafka-worker, optional: true }
            # The agents' API keys.
            - secretRef: { name: drover-agents, optional: true }
          env:
            - { name: DROVER_CONFIG, value: /etc/drover/drover.yaml }
            - { name: DROVER_DRAIN_TIMEOUT, value: 5m }
            - { name: DROVER_SLOTS, value: "10" }
            - name: DROVER_WORKER_ID
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: DROVER_KEYSET
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_KEYSET, optional: true }
            - name: DROVER_S3_ACCESS_KEY
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_S3_ACCESS_KEY }
            - name: DROVER_S3_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_S3_SECRET_KEY }
          ports:
            - { name: probes, containerPort: 5244 }
          startupProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: { cpu: "1", memory: 8Gi }
            limits: { memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/drover, readOnly: true }
            - { name: home, mountPath: /home/drover }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # Its own file alone. A sandbox hides that one from agents, and shows the rest of /etc.
        - name: config
          configMap:
            name: drover-files
            items: [{ key: drover.yaml, path: drover.yaml }]
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: drover-worker
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/component: worker
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: drover-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
