apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover-gateway
spec:
  replicas: 2
  # A new gateway reads the whole log before it is ready, and the old ones serve until then.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  progressDeadlineSeconds: 3600
  selector:
    matchLabels:
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/component: gateway
    spec:
      terminationGracePeriodSeconds: 60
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
              app.kubernetes.io/component: gateway
      containers:
        - name: gateway
          image: drover
          args: [gateway]
          envFrom:
            - configMapRef: { name: drover-settings }
            - secretRef: { name: drover-kafka-gateway, optional: true }
          env:
            - { name: DROVER_CONFIG, value: /etc/drover/drover.yaml }
            - { name: DROVER_JAVA_OPTS, value: "-XX:MaxRAMPercentage=50" }
            - name: DROVER_TOKEN
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_TOKEN }
            - name: DROVER_KEYSET
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_KEYSET, optional: true }
            - name: DROVER_S3_ACCESS_KEY
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_S3_ACCESS_KEY }
            - name: DROVER_S3_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: drover, key: DROVER_S3_SECRET_KEY }
          # Serves on while the pod's removal from the Service reaches every node.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          ports:
            - { name: api, containerPort: 5243 }
          startupProbe:
            httpGet: { path: /healthz, port: api }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: api }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: api }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          resources:
            requests: { cpu: 500m, memory: 2Gi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/drover, readOnly: true }
            - { name: home, mountPath: /home/drover }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: drover-files } }
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: drover-gateway
spec:
  selector:
    app.kubernetes.io/component: gateway
  ports:
    - { name: api, port: 5243, targetPort: api }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: drover-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/component: gateway
